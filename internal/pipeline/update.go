package pipeline

import (
	"time"

	"gatebot/channels"
	"gatebot/internal/store"
)

// update gives a recent message what its platform has added to it, such as a
// link's preview. Nobody wrote anything, so it is not judged again.
func (c *conversation) update(event channels.Event) {
	now, env := event.Updated, c.platform.env
	if now == nil {
		return
	}
	history, _ := env.Histories.Get(c.key) // what cannot be read stays as it was
	known := history.Find(now.Chat, now.ID)
	if known == nil {
		return
	}
	m := known.Message
	m.Text, m.Links, m.Embeds, m.Media, m.Edited = now.Text, now.Links, now.Embeds, now.Media, time.Now()
	event.Message = &m
	env.Store.SaveContent(m)
	env.Histories.Add(&store.Record{Conversation: c.key, Event: event})
	c.amend(event)
}
