package pipeline

import (
	"slices"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/store"
)

// An original is a message that a relay may post again under another name, and then delete.
type original struct {
	*channels.Message
	// woke says that an agent had been woken for it by the time that it was deleted.
	woke bool
}

// checkRepost lets a relay's copy take its original's place, so that only one of the two wakes an agent.
func (pl *platform) checkRepost(r *store.Record) {
	const kept = 4
	m := r.Event.Message
	if !m.Edited.IsZero() {
		return
	}
	originals, _ := pl.originals.Get(r.Conversation)
	i := slices.IndexFunc(originals, func(o *original) bool { return m.Reposts(*o.Message) })
	if i < 0 {
		pl.originals.Put(r.Conversation, append(originals[max(0, len(originals)-kept):], &original{Message: m}))
		return
	}
	first := originals[i]
	pl.originals.Put(r.Conversation, slices.Delete(originals, i, i+1))
	history, _ := pl.env.Histories.Get(r.Conversation)
	if e := history.Find(m.Chat, first.ID); e != nil && !e.Verdict.Passed() {
		return // two people may well write the same chatter
	}
	if woke := pl.delete(r.Conversation, m.Chat, []string{first.ID}); first.woke || len(woke) > 0 {
		r.State, r.Verdict = store.Done, gate.Verdict{Action: gate.Drop, Reason: gate.ReasonEdit}
		pl.report(r, r.Verdict, 0)
	}
}

// noteDeleted remembers that originals had woken an agent, for a relay that deletes before it posts.
func (pl *platform) noteDeleted(key string, woke []string) {
	originals, _ := pl.originals.Get(key)
	for _, o := range originals {
		o.woke = o.woke || slices.Contains(woke, o.ID)
	}
}
