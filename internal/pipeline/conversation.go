package pipeline

import (
	"context"
	"slices"
	"sync"
	"time"

	"gatebot/internal/store"
)

// conversations holds those of a platform's conversations that have work.
type conversations struct {
	platform *platform

	// mu also guards each conversation's inbox, tasks and alarm.
	mu    sync.Mutex
	byKey map[string]*conversation
}

// A conversation is a chat, topic or thread. One goroutine at a time works on
// it, and none while it has nothing to do, so a slow model holds up no other.
type conversation struct {
	platform *platform
	key      string

	inbox inbox
	// tasks is in the order that they are due.
	tasks   []task
	working bool
	alarm   *time.Timer

	// held is the passes that wait for a person to answer. Only the working goroutine uses it.
	held []*store.Record
}

// A task is run once it is due, and all that arrived by then has been handled.
type task struct {
	due time.Time
	run func(*conversation)
}

// add puts an event at the end of its conversation's inbox.
func (cs *conversations) add(r *store.Record) {
	cs.give(r.Conversation, func(c *conversation) { c.inbox = append(c.inbox, r) })
}

func (cs *conversations) schedule(key string, due time.Time, run func(*conversation)) {
	cs.give(key, func(c *conversation) {
		i := len(c.tasks)
		for i > 0 && c.tasks[i-1].due.After(due) {
			i--
		}
		c.tasks = slices.Insert(c.tasks, i, task{due, run})
	})
}

// give hands a conversation work, and makes sure that a goroutine sees to it.
func (cs *conversations) give(key string, work func(*conversation)) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c := cs.byKey[key]
	if c == nil {
		c = &conversation{platform: cs.platform, key: key}
		cs.byKey[key] = c
	}
	if work(c); c.working {
		return
	}
	if c.working = true; c.alarm != nil {
		c.alarm.Stop()
	}
	cs.platform.Go(func(ctx context.Context) {
		for cs.platform.await() {
			switch records, run := cs.next(c); {
			case run != nil:
				run(c)
			case records != nil:
				c.handle(ctx, records)
			default:
				return
			}
		}
	})
}

// next takes a conversation's next event, album or task. If none is due, it
// ends the work, and sets the alarm for the first that will be.
func (cs *conversations) next(c *conversation) ([]*store.Record, func(*conversation)) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	now := time.Now()
	var due time.Time
	switch {
	case len(c.tasks) > 0 && (len(c.inbox) == 0 || c.tasks[0].due.Before(c.inbox[0].Arrived)):
		first := c.tasks[0]
		if due = first.due; !due.After(now) {
			c.tasks = slices.Delete(c.tasks, 0, 1)
			return nil, first.run
		}
	case len(c.inbox) > 0:
		if due = c.inbox.due(); !due.After(now) {
			return c.inbox.take(), nil
		}
	default:
		delete(cs.byKey, c.key)
		return nil, nil
	}
	c.working = false
	c.alarm = time.AfterFunc(due.Sub(now), func() { cs.give(c.key, func(*conversation) {}) })
	return nil, nil
}
