package pipeline

import (
	"context"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/store"
)

// Forget erases a chat or a person, and returns how many events that was. Memory
// goes first, so that nothing of theirs reaches an agent whatever the store does.
func (p *Pipeline) Forget(ctx context.Context, subject store.Subject) (int64, error) {
	erasure, err := p.store.PlanErasure(ctx, subject)
	if err != nil {
		return 0, err
	}
	p.histories.Forget(erasure)
	for _, pl := range p.platforms {
		pl.purge("")
	}
	p.dropExamples() // they may hold what is being erased
	events, err := p.store.Erase(ctx, erasure)
	if err != nil {
		return events, err
	}
	return events, p.loadExamples(ctx)
}

// purge takes what has been erased out of one conversation's deliveries and history, or with "" out of all.
func (pl *platform) purge(key string) {
	pl.revise(key, func(d *store.Delivery) *store.Record { return pl.env.Histories.Left(d.Record) })
	pl.env.Histories.Purge(key)
}

// unerased returns what is left of unjudged records, and is done with the others.
func (pl *platform) unerased(records []*store.Record) (left []*store.Record) {
	for _, r := range records {
		if rest := pl.env.Histories.Left(r); rest != nil {
			left = append(left, rest)
			continue
		}
		pl.mu.Lock()
		pl.decided(r)
		pl.mu.Unlock()
	}
	return left
}

// delete keeps messages that were deleted in their chat from every agent that has not yet had them.
// It returns the ids of those that have already woken one.
func (pl *platform) delete(key string, chat channels.Chat, ids []string) (woke []string) {
	pl.mu.Lock() // so that each is either dispatched in full, or never
	history, _ := pl.env.Histories.Get(key)
	for _, id := range ids {
		pl.env.Histories.Delete(chat, id)
		if e := history.Find(chat, id); e != nil && e.Verdict.Passed() && e.Verdict.HeldUntil.IsZero() {
			withdrawn := pl.outlet(e.Verdict.Agent).Withdraw(key, func(d *store.Delivery) bool { return d.Seq == e.Seq })
			if pl.env.Store.Dequeue(withdrawn...); withdrawn == nil {
				woke = append(woke, id)
			}
		}
	}
	pl.mu.Unlock()
	pl.purge(key)
	if err := pl.env.Store.Delete(pl.pipeline.ctx, key, chat, ids); err != nil {
		pl.env.Log.Warn("cannot erase the quotes of a deleted message", "chat", key, "error", err)
	}
	pl.conversations.schedule(key, time.Time{}, func(c *conversation) {
		c.settle(time.Time{}, func(r *store.Record) gate.Verdict {
			if slices.Contains(ids, r.Event.Message.ID) {
				return r.Verdict.PickedUp()
			}
			return r.Verdict
		})
	})
	return woke
}
