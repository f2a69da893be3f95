package decision

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// MaxTimeout is the longest that Guard lets a decision take.
const MaxTimeout = 30 * time.Second

// RemoteLimit is how many calls a remote provider may have in flight.
const RemoteLimit = 4

// GuardOptions say what kind of provider is being guarded.
type GuardOptions struct {
	// Remote says that the provider is a server, on this machine or another. It
	// gets RemoteLimit calls at a time, and a rest when it keeps failing.
	Remote bool
}

// Guard holds a provider to the contract. It checks questions and answers,
// holds the deadline to MaxTimeout, refuses a late answer, and recovers from a
// panic. It never retries. The error is an *Unavailable, unless the request is
// malformed or ctx was cancelled. A provider's users should share one Guard.
func Guard(p Provider, options GuardOptions) Provider {
	if options.Remote {
		p = &remote{provider: checked{p}, slots: make(chan struct{}, RemoteLimit)}
	} else {
		p = checked{p}
	}
	return guard{p}
}

// A guard lets only sound requests through, each with a deadline.
type guard struct{ provider Provider }

func (g guard) Decide(ctx context.Context, req Request) (_ Result, err error) {
	defer recoverAs(&err) // the state may marshal itself
	if errors.Is(ctx.Err(), context.Canceled) {
		return Result{}, ctx.Err()
	}
	if err := req.Validate(); err != nil {
		return Result{}, err
	}
	if ctx.Err() != nil {
		return Result{}, ended(ctx)
	}
	if deadline, ok := ctx.Deadline(); !ok || time.Until(deadline) > MaxTimeout {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, MaxTimeout)
		defer cancel()
	}
	return g.provider.Decide(ctx, req)
}

// checked lets only sound and timely answers back.
type checked struct{ provider Provider }

func (c checked) Decide(ctx context.Context, req Request) (_ Result, err error) {
	defer recoverAs(&err)
	result, err := c.provider.Decide(ctx, req)
	if ctx.Err() != nil {
		return Result{}, ended(ctx)
	}
	if unavailable, ok := errors.AsType[*Unavailable](err); ok {
		return Result{}, unavailable
	}
	if err != nil {
		return Result{}, &Unavailable{Cause: Transport, Detail: err.Error()}
	}
	if fault := result.fault(req.Questions); fault != "" {
		return Result{}, &Unavailable{Cause: InvalidResponse, Detail: fault}
	}
	return result, nil
}

// remote keeps a server from being swamped, and callers from waiting on one that is down.
type remote struct {
	provider Provider
	slots    chan struct{}
	breaker  breaker
}

func (r *remote) Decide(ctx context.Context, req Request) (Result, error) {
	if err := r.breaker.refusal(); err != nil {
		return Result{}, err
	}
	queued := time.Now()
	if err := r.acquire(ctx); err != nil {
		return Result{}, err
	}
	defer func() { <-r.slots }()
	deadline, _ := ctx.Deadline()
	starved := time.Since(queued) > time.Until(deadline)

	// The circuit may have opened during the wait.
	trial, err := r.breaker.admit()
	if err != nil {
		return Result{}, err
	}
	result, err := r.provider.Decide(ctx, req)
	if u, ok := errors.AsType[*Unavailable](err); ok && u.Cause == Deadline && starved {
		// The queue took most of the time. A burst must not open the circuit on a sound server.
		err = overloaded()
	}
	r.breaker.record(trial, err)
	return result, err
}

func (r *remote) acquire(ctx context.Context) error {
	select {
	case r.slots <- struct{}{}:
		if ctx.Err() == nil {
			return nil
		}
		<-r.slots
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return overloaded()
}

func overloaded() error {
	return &Unavailable{Cause: Overloaded, Detail: fmt.Sprintf("the time went on waiting behind %d other calls", RemoteLimit)}
}

// ended returns the error for a call whose context is done.
func ended(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return &Unavailable{Cause: Deadline, Detail: "the model did not answer in time"}
}

func recoverAs(err *error) {
	if r := recover(); r != nil {
		// Only the type: the value could hold the state.
		*err = &Unavailable{Cause: Panic, Detail: fmt.Sprintf("the provider panicked with a %T", r)}
	}
}
