package replay

import (
	"container/list"
	"slices"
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

// before returns a copy of the history as of m, and the count for the hourly
// cap. A message with no time has neither.
func (cs *chats) before(m channels.Message) (history gate.History, uninvited int) {
	if m.Time.IsZero() {
		return nil, 0
	}
	now := arrival(m)
	// A file may be out of order, and what had not been written yet is no context.
	future := now.Add(clockSlack)
	history = slices.DeleteFunc(slices.Clone(cs.get(m.Chat).history), func(e *gate.Entry) bool { return e.Arrived.After(future) })

	whole := cs.whole(m.Chat)
	whole.uninvited = slices.DeleteFunc(whole.uninvited, func(t time.Time) bool { return now.Sub(t) >= time.Hour || t.After(future) })
	return history, len(whole.uninvited)
}

func (cs *chats) remember(m channels.Message, v gate.Verdict) {
	if m.Time.IsZero() {
		return
	}
	c := cs.get(m.Chat)
	c.history = c.history.Add(&gate.Entry{Message: m, Arrived: arrival(m), Verdict: v})
	if v.Reason == gate.ReasonNeedsReply && !v.Joined {
		whole := cs.whole(m.Chat)
		whole.uninvited = append(whole.uninvited, arrival(m))
	}
}

// arrival is when gatebot would have got the message.
func arrival(m channels.Message) time.Time {
	if !m.Edited.IsZero() {
		return m.Edited
	}
	return m.Time
}
