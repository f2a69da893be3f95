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
	// woke says that it had woken an agent by the time that it was deleted or reposted.
	woke, reposted bool
}

// checkRepost lets a relay's copy take its original's place, so that only one of the two wakes an agent.
func (pl *platform) checkRepost(r *store.Record) {
	const kept = 4
	m := r.Event.Message
	if !m.Edited.IsZero() {
		return
	}
	originals, _ := pl.originals.Get(r.Conversation)
	i := slices.IndexFunc(originals, func(o *original) bool { return !o.reposted && m.Reposts(*o.Message) })
	if i < 0 {
		pl.originals.Put(r.Conversation, append(originals[max(0, len(originals)-kept):], &original{Message: m}))
		return
	}
	first := originals[i]
	history, _ := pl.env.Histories.Get(r.Conversation)
	if e := history.Find(m.Chat, first.ID); e != nil && !e.Verdict.Passed() {
		return // two people may well write the same chatter
	}
	if first.woke = first.woke || pl.retract(r.Conversation, m.Chat, first.ID); first.woke {
		r.State, r.Verdict = store.Done, gate.Verdict{Action: gate.Drop, Reason: gate.ReasonEdit}
		pl.report(r, r.Verdict, 0)
	} else {
		pl.delete(r.Conversation, m.Chat, []string{first.ID})
	}
	first.reposted = true
}

// spareReposted returns the ids of deleted messages without those whose words
// live on in a repost, and are being answered.
func (pl *platform) spareReposted(key string, chat channels.Chat, ids []string) []string {
	originals, _ := pl.originals.Get(key)
	for _, o := range originals {
		switch {
		case !slices.Contains(ids, o.ID):
		case o.woke && o.reposted:
			ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == o.ID })
		default:
			o.woke = pl.retract(key, chat, o.ID) // some relays delete before they post
		}
	}
	return ids
}
