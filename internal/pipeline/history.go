package pipeline

import "gatebot/internal/store"

// shelve takes the history out of memory, if the conversation is about to rest
// and there is no room for it. A running turn has a copy of what it needs.
func (c *conversation) shelve() {
	c.mu.Lock()
	stays := len(c.inbox)+len(c.tasks)+len(c.drafts) > 0 || c.conversations.cache(c)
	c.mu.Unlock()
	if stays {
		return
	}
	if c.loaded {
		c.conversations.shelf.Put(&c.place, c.history)
		if !c.place.Holds() {
			c.sync() // the store must have all of it before it is read back
		}
	}
	c.history, c.loaded = nil, false
}

func (c *conversation) unshelve() {
	if c.place.Holds() {
		c.history, c.loaded = c.conversations.shelf.Take(&c.place)
	}
}

// load gets the history from the shelf or the store, unless it is in memory.
// Messages that were handled while it could not be read stay at its end.
func (c *conversation) load() error {
	if c.unshelve(); c.loaded {
		return nil
	}
	records, err := c.store.Latest(c.ctx, c.key)
	if err != nil {
		return err
	}
	history := store.History(records)
	for _, e := range c.history {
		if history.Find(e.Message.Chat, e.Message.ID) == nil {
			history = history.Add(e)
		}
	}
	c.history, c.loaded = history, true
	for _, r := range records {
		c.markSeen(r.Agent, r.Through)
	}
	return nil
}
