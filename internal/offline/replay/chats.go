package replay

import (
	"container/list"
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// maxChats is how many conversations are remembered. Past that, the one that
// has been quiet for longest is forgotten.
const maxChats = 2000

// clockSlack allows for Telegram's whole seconds, which can make a message look
// older than the one before it.
const clockSlack = 2 * time.Second

// chats is what is remembered of each conversation.
type chats struct {
	byKey  map[string]*list.Element
	recent list.List // of *chat, the last used first
}

type chat struct {
	key     string
	history gate.History
	// uninvited holds the times of the last hour's passes that count toward the cap.
	uninvited []time.Time
	// The conversation was last hushed from hushedAt to hushedUntil.
	hushedAt, hushedUntil time.Time
	// held lists the passes that wait for a person to answer.
	held []*hold
}

func newChats() *chats { return &chats{byKey: map[string]*list.Element{}} }

func (cs *chats) get(where channels.Chat) *chat {
	key := where.Key()
	e, ok := cs.byKey[key]
	if !ok {
		if len(cs.byKey) == maxChats {
			delete(cs.byKey, cs.recent.Remove(cs.recent.Back()).(*chat).key)
		}
		e = cs.recent.PushFront(&chat{key: key})
		cs.byKey[key] = e
	}
	cs.recent.MoveToFront(e)
	return e.Value.(*chat)
}

// whole returns the chat that a topic belongs to, as its topics share one cap.
func (cs *chats) whole(where channels.Chat) *chat {
	where.Topic = ""
	return cs.get(where)
}

// recall fills in what is remembered as of the first of in.Messages: a copy of
// the history, any hush, and the count for the hourly cap. A message with no
// time has none of these.
func (cs *chats) recall(in *gate.Input) {
	m := in.Messages[0]
	if m.Time.IsZero() {
		return
	}
	c, now := cs.get(m.Chat), arrival(m)
	// A file may be out of order, and what had not been written yet is no context.
	future := now.Add(clockSlack)
	in.History = slices.DeleteFunc(slices.Clone(c.history), func(e *gate.Entry) bool { return e.Arrived.After(future) })
	if c.hushedUntil.After(now) && !c.hushedAt.After(future) {
		in.Muted, in.Hushed, in.MutedUntil = true, true, c.hushedUntil
	}

	whole := cs.whole(m.Chat)
	whole.uninvited = slices.DeleteFunc(whole.uninvited, func(t time.Time) bool { return now.Sub(t) >= time.Hour || t.After(future) })
	in.Uninvited = len(whole.uninvited)
}

// remember adds a step to its conversation. It returns the held steps that this one settles.
func (cs *chats) remember(step *Step) (settled []Step) {
	m, v := step.Message, step.Verdict
	if m.Time.IsZero() {
		return nil
	}
	c, e := cs.get(m.Chat), &gate.Entry{Message: m, Arrived: arrival(m), Verdict: v}
	settled = c.review(e)
	c.history = c.history.Add(e)
	if !v.HeldUntil.IsZero() {
		step.open = true
		c.held = append(c.held, &hold{step, e})
	}
	switch {
	case v.Reason == gate.ReasonHush:
		c.hushedAt, c.hushedUntil = e.Arrived, e.Arrived.Add(step.Input.Policy.Hush)
	case v.Reason == gate.ReasonControl && m.Command != nil && strings.EqualFold(m.Command.Args, "on"):
		c.hushedUntil = time.Time{}
	case v.Reason == gate.ReasonNeedsReply && !v.Joined:
		whole := cs.whole(m.Chat)
		whole.uninvited = append(whole.uninvited, e.Arrived)
	}
	return settled
}

// arrival is when gatebot would have got the message.
func arrival(m channels.Message) time.Time {
	if !m.Edited.IsZero() {
		return m.Edited
	}
	return m.Time
}
