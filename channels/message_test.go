package channels

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestReposts(t *testing.T) {
	noon := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	photo := []Media{{Kind: Photo, Size: 3}}
	for name, tt := range map[string]struct {
		change func(repost, original *Message)
		want   bool
	}{
		"less its prefix":  {func(_, _ *Message) {}, true},
		"word for word":    {func(m, o *Message) { o.Text = m.Text }, true},
		"only a photo":     {func(m, o *Message) { m.Text, o.Text, m.Media, o.Media = "", "k:", photo, photo }, true},
		"another photo":    {func(m, o *Message) { m.Text, o.Text, m.Media, o.Media = "", "", photo, []Media{{Size: 4}} }, false},
		"a person's echo":  {func(m, _ *Message) { m.Sender.Relayed = false }, false},
		"two on a bridge":  {func(_, o *Message) { o.Sender.Relayed = true }, false},
		"the bot's words":  {func(_, o *Message) { o.Sender.Role = Assistant }, false},
		"a short echo":     {func(m, o *Message) { m.Text, o.Text = "yes", "yes please" }, false},
		"less a tag":       {func(_, o *Message) { o.Text, o.Tagged = "@bot will it rain?", true }, false},
		"in brackets":      {func(_, o *Message) { o.Text = "[will it rain?]" }, true},
		"a minute later":   {func(m, _ *Message) { m.Time = noon.Add(time.Minute) }, false},
		"in a thread":      {func(m, _ *Message) { m.Chat.Topic = "7" }, false},
		"other words":      {func(m, _ *Message) { m.Text = "and tomorrow?" }, false},
		"part of the text": {func(_, o *Message) { o.Text += " And what should we all wear to the lake?" }, false},
	} {
		original := Message{Time: noon, Text: "k: will it rain?"}
		repost := Message{Time: noon.Add(time.Second), Sender: Sender{Relayed: true}, Text: "will it rain?"}
		tt.change(&repost, &original)
		if got := repost.Reposts(original); got != tt.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestCompleteAddsOnlyWhatAQuoteLacks(t *testing.T) {
	lera := Sender{ID: "7", Name: "Lera"}
	kept := Message{ID: "5", Sender: lera, Text: "before the edit", Transcript: "buy milk", Links: []Link{{URL: "https://example.com"}}}
	if diff := cmp.Diff(kept.Quote(), Quote{ID: "5"}.Complete(kept)); diff != "" {
		t.Errorf("from an id (-want +got):\n%s", diff)
	}
	want := &Quote{ID: "5", Sender: lera, Text: "after", Transcript: "buy milk"}
	if diff := cmp.Diff(want, Quote{ID: "5", Text: "after"}.Complete(kept)); diff != "" {
		t.Errorf("from newer words (-want +got):\n%s", diff)
	}
}
