package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"gatebot/decision"
)

// A model says yes after as many seconds as the state has bytes, unless fail says otherwise.
type model struct {
	fail                  func(call int32) error
	calls, flying, mostAt atomic.Int32
}

func (m *model) Decide(ctx context.Context, req decision.Request) (decision.Result, error) {
	if call := m.calls.Add(1); m.fail != nil && m.fail(call) != nil {
		return decision.Result{}, m.fail(call)
	}
	if n := m.flying.Add(1); n > m.mostAt.Load() {
		m.mostAt.Store(n)
	}
	defer m.flying.Add(-1)
	select {
	case <-time.After(time.Duration(len(req.State.(string))) * time.Second):
	case <-ctx.Done():
	}
	return decision.Result{Model: "m", Answers: map[string]decision.Answer{"q": {Type: decision.Boolean, ProbabilityTrue: 1}}}, nil
}

func batchOf(m *model, parallel int) *Batch {
	return &Batch{
		Provider: decision.Guard(m, decision.GuardOptions{Remote: true}), Questions: []decision.Question{{ID: "q", Type: decision.Boolean}},
		Timeout: 10 * time.Second, Parallel: parallel, Log: slog.New(slog.DiscardHandler),
	}
}

// summary runs plain lines through b, and lists each one's number and any cause.
func summary(ctx context.Context, b *Batch, in io.Reader) string {
	var parts []string
	for o, err := range b.Run(ctx, Lines(in, true)) {
		u, _ := errors.AsType[*decision.Unavailable](o.Err)
		switch {
		case err != nil:
			parts = append(parts, err.Error())
		case u != nil:
			parts = append(parts, fmt.Sprint(o.Line, ":", u.Cause))
		default:
			parts = append(parts, fmt.Sprint(o.Line))
		}
	}
	return strings.Join(parts, " ")
}

func TestOrderLimitAndTimeout(t *testing.T) {
	for _, parallel := range []int{1, 3} {
		synctest.Test(t, func(t *testing.T) {
			m := &model{}
			got := summary(t.Context(), batchOf(m, parallel), strings.NewReader("slowest\nslow\n\na\nfar too slow\na\na"))
			if want := "1 2 4 5:deadline 6 7"; got != want || int(m.mostAt.Load()) > parallel || int(m.mostAt.Load()) < min(parallel, 2) {
				t.Errorf("got %q with %d calls at once, want %q with %d", got, m.mostAt.Load(), want, parallel)
			}
		})
	}
}

func TestOutages(t *testing.T) {
	between := func(first, last int32, cause decision.Cause) func(int32) error {
		return func(call int32) error {
			if call < first || call > last {
				return nil
			}
			return &decision.Unavailable{Cause: cause}
		}
	}
	for name, c := range map[string]struct {
		fail   func(int32) error
		want   string
		atMost time.Duration
	}{
		"rate limit":  {between(1, 5, decision.RateLimited), "1 2 3 4 5 6", time.Minute},
		"hiccup":      {between(2, 4, decision.Transport), "1 2:transport 3:transport 4:transport 5 6", time.Minute},
		"wrong url":   {between(1, 99, decision.Transport), "1:transport 2:transport 3:transport 4:circuit-open 5:circuit-open 6:circuit-open", 0},
		"quota spent": {between(2, 99, decision.RateLimited), "1 2:circuit-open 3:circuit-open 4:circuit-open 5:circuit-open 6:circuit-open", patience + time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				got := summary(t.Context(), batchOf(&model{fail: c.fail}, 1), strings.NewReader(strings.Repeat("a\n", 6)))
				if took := time.Since(start); got != c.want || took > c.atMost {
					t.Errorf("got %q after %v, want %q", got, took, c.want)
				}
			})
		})
	}
}

func TestAnswersComeBeforeTheInputEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		go fmt.Fprintln(w, "first")
		answers := 0
		for range batchOf(&model{}, 4).Run(t.Context(), Lines(r, true)) {
			answers++
			w.Close()
		}
		if answers != 1 {
			t.Errorf("%d answers", answers)
		}
	})
}

func TestRunEndsWithTheError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken := io.MultiReader(strings.NewReader("a\nb\n"), iotest.ErrReader(errors.New("bad disk")))
		if got := summary(t.Context(), batchOf(&model{}, 4), broken); got != "1 2 cannot read the states: bad disk" {
			t.Errorf("got %q", got)
		}

		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(2*time.Second, cancel)
		if got := summary(ctx, batchOf(&model{}, 1), strings.NewReader("a\nslow\na\na")); got != "1 context canceled" {
			t.Errorf("got %q", got)
		}
	})
}

func TestOneState(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"z\": 1, \"a\": 2}\n": `{"z":1,"a":2}`,
		"Dear sir,\r\nhello":       `"Dear sir,\nhello"`,
		"[urgent] call me":         `"[urgent] call me"`,
		"42":                       `"42"`,
		" ":                        "",
	} {
		var got []byte
		for state := range One(strings.NewReader(text)) {
			got, _ = json.Marshal(state.value)
		}
		if string(got) != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestInputThatIsNotJSONLines(t *testing.T) {
	for text, want := range map[string]string{
		"\n[\n  {}\n]": "line 2 opens a JSON list",
		"{\n}":         "--state-file",
		"hello":        "add --text",
		"{'a': 1}":     "double quotes",
		`{"a": 1},`:    "remove the last comma",
	} {
		var got error
		for _, err := range Lines(strings.NewReader(text), false) {
			got = err
		}
		if got == nil || !strings.Contains(got.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, got, want)
		}
	}
}
