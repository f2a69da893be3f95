package pipeline

import (
	"cmp"
	"slices"
	"time"

	"gatebot/gate"
)

// maxTurnLen bounds a turn's messages. More than that start another turn.
const maxTurnLen = 500

// A draft is a turn that has not started, and so can still take more of its
// sender's messages.
type draft struct {
	agent    string
	messages []*gate.Entry
	// before is the history at its first message, which may have scrolled away
	// by the time that the turn starts.
	before gate.History
	due    time.Time
}

func (d *draft) sender() string { return d.messages[0].Message.Sender.ID }

// undecided reports whether the draft holds only what passed for want of a decision.
func (d *draft) undecided() bool {
	return !slices.ContainsFunc(d.messages, func(e *gate.Entry) bool { return e.Verdict.Reason != gate.ReasonUnavailable })
}

// draft adds a message to its sender's next turn with an agent.
func (c *conversation) draft(agent string, e *gate.Entry, settle time.Duration) {
	d := c.draftFor(agent, e)
	d.messages = append(d.messages, e)
	d.due = earliest(e.Arrived.Add(settle), d.messages[0].Arrived.Add(3*settle))
	c.backlog.Add(1)
}

func (c *conversation) draftFor(agent string, e *gate.Entry) *draft {
	for _, d := range slices.Backward(c.drafts) {
		if d.sender() != e.Message.Sender.ID || len(d.messages) >= maxTurnLen {
			continue
		}
		if d.agent == agent {
			return d
		}
		// The thought goes on with something that its agent cannot take, such as
		// a photo. The whole of it goes to the agent that can.
		if v := e.Verdict; v.Joined && v.Action == gate.Forward && d.messages[0].Seq < e.Seq && !e.Arrived.After(d.due) {
			d.agent = agent
			for _, moved := range d.messages {
				c.store.Reassign(moved.Seq, agent)
			}
			return d
		}
	}
	d := &draft{agent: agent, before: slices.Clone(c.history)}
	// Only a message that is handed over or sent on can be older than the other drafts.
	i, _ := slices.BinarySearchFunc(c.drafts, e.Seq, func(d *draft, seq int64) int { return cmp.Compare(d.messages[0].Seq, seq) })
	c.drafts = slices.Insert(c.drafts, i, d)
	return d
}

// nextUp returns each free agent's first draft.
func (c *conversation) nextUp() []*draft {
	var firsts []*draft
	for _, d := range c.drafts {
		taken := slices.ContainsFunc(firsts, func(first *draft) bool { return first.agent == d.agent })
		if !taken && !slices.Contains(c.busy, d.agent) {
			firsts = append(firsts, d)
		}
	}
	return firsts
}

// nextTurnDue returns when a turn can next start, or zero if none can.
func (c *conversation) nextTurnDue() (due time.Time) {
	for _, d := range c.nextUp() {
		if due.IsZero() || d.due.Before(due) {
			due = d.due
		}
	}
	return due
}

// startTurns starts the turns that are due by now and whose agents are free.
func (c *conversation) startTurns(now time.Time) {
	for _, first := range c.nextUp() {
		if first.due.After(now) {
			continue
		}
		// An outage is never a queue of turns: all that passed undecided goes as one.
		shared := first.undecided()
		c.drafts = slices.DeleteFunc(c.drafts, func(d *draft) bool {
			joins := shared && d != first && d.agent == first.agent && !d.due.After(now) && d.undecided() &&
				len(first.messages)+len(d.messages) <= maxTurnLen
			if joins {
				first.messages = append(first.messages, d.messages...)
			}
			return joins || d == first
		})
		slices.SortFunc(first.messages, bySeq)
		c.backlog.Add(-int64(len(first.messages)))
		c.startTurn(first)
	}
}

func bySeq(a, b *gate.Entry) int { return cmp.Compare(a.Seq, b.Seq) }
