package pipeline

// This file changes what has been dispatched, and has not yet reached its agent.

import (
	"cmp"
	"slices"

	"gatebot/gate"
	"gatebot/internal/store"
)

// revise replaces each record that waits in a conversation, or with "" in any,
// by what change returns. For nil it drops the delivery.
func (pl *platform) revise(key string, change func(*store.Record) *store.Record) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	for _, outlet := range pl.outlets() {
		pl.env.Store.Dequeue(outlet.Take(key, func(d *store.Delivery, _ bool) bool {
			left := change(d.Record)
			d.Record = cmp.Or(left, d.Record)
			return left == nil
		})...)
	}
}

// withdraw takes back messages that were to wake an agent, unless it has them. The caller holds pl.mu.
func (pl *platform) withdraw(key string, seqs ...int64) (withdrawn []*store.Delivery) {
	fits := func(d *store.Delivery, begun bool) bool { return !begun && d.Wake && slices.Contains(seqs, d.Seq) }
	for _, outlet := range pl.outlets() {
		withdrawn = append(withdrawn, outlet.Take(key, fits)...)
	}
	return withdrawn
}

// Redirect implements delivery.Host.
func (pl *platform) Redirect(deliveries []*store.Delivery, agent string) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	for _, d := range deliveries {
		left := pl.deliverable(d.Record)
		if left == nil {
			pl.env.Store.Dequeue(d)
			continue
		}
		next := &store.Delivery{Position: pl.pipeline.lastPosition.Add(1), Agent: agent, Record: left, Wake: true, Carrier: d.Carrier}
		if pl.outlet(agent).Wants(left) {
			next.Carrier = left // the agent has had it as context
		}
		pl.env.Store.Replace(d, next)
		if pl.queues[agent] != nil { // its proxy knows its requests by their verdicts
			next.Record = new(*left)
			next.Verdict.Action, next.Verdict.Agent = gate.Forward, agent
			pl.env.Store.Dispatch([]*store.Record{next.Record}, nil)
			pl.env.Histories.Add(next.Record)
		}
		pl.outlet(agent).Add(next)
	}
}

// moveThought sends the start of a thought after its latest part, which the
// gate has given to another agent.
func (c *conversation) moveThought(part *store.Record, history gate.History) {
	var thought []int64
	for _, e := range slices.Backward(history) {
		if e.Message.Sender.ID == part.Event.UserID {
			if thought = append(thought, e.Seq); !e.Verdict.Joined {
				break
			}
		}
	}
	pl := c.platform
	for _, r := range c.held {
		if slices.Contains(thought, r.Seq) {
			r.Verdict.Action, r.Verdict.Agent = part.Verdict.Action, part.Verdict.Agent
			pl.dispatch([]*store.Record{r}, nil) // it stays held
		}
	}
	pl.mu.Lock()
	moved := pl.withdraw(c.key, thought...)
	pl.mu.Unlock()
	pl.Redirect(moved, part.Verdict.Agent)
}
