package pipeline

import (
	"container/list"
	"time"
)

const (
	// maxCached bounds the messages that idle conversations keep in memory.
	maxCached = 30_000
	// maxIdle is how long they keep them. After that the store is read again.
	maxIdle = 10 * time.Minute
)

// conversations holds the conversations in memory, and evicts idle ones.
// Pipeline.mu guards it.
type conversations struct {
	byKey map[string]*conversation
	// idle lists those with nothing to do, longest idle first.
	idle   list.List
	cached int
}

type idler struct {
	*conversation
	since  time.Time
	weight int
}

func newConversations() *conversations {
	return &conversations{byKey: map[string]*conversation{}}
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
	if c.idle != nil {
		cs.cached -= cs.idle.Remove(c.idle).(idler).weight
		c.idle = nil
	}
}

func (cs *conversations) markIdle(c *conversation, now time.Time) {
	weight := len(c.history) + 1
	c.idle = cs.idle.PushBack(idler{c, now, weight})
	cs.cached += weight
	cs.evict(now)
}

func (cs *conversations) evict(now time.Time) {
	for cs.idle.Len() > 0 {
		oldest := cs.idle.Front().Value.(idler)
		if cs.cached <= maxCached && now.Sub(oldest.since) < maxIdle {
			return
		}
		cs.markBusy(oldest.conversation)
		delete(cs.byKey, oldest.key)
	}
}
