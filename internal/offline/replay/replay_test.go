package replay

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/offline/transcript"
)

// eager thinks that everything needs a reply.
type eager struct{}

func (eager) Decide(_ context.Context, req decision.Request) (decision.Result, error) {
	return decision.Result{Answers: map[string]decision.Answer{
		req.Questions[0].ID: {Type: decision.Boolean, ProbabilityTrue: 1},
		req.Questions[1].ID: {Type: decision.Choice, Probabilities: []float64{1, 0, 0}},
	}}, nil
}

func run(ctx context.Context, policy gate.Policy, lines ...string) (steps []Step, err error) {
	policy.Model = "eager"
	g := gate.New(gate.Config{Models: map[string]gate.Model{"eager": {Provider: eager{}}}})
	records := transcript.Read(strings.NewReader(strings.Join(lines, "\n")), transcript.Assistant{Handle: "bot"})
	for step, err := range New(g, func(channels.Chat) gate.Policy { return policy }).Run(ctx, records) {
		if err != nil {
			return steps, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// at writes a line of a transcript, so many seconds into a day.
func at(seconds int, sender, fields string) string {
	return fmt.Sprintf(`{"time":%d,"sender":%q,%s}`, 1772442000+seconds, sender, fields)
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		policy gate.Policy
		lines  []string
		want   []string // the reason, whether it joined, and the length of the history
	}{
		"a message with no time stands alone": {
			lines: []string{at(0, "a", `"text":"x"`), `{"text":"y"}`, at(9, "a", `"text":"z"`)},
			want:  []string{"needs-reply false 0", "needs-reply false 0", "needs-reply false 1"},
		},
		"chats are apart": {
			lines: []string{at(0, "a", `"text":"x","chat":"1"`), at(1, "a", `"text":"y","chat":"2"`)},
			want:  []string{"needs-reply false 0", "needs-reply false 0"},
		},
		"what was written later is no context": {
			lines: []string{at(60, "a", `"text":"x"`), at(0, "b", `"text":"y"`)},
			want:  []string{"needs-reply false 0", "needs-reply false 0"},
		},
		"an album is judged once, with its later caption": {
			lines: []string{at(0, "a", `"media":"photo","album":"1"`), at(0, "b", `"media":"gif"`), at(0, "a", `"media":"photo","album":"1","text":"@bot what?"`)},
			want:  []string{"direct false 0", "no-text false 1", "direct true 0"},
		},
		"the assistant's question opens a follow-up": {
			lines: []string{at(0, "a", `"text":"@bot remind me"`), at(5, "bot", `"role":"assistant","text":"When?"`), at(20, "a", `"text":"9"`)},
			want:  []string{"direct false 0", " false 0", "follow-up false 2"},
		},
		"topics share the hourly cap, which fragments do not use up": {
			policy: gate.Policy{UninvitedPerHour: 2, Settle: 2 * time.Second},
			lines: []string{
				at(0, "a", `"text":"x","chat":"telegram:1"`), at(1, "a", `"text":"x","chat":"telegram:1"`), at(9, "b", `"text":"x","chat":"telegram:1/2"`),
				at(20, "c", `"text":"x","chat":"telegram:1/3"`), at(3600, "c", `"text":"x","chat":"telegram:1/3"`),
			},
			want: []string{"needs-reply false 0", "needs-reply true 1", "needs-reply false 0", "capped false 0", "needs-reply false 1"},
		},
		"a hush mutes its conversation for a time, but for what is invited": {
			policy: gate.Policy{Hush: time.Hour},
			lines: []string{
				at(0, "bot", `"role":"assistant","text":"Rain."`), at(5, "a", `"text":"@bot be quiet"`), at(60, "b", `"text":"x"`),
				at(70, "b", `"text":"x","chat":"other"`), at(80, "b", `"text":"@bot x"`), at(3605, "b", `"text":"x"`),
			},
			want: []string{" false 0", "hush false 1", "mention-only false 2", "needs-reply false 0", "direct false 3", "needs-reply false 4"},
		},
		"a held question depends on what follows in time": {
			policy: gate.Policy{Wait: time.Minute},
			lines: []string{
				at(0, "a", `"id":1,"text":"x?"`), at(1, "a", `"id":2,"text":"y?"`), at(2, "a", `"text":"x","chat":"other"`),
				at(30, "b", `"media":"photo","reply_to":1`), at(90, "b", `"media":"photo","reply_to":2`),
			},
			want: []string{"picked-up false 0", "needs-reply false 1", "needs-reply false 0", "no-text false 2", "no-text false 3"},
		},
		"shadow mode shows what the gate would do": {
			policy: gate.Policy{Mode: gate.ModeShadow},
			lines:  []string{`{"text":"x"}`},
			want:   []string{"needs-reply false 0"},
		},
	} {
		steps, err := run(t.Context(), c.policy, c.lines...)
		var got []string
		for _, s := range steps {
			got = append(got, fmt.Sprintf("%s %v %d", s.Verdict.Reason, s.Verdict.Joined, len(s.Input.History)))
		}
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got)\n%s", name, err, diff)
		}
	}
}

func TestWhatCameBeforeABadLineIsStillJudged(t *testing.T) {
	steps, err := run(t.Context(), gate.Policy{}, `{"media":"photo","album":"1"}`, `{`)
	if len(steps) != 1 || err == nil {
		t.Errorf("got %d steps and %v", len(steps), err)
	}
}

func TestAnInterruptGivesNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if steps, err := run(ctx, gate.Policy{}, `{"text":"x"}`); len(steps) > 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("got %d steps and %v", len(steps), err)
	}
}

func TestTheQuietestChatIsForgotten(t *testing.T) {
	cs := newChats()
	busy := cs.get(channels.Chat{ID: "busy"})
	for i := range 2 * maxChats {
		cs.get(channels.Chat{ID: fmt.Sprint(i)})
		cs.get(channels.Chat{ID: "busy"})
	}
	if len(cs.byKey) != maxChats || cs.get(channels.Chat{ID: "busy"}) != busy {
		t.Errorf("%d chats are kept, or the busy one was lost", len(cs.byKey))
	}
}
