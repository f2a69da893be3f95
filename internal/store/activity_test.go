package store

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gatebot/channels"
	"gatebot/gate"
)

var (
	tag   = gate.Verdict{Action: gate.Forward, Reason: gate.ReasonDirect, Agent: "main"}
	guess = gate.Verdict{Action: gate.Forward, Reason: gate.ReasonNeedsReply, Agent: "main"}
)

// A chatLog writes one chat's messages and turns.
type chatLog struct {
	*Store
	seq int64
}

func (l *chatLog) add(v gate.Verdict, change ...func(*Record)) *Record {
	l.seq++
	r := dropped(l.seq, family, "a", fmt.Sprint("text ", l.seq))
	if v.Action != "" {
		r.Verdict = v
	}
	for _, c := range change {
		c(r)
	}
	l.Append(r)
	return r
}

func editOf(original *Record) func(*Record) {
	return func(r *Record) {
		r.Event.Key, r.Event.Message.ID, r.Event.Message.Edited = fmt.Sprint("edit ", r.Seq), original.Event.Message.ID, r.Arrived
	}
}

func (l *chatLog) turn(outcome gate.Outcome, records ...*Record) {
	t := &Turn{ID: records[0].Seq, Conversation: family.Key(), Agent: "main", Started: records[0].Arrived, Answer: new("yes")}
	var failure error
	if outcome == gate.Failed {
		t.Answer, failure = nil, errors.New("status 502")
	}
	var deliveries []*Delivery
	for _, r := range records {
		t.Messages, deliveries = append(t.Messages, r.Seq), append(deliveries, &Delivery{Record: r})
	}
	l.StartTurn(t)
	l.FinishTurn(t, failure, deliveries, outcome)
}

func TestTalliesCountRealCalls(t *testing.T) {
	var chatter gate.Verdict
	failedOpen := gate.Verdict{Action: gate.Forward, Reason: gate.ReasonUnavailable, Agent: "main"}
	for name, c := range map[string]struct {
		happen func(*chatLog)
		want   Tally
	}{
		"four requests in two turns": {func(l *chatLog) {
			l.turn(gate.Answered, l.add(tag))
			l.turn(gate.Answered, l.add(tag), l.add(tag), l.add(tag))
		}, Tally{Calls: 2, Woke: 2, Saved: 2}},
		"an edit adds the name": {func(l *chatLog) {
			l.turn(gate.Answered, l.add(tag, editOf(l.add(chatter))))
		}, Tally{Calls: 1, Woke: 1}},
		"an edit mends a typo": {func(l *chatLog) { l.add(chatter, editOf(l.add(chatter))) }, Tally{Saved: 1}},
		"a turn fails":         {func(l *chatLog) { l.turn(gate.Failed, l.add(tag), l.add(tag)) }, Tally{Calls: 1, Woke: 1, Saved: 1}},
		"the model is down":    {func(l *chatLog) { l.turn(gate.Answered, l.add(failedOpen)) }, Tally{Calls: 1, FailedOpen: 1, Answered: 1}},
		"a request waits, and one is held": {func(l *chatLog) {
			l.Dispatch(nil, []*Delivery{{Position: 1, Record: l.add(tag), Wake: true}})
			l.add(guess, func(r *Record) { r.State = Held })
		}, Tally{Saved: 1}},
		"a proxied assistant has no turns": {func(l *chatLog) {
			l.add(tag)
			for _, outcome := range []gate.Outcome{gate.Declined, gate.Declined, gate.Answered, gate.Answered} {
				l.SaveOutcome(l.add(guess).Seq, outcome)
			}
			l.SaveHushed(l.seq)
			l.add(gate.Verdict{Action: gate.Drop, Reason: gate.ReasonHush})
		}, Tally{Calls: 5, Woke: 5, Answered: 1, Declined: 2, Hushed: 1}},
		"shadow mode": {func(l *chatLog) {
			l.add(gate.Verdict{Action: gate.Drop, Reason: gate.ReasonMentionOnly, Shadow: &guess})
			l.add(gate.Verdict{Action: gate.Forward, Reason: gate.ReasonDirect, Shadow: &tag})
		}, Tally{Calls: 1, Woke: 2, Shadow: 2, WouldWake: 2}},
	} {
		l := &chatLog{Store: open(t, t.TempDir())}
		c.happen(l)
		must(t, l.Sync(t.Context()))
		for conversation, want := range map[string]Tally{"": c.want, family.Key(): c.want, "telegram:-2": {}} {
			got, err := l.Tallies(t.Context(), conversation, noon.Add(-time.Hour), time.Hour, 3)
			if diff := cmp.Diff([]Tally{{}, want, {}}, got); err != nil || diff != "" {
				t.Errorf("%s, in %q: %v (-want +got):\n%s", name, conversation, err, diff)
			}
		}
	}
}

func TestCountingAClassUsesItsIndex(t *testing.T) {
	var id, parent, unused int
	var plan string
	must(t, open(t, t.TempDir()).db.Load().QueryRow(
		"EXPLAIN QUERY PLAN SELECT count(*) FROM classified WHERE class = 'x' AND arrived >= 1 AND arrived < 2").Scan(&id, &parent, &unused, &plan))
	if !strings.Contains(plan, "events_by_class (<expr>=? AND arrived>? AND arrived<?)") {
		t.Errorf("the plan is %s", plan)
	}
}

// writeMonth stores n messages over 30 days, most of them in one chat. One in ten is answered.
func writeMonth(b *testing.B, s *Store, n int) {
	l := &chatLog{Store: s}
	scores := &gate.Scores{Model: "builtin", Reply: 0.0123456789, QuickFact: 0.0123456789, AgentTeam: 0.0123456789, NotForBot: 0.975}
	for i := range n {
		r := l.add(gate.Verdict{}, func(r *Record) {
			r.State, r.Arrived = Unjudged, noon.Add(30*24*time.Hour/time.Duration(n)*time.Duration(i))
			r.Event.Raw = []byte(strings.Repeat("r", 400))
			if i%7 == 0 {
				r.Conversation = channels.Chat{Platform: "telegram", ID: fmt.Sprint(-2 - i%5)}.Key()
			}
		})
		if i%10 == 0 {
			r.Verdict = guess
		}
		r.State, r.Verdict.Scores, r.Verdict.Limits = Done, scores, &gate.Limits{Thresholds: gate.Thresholds{Reply: 0.2, NotForBot: 0.9, Route: 0.6}}
		if s.Dispatch([]*Record{r}, nil); r.Verdict.Passed() {
			l.turn(gate.Answered, r)
		}
		if i%500 == 499 {
			mustB(b, s.Sync(b.Context()))
		}
	}
	mustB(b, s.Sync(b.Context()))
}

func openForBenchmark(b *testing.B) *Store {
	s, err := Open(b.Context(), b.TempDir(), slog.New(slog.DiscardHandler))
	mustB(b, err)
	b.Cleanup(func() { mustB(b, s.Close()) })
	return s
}

// BenchmarkActivity counts 30 days of 500,000 messages, as the page's Month does.
func BenchmarkActivity(b *testing.B) {
	s := openForBenchmark(b)
	writeMonth(b, s, 500_000)
	for name, conversation := range map[string]string{"all": "", "one chat": family.Key()} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				tallies, err := s.Spare.Tallies(b.Context(), conversation, noon, 24*time.Hour, 30)
				if err != nil || tallies[29].Calls == 0 {
					b.Fatal(tallies, err)
				}
			}
		})
	}
}

// BenchmarkActivityIndexes shows what the indexes behind Tallies add to storing 10,000 messages.
func BenchmarkActivityIndexes(b *testing.B) {
	for name, script := range map[string]string{"with": "SELECT 1", "without": "DROP INDEX events_by_class; DROP INDEX turns_by_start"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s := openForBenchmark(b)
				_, err := s.writer.Load().Exec(script)
				mustB(b, err)
				writeMonth(b, s, 10_000)
			}
		})
	}
}

func mustB(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
