package pipeline

import (
	"context"
	"slices"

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
	return p.store.Erase(ctx, erasure)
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
func (pl *platform) delete(key string, chat channels.Chat, ids []string) {
	pl.mu.Lock() // so that each is either dispatched in full, or never
	history, _ := pl.env.Histories.Get(key)
	originals, _ := pl.originals.Get(key)
	for _, id := range ids {
		pl.env.Histories.Delete(chat, id)
		if e := history.Find(chat, id); e != nil && e.Verdict.Passed() && e.Verdict.HeldUntil.IsZero() {
			withdrawn := pl.outlet(e.Verdict.Agent).Withdraw(key, func(d *store.Delivery) bool { return d.Seq == e.Seq })
			pl.env.Store.Dequeue(withdrawn...)
			if i := slices.IndexFunc(originals, func(o *original) bool { return o.ID == id }); i >= 0 {
				originals[i].woke = withdrawn == nil
			}
		}
	}
	pl.mu.Unlock()
	pl.purge(key)
	if err := pl.env.Store.Delete(pl.pipeline.ctx, key, chat, ids); err != nil {
		pl.env.Log.Warn("cannot erase the quotes of a deleted message", "chat", key, "error", err)
	}
}

// An original is a message that a relay may post again under another name, and then delete.
type original struct {
	channels.Message
	// woke says that an agent had been woken for it by the time that it was deleted.
	woke bool
}

// checkRepost lets a relay's copy take its original's place, so that only one of the two wakes an agent.
func (pl *platform) checkRepost(r *store.Record) {
	const kept = 4
	m := r.Event.Message
	originals, _ := pl.originals.Get(r.Conversation)
	if !m.Edited.IsZero() {
		return
	}
	i := slices.IndexFunc(originals, func(o *original) bool { return m.Reposts(o.Message) })
	if i < 0 {
		pl.originals.Put(r.Conversation, append(originals[max(0, len(originals)-kept):], &original{Message: *m}))
		return
	}
	pl.delete(r.Conversation, m.Chat, []string{originals[i].ID})
	if originals[i].woke {
		r.State, r.Verdict = store.Done, gate.Verdict{Action: gate.Drop, Reason: gate.ReasonEdit}
		pl.report(r, r.Verdict, 0)
	}
	pl.originals.Put(r.Conversation, slices.Delete(originals, i, i+1))
}
