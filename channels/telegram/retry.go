package telegram

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-telegram/bot"
)

// isTransient reports whether the call that gave err is worth making again.
func isTransient(err error) bool {
	_, flood := errors.AsType[*bot.TooManyRequestsError](err)
	return flood || errors.Is(err, errOutage)
}

// backoff holds the length of the previous pause.
type backoff time.Duration

// sleep waits as long as err asks, or else twice as long as last time.
func (b *backoff) sleep(ctx context.Context, err error) {
	pause := min(max(2*time.Duration(*b), 100*time.Millisecond), 5*time.Second)
	*b = backoff(pause)
	if flood, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
		pause = max(pause, time.Duration(flood.RetryAfter)*time.Second)
	}
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}

// retry repeats a call through any rate limit and through an outage of up to an hour.
// Telegram cannot spot a repeat, so a post whose answer was lost shows twice.
func retry[P, R any](ctx context.Context, call func(context.Context, P) (R, error), params P) (R, error) {
	const patience = time.Hour
	var wait backoff
	giveUp := time.Now().Add(patience)
	for {
		result, err := call(ctx, params)
		down := errors.Is(err, errOutage)
		if !isTransient(err) || down && time.Now().After(giveUp) {
			return result, err
		}
		if wait.sleep(ctx, err); ctx.Err() != nil {
			return result, fmt.Errorf("%w, after: %w", ctx.Err(), err)
		}
		if !down {
			giveUp = time.Now().Add(patience)
		}
	}
}
