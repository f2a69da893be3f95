package pipeline

import (
	"container/list"
	"time"

	"gatebot/gate"
	"gatebot/internal/shelf"
)

const (
	// maxCached bounds the bytes of history that resting conversations keep in
	// memory. The rest goes on the shelf.
	maxCached = 1 << 20
	// maxIdle and maxIdlers bound the idle conversations. One that is evicted
	// has to read the store again.
	maxIdle   = 10 * time.Minute
	maxIdlers = 20_000
)

// conversations holds the conversations in memory, and evicts idle ones.
// Pipeline.mu guards it.
type conversations struct {
	byKey map[string]*conversation
	// idle lists those with nothing to do, longest idle first.
	idle   list.List
	cached int
	shelf  *shelf.Shelf
}

type idler struct {
	*conversation
	since time.Time
}

func newConversations(dataDir string) *conversations {
	return &conversations{byKey: map[string]*conversation{}, shelf: shelf.New(dataDir)}
}

// conversation returns the named conversation, to be given work. The caller holds p.mu.
func (p *Pipeline) conversation(pl *platform, key string) *conversation {
	c := p.conversations.byKey[key]
	if c == nil {
		c = &conversation{Pipeline: p, platform: pl, key: key}
		p.conversations.byKey[key] = c
	}
	return c
}

func (cs *conversations) markBusy(c *conversation) {
	cs.uncache(c)
	if c.idle != nil {
		cs.idle.Remove(c.idle)
		c.idle = nil
	}
}

func (cs *conversations) busy() int { return len(cs.byKey) - cs.idle.Len() }

// cache reports whether a conversation may keep its history in memory while it
// rests, and if so counts it.
func (cs *conversations) cache(c *conversation) bool {
	cs.uncache(c)
	bytes := weigh(c.history)
	if cs.cached+bytes > maxCached {
		return false
	}
	cs.cached, c.cached = cs.cached+bytes, bytes
	return true
}

func (cs *conversations) uncache(c *conversation) { cs.cached, c.cached = cs.cached-c.cached, 0 }

func (cs *conversations) markIdle(c *conversation, now time.Time) {
	c.idle = cs.idle.PushBack(idler{c, now})
	cs.evict(now)
}

func (cs *conversations) evict(now time.Time) {
	for cs.idle.Len() > 0 {
		oldest := cs.idle.Front().Value.(idler)
		if cs.idle.Len() <= maxIdlers && now.Sub(oldest.since) < maxIdle {
			return
		}
		cs.markBusy(oldest.conversation)
		delete(cs.byKey, oldest.key)
		cs.shelf.Discard(&oldest.place)
	}
}

// weigh estimates the memory that a history holds.
func weigh(h gate.History) (bytes int) {
	for _, e := range h {
		bytes += 800 + len(e.Message.Text)
	}
	return bytes
}
