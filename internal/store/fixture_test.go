package store

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gatebot/channels"
	"gatebot/gate"
)

var newFixture = flag.Bool("new-fixture", false, "write testdata/format<N>.db for a format that has none")

// Each released format has a database in testdata, which never changes.
func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	fill(t, s)
	want := contents(t, s)
	must(t, s.Close())

	for version := 1; version <= len(migrations()); version++ {
		fixture := fmt.Sprintf("testdata/format%d.db", version)
		if _, err := os.Stat(fixture); err != nil && *newFixture && version == len(migrations()) {
			copyFile(t, filepath.Join(dir, FileName), fixture)
		}
		old := t.TempDir()
		copyFile(t, fixture, filepath.Join(old, FileName))
		reader, err := OpenReadOnly(t.Context(), old) // as replay and eval do, before any upgrade
		must(t, err)
		messages := 0
		for _, err := range reader.Messages(t.Context()) {
			must(t, err)
			messages++
		}
		if must(t, reader.Close()); messages != 3 {
			t.Errorf("%s has %d judged messages when read only", fixture, messages)
		}
		if diff := cmp.Diff(want, contents(t, open(t, old))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", fixture, diff)
		}
	}
}

func copyFile(t *testing.T, from, to string) {
	data, err := os.ReadFile(from)
	must(t, err)
	must(t, os.WriteFile(to, data, 0o600))
}

// fill uses every table, and every field that is stored as JSON.
func fill(t *testing.T, s *Store) {
	topic := channels.Chat{Platform: "discord", Guild: "1", ID: "2", Topic: "3", Title: "Семья", Private: true}
	sender := channels.Sender{ID: "7", Name: "Лера", Handle: "lera", Role: channels.Bot}
	media := []channels.Media{{Kind: channels.Voice, Ref: "ref", Name: "a.ogg", MIME: "audio/ogg", Size: 9}}
	full := dropped(2, topic, "7", "")
	*full.Event.Message = channels.Message{
		Chat: topic, ID: "2", Time: noon, Sender: sender, Text: "привет 👋", Transcript: "hello", Media: media, Album: "5",
		ReplyTo: &channels.Quote{ID: "1", Sender: sender, Text: "hi", Media: media}, Tagged: true, Mentions: []string{"boris"},
		Command: &channels.Command{Name: "ask", Args: "now", Foreign: true}, Forwarded: true, Edited: noon.Add(1),
	}
	full.Agent = "fast"
	full.Verdict = gate.Verdict{
		Action: gate.Route, Reason: gate.ReasonNeedsReply, Agent: "fast", Joined: true, Cause: "deadline", Detail: "slow", Rubric: "1",
		Scores: &gate.Scores{Model: "builtin", Reply: 0.9, QuickFact: 0.7, AgentTeam: 0.2, NotForBot: 0.1},
		Shadow: &gate.Verdict{Action: gate.Drop, Reason: gate.ReasonCapped},
	}
	unjudged := dropped(3, family, "8", "and this")
	unjudged.State = Unjudged
	first, answered := dropped(1, topic, "7", "hi"), dropped(4, family, "8", "answered")
	for _, r := range []*Record{first, full, unjudged, answered} {
		s.Append(r)
	}
	s.Dispatch([]*Record{full}, []*Delivery{
		{Position: 2, Record: first, Wake: true, Carrier: full},
		{Position: 3, Agent: "fast", Record: full, Wake: true},
	})

	done := &Turn{ID: 1, Key: "done", Conversation: family.Key(), Agent: "main", Messages: []int64{4}, Through: 4, Started: noon, Answer: new("")}
	running := &Turn{ID: 2, Key: "open", Conversation: topic.Key(), Agent: "fast", Messages: []int64{2}, Through: 2, Started: noon, Answer: new("Да."), Sent: 1}
	s.StartTurn(done)
	s.FinishTurn(done, nil, []*Delivery{{Record: answered}}, "")
	s.StartTurn(running)
	s.SaveAnswer(running)
	s.SaveSent(running)
	s.SaveIdentity("discord", channels.Identity{ID: "9", Name: "Ася", Handle: "asya_bot"})
	s.SaveCursor("discord", "99")
	s.SaveMove("telegram:-100", "-1")
	s.SaveMute(family.Key(), noon)
	must(t, s.SetLabel(t.Context(), 2, gate.AgentTeam, ""))
}

func contents(t *testing.T, s *Store) map[string]any {
	ctx, got := t.Context(), map[string]any{}
	keep := func(name string) func(any, error) {
		return func(v any, err error) {
			must(t, err)
			got[name] = v
		}
	}
	for seq := range int64(4) {
		keep(fmt.Sprint("event ", seq+1))(s.Record(ctx, seq+1))
	}
	keep("last seq")(s.LastSeq(ctx))
	keep("turns")(s.OpenTurns(ctx))
	keep("deliveries")(s.Deliveries(ctx))
	keep("accounts")(s.Accounts(ctx))
	keep("moves")(s.Moves(ctx))
	keep("mutes")(s.Mutes(ctx))
	for label, err := range s.Labels(ctx) {
		if label.Labelled.IsZero() {
			err = errors.Join(err, errors.New("the label has no time"))
		}
		label.Labelled = noon
		keep("label")(label, err)
	}
	return got
}
