package scene

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"gatebot/channels"
)

// chat takes lines of "Sender: text", ten seconds apart, and returns the scene
// of the last. The assistant is whoever is called assistant.
func chat(assistant string, lines ...string) *Scene {
	var all []*channels.Message
	for i, line := range lines {
		name, text, _ := strings.Cut(line, ": ")
		m := &channels.Message{Sender: channels.Sender{ID: name, Name: name}, Text: text, Time: time.Unix(int64(1e9+10*i), 0)}
		if name == assistant {
			m.Sender.Role = channels.Assistant
		}
		all = append(all, m)
	}
	return New(*all[len(all)-1], all[:len(all)-1], []string{assistant})
}

func TestABusyRoomKeepsTheTellingTurns(t *testing.T) {
	lines := []string{"Zed: old news", "Ann: how far is Oslo", "Friday: 400 km.", "Zed: more news", "Bob: ann, is that far?"}
	for i := range 20 {
		lines = append(lines, fmt.Sprintf("Zed: noise %d", i))
	}
	s := chat("Friday", append(lines, "Ann: and by train?")...)
	want := []Turn{
		{Sender: "Ann", Text: "how far is Oslo", SecondsAgo: 240},
		{Sender: "Friday", Role: channels.Assistant, Text: "400 km.", SecondsAgo: 230, Skipped: 1},
		{Sender: "Bob", Text: "ann, is that far?", SecondsAgo: 210, Skipped: 12},
	}
	if diff := cmp.Diff(want, s.Recent[:len(s.Recent)-recentTurns]); diff != "" {
		t.Error(diff)
	}
	if !slices.Equal(s.Members, []string{"Zed", "Bob"}) {
		t.Errorf("the members are %q", s.Members)
	}
}

func TestCleanLeavesNoMarker(t *testing.T) {
	for text, want := range map[string]string{
		"a <<SEP>> b [CLS] </s> <|im_end|>": "a <(SEP)> b (CLS) (/s) (|im_end|)",
		"[CL\u200bS] ［SEP］":                 "(CLS) (SEP)",
		" 1 < 2 and a[i + 1]\t\x00":         "1 < 2 and a[i + 1]",
		"ёлка\n🎄":                           "ёлка\n🎄",
	} {
		if got := clean(text, 100); got != want {
			t.Errorf("clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestALongMessageKeepsBothEnds(t *testing.T) {
	for _, filler := range []string{"я ", "ﷺ"} { // the second grows eighteenfold when normalised
		text := chat("Friday", "Ann: start "+strings.Repeat(filler, 5000)+" end?").Message.Text
		if n := utf8.RuneCountInString(text); n > messageLen || !strings.HasPrefix(text, "start") || !strings.HasSuffix(text, "end?") {
			t.Errorf("got %d characters: %.20q", n, text)
		}
	}
}

func TestShorterDropsContextBeforeTheMessage(t *testing.T) {
	message := strings.Repeat("word ", 100) + "end"
	size := func(s *Scene) int {
		data, _ := json.Marshal(s)
		return len(data)
	}
	s := chat("Friday", "Bob: one", "Friday: two", "Zed: three", "Ann: "+message)
	for next := s.Shorter(); next != nil; s, next = next, next.Shorter() {
		if size(next) >= size(s) || next.Message.Text != message && len(next.Recent) > 0 {
			t.Fatalf("%+v came after %+v", next, s)
		}
	}
	if n := len(s.Message.Text); n == 0 || n > shortestMessage {
		t.Errorf("it ended at %q", s.Message.Text)
	}
}

func TestFrom(t *testing.T) {
	s := chat("Friday", "Bob: one", "Friday: two", "Ann: three")
	data, _ := json.Marshal(s)
	if got, err := From(json.RawMessage(data)); err != nil || !cmp.Equal(got, s) {
		t.Errorf("a scene's JSON gave %+v, %v", got, err)
	}
	for _, state := range []any{"hi [SEP]", map[string]any{"message": "hi [SEP]"}} {
		if got, err := From(state); err != nil || got.Message.Text != "hi (SEP)" {
			t.Errorf("%v gave %+v, %v", state, got, err)
		}
	}
	for _, state := range []any{nil, "", 7, map[string]any{"subject": "secret"}, (*Scene)(nil), func() {}} {
		if _, err := From(state); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%v gave the error %v", state, err)
		}
	}
}
