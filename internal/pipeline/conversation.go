package pipeline

import (
	"container/list"
	"time"

	"gatebot/gate"
	"gatebot/internal/shelf"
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
	// cached is the weight of the history that it kept in memory when it last rested.
	cached int

	// The rest belongs to the working goroutine.
	// history is whole only after load.
	history gate.History
	loaded  bool
	// place holds the history while that is on the shelf.
	place shelf.Place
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

func (c *conversation) markSeen(agent string, through int64) {
	if through <= c.seen[agent] {
		return
	}
	if c.seen == nil {
		c.seen = map[string]int64{}
	}
	c.seen[agent] = through
}
