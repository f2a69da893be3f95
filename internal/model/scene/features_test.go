package scene

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFeaturesDependOnNoNameAndNoCase(t *testing.T) {
	a := chat("Jarvis", "Ann: is jarvis any good at sums", "Jarvis: Try me.", "Bob: Ann, ask Jarvis what Ёжик means")
	b := chat("Friday", "Zoe: IS FRIDAY ANY GOOD AT SUMS", "Friday: try me.", "Kim: zoe, ask friday what ежик means")
	if diff := cmp.Diff(a.Features(FeatureVersion), b.Features(FeatureVersion)); diff != "" {
		t.Error(diff)
	}
	if n := len(a.Features(FeatureVersion).Cues); n != CueCount(FeatureVersion) {
		t.Errorf("there are %d cues, want %d", n, CueCount(FeatureVersion))
	}
}

func TestWhoIsSpokenTo(t *testing.T) {
	for text, want := range map[string]bool{
		"callum, where are you":        true,
		"cal where are you":            true,
		"are you home Callum?":         true,
		"thanks @somebody":             true,
		"mum is there any tea":         true,
		"Маш, ты где":                  true,
		"купи хлеба, Машуль":           true,
		"what did I give to Callum":    false,
		"calcium in milk?":             false,
		"машина сломалась":             false,
		"@everyone meeting at 5":       false,
		"so Friday, what is the time?": false,
	} {
		c := settingOf(chat("Friday", "Callum Reid: hi", "Маша: привет", "Ann: "+text))
		if got := c.message.toPerson(); got != want {
			t.Errorf("%q is to a person: %t, want %t", text, got, want)
		}
	}
}

func TestTheSettingFindsEachPart(t *testing.T) {
	c := settingOf(chat("Friday", "Bob: how far is Oslo", "Zed: Ann, are you in?", "Friday: 400 km.", "Ann: yes", "Bob: good", "Ann: by train?"))
	got := []string{c.request.Text, c.answer.Text, c.own.Text, c.other.Text, c.call.Text}
	if diff := cmp.Diff([]string{"how far is Oslo", "400 km.", "yes", "good", "Ann, are you in?"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestGist(t *testing.T) {
	for text, want := range map[string]string{
		"Friday, What is https://example.com/a about?": "what is (link) about?",
		"Callum, ask @zed_99.":                         "alex, ask alex",
		"Friday":                                       ".",
		"a " + strings.Repeat("b ", 500) + "c":         "a " + strings.Repeat("b ", gistWords-2) + "c",
	} {
		if got := chat("Friday", "Callum: hi", "Ann: "+text).Gist(); got != want {
			t.Errorf("the gist of %.40q is %q, want %q", text, got, want)
		}
	}
}

func TestEverySectionOfTheLexiconHasAClass(t *testing.T) {
	for line := range strings.Lines(lexiconText + lexicon2Text) {
		if line[0] == '[' && sections[strings.Trim(line, "[]\n")] == 0 {
			t.Errorf("%q is no class", line)
		}
	}
}

func TestMembersAreKnownByTheirShortNames(t *testing.T) {
	for _, c := range []struct {
		member, text string
		want         bool
	}{
		{"Olga", "Оля, ты где", true},
		{"Ольга Петрова", "Оль ты где", true},
		{"Ольга", "olya are you in", true},
		{"Daniel", "Danny are you in", true},
		{"Liz", "Elizabeth, are you in", true},
		{"Zarina", "Зарина ты где", true},
		{"Olga", "Катя, ты где", false},
	} {
		message := settingOf(chat("Friday", c.member+": hi", "Ann: "+c.text)).message
		if got := message.calls&member != 0; got != c.want {
			t.Errorf("%q calls %s: %t, want %t", c.text, c.member, got, c.want)
		}
	}
}

func TestFormsOfTheAssistantsName(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       class
	}{
		{"Marvin", "marv", assistant},
		{"Marvin", "марвин", assistant},
		{"Marvin", "Marvin's", assistant | inflected},
		{"Марвин", "Марвину", assistant | inflected},
		{"Bot", "bot", assistant},
		{"Jarvis", "jar", 0},
	} {
		if got := settingOf(chat(c.name, "Ann: "+c.text)).message.classes & (assistant | inflected); got != c.want {
			t.Errorf("%q as a form of %s has class %b, want %b", c.text, c.name, got, c.want)
		}
	}
}

func settingOf(s *Scene) *setting { return s.setting(newReader(s, FeatureVersion)) }
