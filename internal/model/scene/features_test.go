package scene

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFeaturesDependOnNoNameAndNoCase(t *testing.T) {
	a := chat("Jarvis", "Ann: is jarvis any good at sums", "Jarvis: Try me.", "Bob: Ann, ask Jarvis what Ёжик means")
	b := chat("Friday", "Zoe: IS FRIDAY ANY GOOD AT SUMS", "Friday: try me.", "Kim: zoe, ask friday what ежик means")
	if diff := cmp.Diff(a.Features(), b.Features()); diff != "" {
		t.Error(diff)
	}
	if n := len(a.Features().Cues); n != CueCount() {
		t.Errorf("there are %d cues, want %d", n, CueCount())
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

func TestTheLexiconHasASectionForEachClass(t *testing.T) {
	if last := class(1) << (strings.Count(lexiconText, "\n[") - 1); last != foreign {
		t.Errorf("the last section is class %d, want %d", last.main(), foreign.main())
	}
}

func settingOf(s *Scene) *setting { return s.setting(newReader(s)) }
