// Package batch puts the same questions to a model about many states, for
// gatebot decide: it reads both, keeps their order, and writes the answers.
package batch

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"time"

	"gatebot/decision"
)

// A Batch is what all the states share.
type Batch struct {
	// Provider is wrapped by decision.Guard.
	Provider decision.Provider
	// Model is the provider's own name for the model.
	Model     string
	Questions []decision.Question
	// Timeout bounds each call, and Parallel is how many may be in flight.
	Timeout  time.Duration
	Parallel int
	Log      *slog.Logger
}

// An Outcome is what came of one state. Err is a *decision.Unavailable, or
// else a fault in the state.
type Outcome struct {
	State
	Result decision.Result
	Err    error
}

// Run yields an outcome for each state, in order and as soon as it is known.
// An error, from states or ctx, is the last thing yielded.
func (b *Batch) Run(ctx context.Context, states iter.Seq2[State, error]) iter.Seq2[Outcome, error] {
	return func(yield func(Outcome, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// With the one that is being waited for, that makes Parallel.
		pending := make(chan chan Outcome, b.Parallel-1)
		var readErr error
		go func() {
			defer close(pending)
			readErr = b.start(ctx, states, pending)
		}()
		for next := range pending {
			outcome := <-next
			if ctx.Err() != nil {
				yield(Outcome{}, ctx.Err())
				return
			}
			if !yield(outcome, nil) {
				return
			}
		}
		if readErr != nil {
			yield(Outcome{}, readErr)
		}
	}
}

func (b *Batch) start(ctx context.Context, states iter.Seq2[State, error], pending chan<- chan Outcome) error {
	outage := &outage{log: b.Log}
	for state, err := range states {
		if err != nil {
			return err
		}
		done := make(chan Outcome, 1)
		select {
		case pending <- done:
			go func() { done <- b.decide(ctx, state, outage) }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (b *Batch) decide(ctx context.Context, state State, outage *outage) Outcome {
	o := Outcome{State: state, Err: state.fault}
	for again := o.Err == nil; again; again = outage.waitOut(ctx, o.Err) {
		call, cancel := context.WithTimeout(ctx, b.Timeout)
		o.Result, o.Err = b.Provider.Decide(call, request(b.Model, state.value, b.Questions))
		cancel()
	}
	return o
}

func request(model string, state any, questions []decision.Question) decision.Request {
	return decision.Request{Model: model, State: state, Questions: questions, Purpose: "decide", Rubric: "1"}
}

// Problem says in words why there is no answer.
func (o Outcome) Problem() string {
	if u, ok := errors.AsType[*decision.Unavailable](o.Err); ok {
		return string(u.Cause) + ": " + u.Detail
	}
	return o.Err.Error()
}
