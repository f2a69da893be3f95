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
	p.logMu.Lock()
	through := p.lastSeq
	p.logMu.Unlock()
	erasure, err := p.store.PlanErasure(ctx, subject, through)
	if err != nil {
		return 0, err
	}
	p.histories.Forget(erasure)
	for _, pl := range p.platforms {
		pl.purge("")
	}
	p.changeSettings(func(s *Settings) { s.Config = s.Config.WithExamples(nil) }) // they may hold what is being erased
	events, err := p.store.Erase(ctx, erasure)
	if err != nil {
		return events, err
	}
	return events, p.loadExamples(ctx)
}

// purge takes what has been erased out of one conversation's deliveries and history, or with "" out of all.
func (pl *platform) purge(key string) {
	pl.revise(key, pl.env.Histories.Left)
	pl.env.Histories.Purge(key, time.Time{})
}

// unerased returns what erasures have left of unjudged records. One that is gone
// counts as decided.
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

// retract keeps a message from waking an agent, and reports whether it came too late for that.
func (pl *platform) retract(key string, chat channels.Chat, id string) (tooLate bool) {
	pl.mu.Lock() // so that it is either dispatched in full, or never
	defer pl.mu.Unlock()
	history, _ := pl.env.Histories.Get(key)
	if e := history.Find(chat, id); e != nil && e.Verdict.Passed() && e.Verdict.HeldUntil.IsZero() {
		withdrawn := pl.withdraw(key, e.Seq)
		if withdrawn == nil {
			return true
		}
		pl.env.Store.Dequeue(withdrawn...)
	}
	pl.env.Histories.Delete(chat, id)
	return false
}

// delete keeps messages that were deleted in their chat from every agent that has not yet had them.
func (pl *platform) delete(key string, chat channels.Chat, ids []string) {
	if ids = pl.spareReposted(key, chat, ids); len(ids) == 0 {
		return
	}
	for _, id := range ids {
		pl.env.Histories.Delete(chat, id)
	}
	pl.purge(key)
	pl.revise(key, func(r *store.Record) *store.Record {
		if r.Shows(ids) {
			return nil
		}
		return r
	})
	if err := pl.env.Store.Delete(pl.pipeline.ctx, key, chat, ids); err != nil {
		pl.env.Log.Warn("cannot erase the quotes of a deleted message", "chat", key, "error", err)
	}
	pl.conversations.schedule(key, time.Now(), func(c *conversation) {
		c.settle(time.Time{}, func(r *store.Record) gate.Verdict {
			if slices.Contains(ids, r.Event.Message.ID) {
				return r.Verdict.PickedUp()
			}
			return r.Verdict
		})
	})
}
