package batch

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"gatebot/decision"
)

// patience is how long a batch waits for a server to come back.
const patience = 2 * time.Minute

// An outage decides whether to wait for a server. A chat cannot wait, but here
// one rate limit or hiccup would otherwise fail every state that is left.
type outage struct {
	log *slog.Logger

	mu sync.Mutex
	// reached says that the server is really there. Nobody waits on a wrong URL or key.
	reached bool
	// since is zero while the server is answering.
	since time.Time
}

// waitOut takes the outcome of a call. If the model never saw the state and
// may yet, it waits and returns true.
func (o *outage) waitOut(ctx context.Context, err error) bool {
	pause := o.pause(err)
	if pause == 0 {
		return false
	}
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

func (o *outage) pause(err error) time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil {
		o.reached, o.since = true, time.Time{}
	}
	u, ok := errors.AsType[*decision.Unavailable](err)
	if !ok || u.Cause != decision.RateLimited && u.Cause != decision.CircuitOpen {
		return 0
	}
	if o.reached = o.reached || u.Cause == decision.RateLimited; !o.reached {
		return 0
	}
	if o.since.IsZero() {
		o.since = time.Now()
		o.log.Warn("waiting for the model", "cause", u.Cause, "detail", u.Detail, "at_most", patience)
	}
	if pause := max(u.RetryAfter, time.Second); time.Since(o.since)+pause <= patience {
		return pause
	}
	return 0
}
