package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gatebot/gate"
)

const (
	housekeepEvery = 10 * time.Second
	// proxyPatience is how long a proxied assistant may leave a message before it counts as down.
	proxyPatience = 2 * time.Minute
)

func (p *Pipeline) housekeep() {
	var expired time.Time
	for {
		// Text outstays its retention by an hour at most, and by less if that is short.
		retention := p.Settings().Config.Retention
		if retention > 0 && time.Since(expired) >= min(time.Hour, retention/10) {
			expired = time.Now()
			p.expire(expired.Add(-retention))
		}
		p.watchProxy()
		p.mu.Lock()
		p.conversations.evict(time.Now())
		p.mu.Unlock()

		select {
		case <-time.After(housekeepEvery):
		case <-p.stopping.Done():
			return
		}
	}
}

func (p *Pipeline) expire(before time.Time) {
	events, err := p.store.Expire(p.stopping, before)
	if err != nil && p.stopping.Err() == nil {
		p.log.Warn("cannot erase expired messages", "error", err)
	}
	for _, pl := range p.platforms {
		pl.feed.discard(func(s *slot) bool { return s.ready && s.arrived.Before(before) })
	}
	if events == 0 {
		return
	}
	p.log.Info("erased expired messages", "events", events)
	p.editHistories(func(c *conversation) {
		c.history = slices.DeleteFunc(c.history, func(e *gate.Entry) bool { return e.Arrived.Before(before) })
	})
}

func (p *Pipeline) watchProxy() {
	name := p.Settings().Config.Proxy()
	if name == "" {
		return
	}
	var err error
	for _, pl := range p.platforms {
		if _, stalled := pl.feed.state(); stalled > proxyPatience {
			err = fmt.Errorf("it has not fetched its %s messages for %s", pl.name, stalled.Round(time.Minute))
		}
	}
	p.outages.noteAgent(name, err)
}

// editHistories has each conversation in memory run edit before its next
// message. The others will read the store again.
func (p *Pipeline) editHistories(edit func(*conversation)) {
	p.conversations.shelf.Clear()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conversations.evict(time.Now().Add(maxIdle))
	for _, c := range p.conversations.byKey {
		c.tasks = append(c.tasks, func() {
			c.unshelve()
			edit(c)
		})
		c.poke()
	}
}

// Label records the owner's word on a stored message. An empty label removes it.
func (p *Pipeline) Label(ctx context.Context, seq int64, label gate.Label) error {
	return p.store.SetLabel(ctx, seq, label)
}

// Status is how the pipeline is doing.
type Status struct {
	// Problem is why it cannot keep its promises, or nil. A model or an agent
	// that is down is not one: that is what the gate is built to outlast.
	Problem error
	// Down lists what is failing, such as "agent main" or "model builtin".
	Down []string
	// Backlog counts the messages that wait for the gate or an HTTP agent, and
	// Feed the events that wait for the proxied assistant.
	Backlog, Feed int
}

// Status returns how the pipeline is doing.
func (p *Pipeline) Status() Status {
	status := Status{Down: p.outages.current(), Backlog: int(p.backlog.Load())}
	var problems []error
	if err := p.store.Err(); err != nil {
		problems = append(problems, fmt.Errorf("the database cannot be written: %w", err))
	}
	for _, pl := range p.platforms {
		length, _ := pl.feed.state()
		status.Feed += length
		problems = append(problems, pl.problem())
	}
	status.Problem = errors.Join(problems...)
	return status
}

func (pl *platform) problem() error {
	if err := pl.failure.Load(); err != nil {
		return fmt.Errorf("%s has stopped: %w", pl.name, *err)
	}
	if !pl.isReady() {
		return fmt.Errorf("%s is not connected yet", pl.name)
	}
	if c, ok := pl.Channel.(interface{ Problem() error }); ok {
		return c.Problem()
	}
	return nil
}
