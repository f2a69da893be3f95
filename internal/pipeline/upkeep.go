package pipeline

import (
	"errors"
	"fmt"
	"time"

	"gatebot/internal/store"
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
		p.watchQueues()
		select {
		case <-time.After(housekeepEvery):
		case <-p.stopping.Done():
			return
		}
	}
}

func (p *Pipeline) trimHistories() {
	for {
		select {
		case <-p.histories.Full:
		case <-time.After(time.Minute):
		case <-p.stopping.Done():
			return
		}
		p.histories.Trim(p.stopping)
	}
}

func (p *Pipeline) expire(before time.Time) {
	events, err := p.store.Expire(p.stopping, before)
	if err != nil && p.stopping.Err() == nil {
		p.log.Warn("cannot erase expired messages", "error", err)
	}
	if events == 0 {
		return
	}
	p.log.Info("erased expired messages", "events", events)
	p.histories.Purge("", before)
	for _, pl := range p.platforms {
		for _, q := range pl.queues {
			p.store.Dequeue(q.Take("", func(d *store.Delivery, _ bool) bool { return d.Arrived.Before(before) })...)
		}
	}
}

// watchQueues notices a proxied assistant that has stopped fetching.
func (p *Pipeline) watchQueues() {
	for _, agent := range p.Settings().Config.Proxied() {
		var err error
		for _, pl := range p.platforms {
			if stalled := pl.queues[agent].Stalled(); stalled > proxyPatience {
				err = fmt.Errorf("it has not fetched its %s messages for %s", pl.name, stalled.Round(time.Minute))
			}
		}
		p.outages.noteAgent(agent, err)
	}
}

// Status is how the pipeline is doing.
type Status struct {
	// Problem is why it cannot keep its promises, or nil. A model or an agent
	// that is down is not one: that is what the gate is built to outlast.
	Problem error
	// Down lists what is failing, such as "agent main" or "model builtin".
	Down []string
	// Backlog counts the messages that wait for the gate or an HTTP agent, and
	// Feed the events that wait for proxied assistants.
	Backlog, Feed int
}

// Status returns how the pipeline is doing.
func (p *Pipeline) Status() Status {
	status := Status{Down: p.outages.current(), Backlog: p.backlog()}
	var problems []error
	if status.Backlog >= maxBacklog {
		problems = append(problems, fmt.Errorf("receiving is paused: %w", errBacklogFull))
	}
	if err := p.store.Err(); err != nil {
		problems = append(problems, fmt.Errorf("the database cannot be written: %w", err))
	}
	for _, pl := range p.platforms {
		for _, q := range pl.queues {
			status.Feed += q.Len()
		}
		problems = append(problems, pl.problem())
	}
	status.Problem = errors.Join(problems...)
	return status
}
