package decision

import (
	"errors"
	"sync"
	"time"
)

const (
	maxFailures = 3
	shortRest   = 10 * time.Second
	longRest    = time.Minute
)

// A breaker is a circuit breaker. It opens after maxFailures in a row, or at
// once when the server refuses the key or asks for a pause. After a rest it
// lets one trial call through, so it always recovers by itself.
type breaker struct {
	mu       sync.Mutex
	failures int
	opener   *Unavailable // why the circuit is open; nil while it is closed
	until    time.Time
	trying   bool
}

// refusal returns the error for a call that would not be admitted now.
func (b *breaker) refusal() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.refusalLocked()
}

func (b *breaker) refusalLocked() error {
	rest := time.Until(b.until)
	if b.opener == nil || rest <= 0 && !b.trying {
		return nil
	}
	detail := "paused after " + string(b.opener.Cause)
	if b.opener.Detail != "" {
		detail += ": " + b.opener.Detail
	}
	return &Unavailable{Cause: CircuitOpen, Detail: detail, RetryAfter: max(rest, 0)}
}

// admit lets a call start, and says whether it is the trial. record must follow.
func (b *breaker) admit() (trial bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.refusalLocked(); err != nil {
		return false, err
	}
	b.trying = b.opener != nil
	return b.trying, nil
}

func (b *breaker) record(trial bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if trial {
		b.trying = false
	} else if b.opener != nil {
		return // the call began before the circuit opened, so it is old news
	}
	if err == nil {
		b.failures, b.opener = 0, nil
		return
	}
	failure, ok := errors.AsType[*Unavailable](err)
	if !ok || !failure.Cause.blamesServer() {
		return
	}
	b.failures++
	rest := failure.RetryAfter
	if failure.Cause == Authentication {
		rest = longRest
	}
	if trial || rest > 0 || b.failures >= maxFailures {
		b.opener, b.until = failure, time.Now().Add(min(max(rest, shortRest), longRest))
	}
}

// blamesServer reports whether the next call is likely to fail too.
func (c Cause) blamesServer() bool {
	switch c {
	case Authentication, RateLimited, Transport, InvalidResponse, Deadline, Panic:
		return true
	}
	return false
}
