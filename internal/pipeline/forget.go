package pipeline

import (
	"context"
	"slices"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/proxy"
	"gatebot/internal/store"
)

// Forget erases a chat or a person from the store and from all that waits in
// memory, and returns how many events that was. A turn that is running goes on.
func (p *Pipeline) Forget(ctx context.Context, subject store.Subject) (int64, error) {
	p.mu.Lock()
	last := p.lastSeq
	p.mu.Unlock()
	events, err := p.store.Forget(ctx, subject)
	if err != nil {
		return events, err
	}

	// The store knows what had to go, so memory takes its word for each event.
	left := func(seq int64, e channels.Event) *channels.Event {
		if seq == 0 || seq > last {
			return &e
		}
		switch r, err := p.store.Record(p.ctx, seq); {
		case err != nil:
			return &e
		case r != nil:
			return &r.Event
		}
		return nil
	}
	for _, pl := range p.platforms {
		pl.feed.revise(func(item proxy.Item) *channels.Event {
			if item.Resend != nil && subject.Wrote(pl.name, item.Resend.Message.Sender) {
				return nil
			}
			return left(item.Seq, item.Event)
		})
	}
	p.editHistories(func(c *conversation) {
		c.history, c.loaded = nil, false
		c.reviseInbox(left)
		c.reviseDrafts(left)
		if len(c.drafts) > 0 {
			_ = c.load() // a turn can do without context
		}
	})
	return events, nil
}

// A revision returns what is left of an event, or nil.
type revision func(seq int64, e channels.Event) *channels.Event

func (c *conversation) reviseInbox(left revision) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inbox = slices.DeleteFunc(c.inbox, func(r *store.Record) bool {
		e := left(r.Seq, r.Event)
		if e != nil {
			r.Event = *e
		} else if r.State == store.Unjudged {
			c.backlog.Add(-1)
		}
		return e == nil
	})
}

func (c *conversation) reviseDrafts(left revision) {
	c.drafts = slices.DeleteFunc(c.drafts, func(d *draft) bool {
		var kept []*gate.Entry
		for _, entry := range d.messages {
			if e := left(entry.Seq, channels.Event{Message: &entry.Message}); e != nil {
				kept = append(kept, withMessage(entry, *e.Message))
			}
		}
		c.backlog.Add(int64(len(kept) - len(d.messages)))
		d.messages, d.before = kept, nil
		return kept == nil
	})
}
