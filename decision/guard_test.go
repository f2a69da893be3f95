package decision_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"gatebot/decision"
)

// A server is a guarded remote provider on synctest's clock.
type server struct {
	guard   decision.Provider
	latency time.Duration
	err     error
	calls   atomic.Int32
}

func newServer(latency time.Duration, err error) *server {
	s := &server{latency: latency, err: err}
	s.guard = decision.Guard(providerFunc(func(ctx context.Context, _ decision.Request) (decision.Result, error) {
		s.calls.Add(1)
		select {
		case <-time.After(s.latency):
			return result(), s.err
		case <-ctx.Done():
			return decision.Result{}, ctx.Err()
		}
	}), decision.GuardOptions{Remote: true})
	return s
}

const timeout = 1500 * time.Millisecond

func (s *server) ask(t *testing.T) error {
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	_, err := s.guard.Decide(ctx, request())
	return err
}

func (s *server) expect(t *testing.T, causes ...decision.Cause) {
	t.Helper()
	for _, want := range causes {
		wantCause(t, s.ask(t), want)
	}
}

// expectBurst makes all its calls at once, and counts their causes.
func (s *server) expectBurst(t *testing.T, want map[decision.Cause]int) {
	t.Helper()
	var (
		wg sync.WaitGroup
		mu sync.Mutex
	)
	got := map[decision.Cause]int{}
	for _, n := range want {
		for range n {
			wg.Go(func() {
				cause := causeOf(s.ask(t))
				mu.Lock()
				defer mu.Unlock()
				got[cause]++
			})
		}
	}
	wg.Wait()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("causes (-want +got):\n%s", diff)
	}
}

func failure(cause decision.Cause) error { return &decision.Unavailable{Cause: cause} }

func TestDeadlineIsCapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		patient, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		for _, ctx := range []context.Context{t.Context(), patient} {
			start := time.Now()
			_, err := newServer(time.Minute, nil).guard.Decide(ctx, request())
			wantCause(t, err, decision.Deadline)
			if took := time.Since(start); took != decision.MaxTimeout {
				t.Errorf("gave up after %v", took)
			}
		}
	})
}

func TestLateAnswerIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		deaf := providerFunc(func(context.Context, decision.Request) (decision.Result, error) {
			time.Sleep(time.Minute)
			return result(), nil
		})
		_, err := decision.Guard(deaf, decision.GuardOptions{}).Decide(t.Context(), request())
		wantCause(t, err, decision.Deadline)
	})
}

func TestCancellationIsAnErrorAndNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(time.Second, nil)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Millisecond, cancel)
		ask := func() {
			if _, err := s.guard.Decide(ctx, request()); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		}
		var wg sync.WaitGroup
		for range 2 * decision.RemoteLimit { // some in flight, some waiting
			wg.Go(ask)
		}
		wg.Wait()
		ask()
		s.expect(t, "")
	})
}

type panicky map[string]int

func (panicky) MarshalJSON() ([]byte, error) { panic(private) }

func TestPanicsAreRecovered(t *testing.T) {
	guard := decision.Guard(providerFunc(func(context.Context, decision.Request) (decision.Result, error) {
		panic(private)
	}), decision.GuardOptions{Remote: true})
	for _, state := range []any{"in the provider", panicky{}} {
		req := request()
		req.State = state
		if _, err := guard.Decide(t.Context(), req); causeOf(err) != decision.Panic || strings.Contains(err.Error(), private) {
			t.Errorf("got %v", err)
		}
	}
}

func TestFifthCallWaitsInsideItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := newServer(400*time.Millisecond, nil), time.Now()
		s.expectBurst(t, map[decision.Cause]int{"": 5})
		if took := time.Since(start); took != 800*time.Millisecond {
			t.Errorf("five calls took %v, want two rounds", took)
		}
	})
}

func TestBurstLeavesTheCircuitClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(400*time.Millisecond, nil)
		s.expectBurst(t, map[decision.Cause]int{"": 12, decision.Overloaded: 18})
		s.expect(t, "")
	})
}

func TestLocalProviderHasNoLimitOrCircuit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{guard: decision.Guard(providerFunc(func(context.Context, decision.Request) (decision.Result, error) {
			time.Sleep(time.Second)
			return decision.Result{}, errors.New("broken")
		}), decision.GuardOptions{})}
		s.expectBurst(t, map[decision.Cause]int{decision.Transport: 10})
		s.expect(t, decision.Transport)
	})
}

func TestWhatOpensTheCircuit(t *testing.T) {
	for name, c := range map[string]struct {
		err     error
		latency time.Duration
		calls   int32 // of ten, that reach the server
		rest    time.Duration
	}{
		"transport":   {errors.New("refused"), 0, 3, 10 * time.Second},
		"garbage":     {failure(decision.InvalidResponse), 0, 3, 10 * time.Second},
		"hanging":     {nil, time.Hour, 3, 10 * time.Second},
		"rate limit":  {failure(decision.RateLimited), 0, 3, 10 * time.Second},
		"short pause": {&decision.Unavailable{Cause: decision.RateLimited, RetryAfter: time.Second}, 0, 1, 10 * time.Second},
		"pause":       {&decision.Unavailable{Cause: decision.RateLimited, RetryAfter: 25 * time.Second}, 0, 1, 25 * time.Second},
		"long pause":  {&decision.Unavailable{Cause: decision.RateLimited, RetryAfter: time.Hour}, 0, 1, time.Minute},
		"wrong key":   {failure(decision.Authentication), 0, 1, time.Minute},
		"bad input":   {failure(decision.UnsupportedInput), 0, 10, 0},
		"no key":      {failure(decision.CredentialsUnavailable), 0, 10, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newServer(c.latency, c.err)
				var last *decision.Unavailable
				for range 10 {
					last, _ = errors.AsType[*decision.Unavailable](s.ask(t))
				}
				if s.calls.Load() != c.calls || last.RetryAfter != c.rest {
					t.Errorf("%d calls and a rest of %v, want %d and %v", s.calls.Load(), last.RetryAfter, c.calls, c.rest)
				}
				s.latency, s.err = 0, nil
				time.Sleep(c.rest)
				s.expect(t, "", "")
			})
		})
	}
}

func TestSuccessResetsTheCount(t *testing.T) {
	s := newServer(0, nil)
	for range 3 {
		s.err = failure(decision.Transport)
		s.expect(t, decision.Transport, decision.Transport)
		s.err = nil
		s.expect(t, "")
	}
}

func TestOneTrialAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(time.Second, failure(decision.Transport))
		s.expect(t, decision.Transport, decision.Transport, decision.Transport, decision.CircuitOpen)

		time.Sleep(10 * time.Second)
		s.expectBurst(t, map[decision.Cause]int{decision.Transport: 1, decision.CircuitOpen: 5})
		s.expect(t, decision.CircuitOpen)

		// A trial that proves nothing passes the turn on.
		time.Sleep(10 * time.Second)
		s.err = failure(decision.UnsupportedInput)
		s.expect(t, decision.UnsupportedInput)
		s.err = nil
		s.expectBurst(t, map[decision.Cause]int{"": 1, decision.CircuitOpen: 5})
		s.expectBurst(t, map[decision.Cause]int{"": decision.RemoteLimit})
	})
}

func TestOpenCircuitNamesItsCause(t *testing.T) {
	s := newServer(0, &decision.Unavailable{Cause: decision.Authentication, Detail: "check the key"})
	s.expect(t, decision.Authentication)
	if got, want := s.ask(t).Error(), "no decision: circuit-open: paused after authentication: check the key"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
