package pipeline

import (
	"container/list"
	"math"
	"time"

	"gatebot/gate"
	"gatebot/internal/shelf"
	"gatebot/internal/store"
)

// A conversation is a chat, topic or thread. One goroutine at a time works on
// it, and none while it has nothing to do, so a slow model or agent holds up no
// other conversation.
type conversation struct {
	*Pipeline
	platform *platform
	key      string

	// The mailbox, guarded by Pipeline.mu.
	inbox   inbox
	tasks   []func()
	working bool
	alarm   *time.Timer
	idle    *list.Element

	// The rest belongs to the working goroutine.
	history gate.History
	loaded  bool
	// shelved stands in for the history while that is on the shelf.
	shelved *shelf.Ticket
	// seen is the last Seq that each agent has been shown.
	seen map[string]int64
	// drafts are the turns to come, in the order of their first messages.
	drafts []*draft
	// busy lists the agents that have a turn running.
	busy []string
}

// do has the working goroutine run a task.
func (c *conversation) do(task func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tasks = append(c.tasks, task)
	c.poke()
}

// poke makes sure that the mailbox is read. The caller holds Pipeline.mu.
func (c *conversation) poke() {
	if c.working || c.stopping.Err() != nil {
		return
	}
	c.working = true
	c.conversations.markBusy(c)
	if c.alarm != nil {
		c.alarm.Stop()
		c.alarm = nil
	}
	c.running.Go(c.work)
}

func (c *conversation) work() {
	for c.await(c.platform) {
		c.unshelve()
		c.mu.Lock()
		if tasks := c.tasks; tasks != nil { // first, as they may change the inbox
			c.tasks = nil
			c.mu.Unlock()
			for _, task := range tasks {
				task()
			}
			continue
		}
		now := time.Now()
		// A turn must not start while a message that may belong to it is unjudged.
		judgedUpTo := now
		if len(c.inbox) > 0 {
			judgedUpTo = c.inbox[0].Arrived.Add(-1)
		}
		next := c.inbox.take(now)
		c.mu.Unlock()

		c.startTurns(judgedUpTo)
		if next != nil {
			c.handle(next)
			continue
		}
		if c.shelve(); c.rest() {
			return
		}
	}
}

// rest ends the work, and sets the alarm if an album or a turn will be due. It
// reports false if there is more to do after all.
func (c *conversation) rest() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, due := time.Now(), c.nextTurnDue()
	if len(c.inbox) > 0 {
		due = c.inbox.due()
	}
	switch {
	case len(c.tasks) > 0 || !due.IsZero() && !due.After(now):
		return false
	case !due.IsZero():
		var alarm *time.Timer
		alarm = time.AfterFunc(due.Sub(now), func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.alarm == alarm { // else it was stopped too late
				c.poke()
			}
		})
		c.alarm = alarm
	case len(c.busy) == 0:
		c.conversations.markIdle(c, now)
	}
	c.working = false
	return true
}

// shelve takes the history out of memory, if the conversation is about to go
// idle and there is no room for it.
func (c *conversation) shelve() {
	c.mu.Lock()
	stays := len(c.inbox)+len(c.tasks)+len(c.drafts)+len(c.busy) > 0 || c.conversations.hasRoom(c.history)
	c.mu.Unlock()
	if stays {
		return
	}
	if c.loaded {
		c.shelved = c.conversations.shelf.Put(c.history)
	}
	c.history, c.loaded = nil, false
}

func (c *conversation) unshelve() {
	if c.shelved != nil {
		c.history, c.loaded = c.conversations.shelf.Take(c.shelved)
		c.shelved = nil
	}
}

// load reads the history from the store, unless that is done. Messages that
// were handled while it could not be read stay at its end.
func (c *conversation) load() error {
	if c.loaded {
		return nil
	}
	const enough = 60 // a full history, and some commands among it
	records, err := c.store.Recent(c.ctx, c.key, math.MaxInt64, enough)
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

func (c *conversation) markSeen(agent string, through int64) {
	if through <= c.seen[agent] {
		return
	}
	if c.seen == nil {
		c.seen = map[string]int64{}
	}
	c.seen[agent] = through
}
