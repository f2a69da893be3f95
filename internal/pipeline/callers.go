package pipeline

import (
	"context"
	"errors"
	"io"
	"sync"

	"gatebot/channels"
)

// Callers is the channel of the verdict API, for the platform config.API. Its
// messages come in through Ask, and its callers do their own delivering: so no
// agent is woken for them, and nothing can be posted or downloaded.
type Callers struct {
	// stopped is closed when the daemon begins to stop.
	stopped chan struct{}
	// calls is keyed by Event.Key. platform.mu guards it.
	calls map[string]*call
	// reporting is held until a report is stored, so that a repeat finds it.
	reporting sync.Mutex
}

// NewCallers returns the channel of the verdict API.
func NewCallers() *Callers {
	return &Callers{stopped: make(chan struct{}), calls: map[string]*call{}}
}

// callers returns the platform's channel if that is the verdict API, and else nil.
func (pl *platform) callers() *Callers {
	callers, _ := pl.env.Channel.(*Callers)
	return callers
}

// call returns a message's call, which it makes if there is none.
func (cs *Callers) call(key string) (c *call, isNew bool) {
	if c = cs.calls[key]; c != nil {
		return c, false
	}
	c = &call{judged: make(chan struct{}), settled: make(chan struct{})}
	cs.calls[key] = c
	return c, true
}

func (cs *Callers) end(key string, c *call) {
	if cs.calls[key] == c {
		delete(cs.calls, key)
	}
}

// Identify implements channels.Channel.
func (*Callers) Identify(context.Context) (channels.Identity, error) {
	return channels.Identity{ID: string(channels.Assistant)}, nil
}

// Receive implements channels.Channel.
func (cs *Callers) Receive(ctx context.Context, _ string, _ func(context.Context, channels.Batch) error) error {
	<-ctx.Done()
	close(cs.stopped)
	return ctx.Err()
}

// Split implements channels.Channel.
func (*Callers) Split(markdown string) []string { return []string{markdown} }

// Send implements channels.Channel.
func (*Callers) Send(context.Context, channels.Post) (string, error) {
	return "", errors.ErrUnsupported
}

// Typing implements channels.Channel.
func (*Callers) Typing(context.Context, channels.Chat) error { return errors.ErrUnsupported }

// Open implements channels.Channel.
func (*Callers) Open(context.Context, channels.Media) (io.ReadCloser, error) {
	return nil, errors.ErrUnsupported
}
