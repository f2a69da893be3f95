package pipeline

import (
	"cmp"
	"slices"
	"time"

	"gatebot/channels"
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
	// Only a message that is handed over or sent on is out of order.
	slices.SortFunc(d.messages, bySeq)
	slices.SortFunc(c.drafts, func(a, b *draft) int { return bySeq(a.messages[0], b.messages[0]) })
	d.due = earliest(d.messages[len(d.messages)-1].Arrived.Add(settle), d.messages[0].Arrived.Add(3*settle))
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
			c.reassign(d, agent)
			return d
		}
	}
	d := &draft{agent: agent, before: slices.Clone(c.history)}
	c.drafts = append(c.drafts, d)
	return d
}

func (c *conversation) reassign(d *draft, agent string) {
	d.agent = agent
	for _, e := range d.messages {
		c.store.Reassign(e.Seq, agent)
	}
}

// settling returns the sender's draft that may still grow at a time, or nil.
func (c *conversation) settling(sender string, at time.Time) *draft {
	for _, d := range c.drafts {
		if d.sender() == sender && !at.After(d.due) {
			return d
		}
	}
	return nil
}

// amend gives a message that still waits for its turn the text of its edit.
func (c *conversation) amend(edit channels.Message) {
	for _, d := range c.drafts {
		for i, e := range d.messages {
			if m := e.Message; m.ID == edit.ID && m.Chat.ID == edit.Chat.ID {
				m.Text = edit.Text
				d.messages[i] = withMessage(e, m)
				c.store.SaveText(m)
			}
		}
	}
}

// withMessage returns a copy, since running turns share entries.
func withMessage(e *gate.Entry, m channels.Message) *gate.Entry {
	return &gate.Entry{Seq: e.Seq, Message: m, Arrived: e.Arrived, Verdict: e.Verdict}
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
