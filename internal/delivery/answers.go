package delivery

import (
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/proxy"
)

// This file is the half of proxy.Feed that learns what the assistant made of its messages.

// Said implements proxy.Feed.
func (q *Queue) Said(m channels.Message) {
	if m.Edited.IsZero() && q.Policy(m.Chat).Allowed {
		q.noteAnswer(m)
	}
	q.Host.Said(q.agent, m)
}

// noteAnswer finds the requests that a post answers: the one that it replies to, or else all that are open.
func (q *Queue) noteAnswer(m channels.Message) {
	key := q.Conversation(m.Chat)
	history, _ := q.Histories.Get(key) // the next verdict reports a store that cannot be read
	if q.marks() && q.answersDropped(history, m) {
		q.warnUnmarked.Do(func() {
			q.Log.Warn(`the proxied assistant answered a dropped message, so it is not in mention-only mode; `+
				`turn that on in its own config, or set deliver = "filter"`, "agent", q.agent, "chat", key)
		})
	}
	open := slices.DeleteFunc(q.woken(key), func(e *gate.Entry) bool { return e.Verdict.Outcome != "" })
	if m.ReplyTo != nil {
		open = thought(open, m.ReplyTo.ID)
	}
	if len(open) > 0 {
		q.RecordOutcome(q.agent, key, open, gate.Answered)
	}
}

// Declined implements proxy.Feed.
func (q *Queue) Declined(chat channels.Chat, messageID string) {
	key := q.Conversation(chat)
	if declined := thought(q.woken(key), messageID); len(declined) > 0 {
		q.RecordOutcome(q.agent, key, declined, gate.Declined)
	}
}

// Requests implements proxy.Feed.
func (q *Queue) Requests(chat channels.Chat) (requests []proxy.Request) {
	for _, e := range q.woken(q.Conversation(chat)) {
		v := e.Verdict
		requests = append(requests, proxy.Request{
			ID: e.Message.ID, Time: e.Arrived, Guess: q.mayDecline(v),
			Answered: v.Outcome == gate.Answered, Declined: v.Outcome == gate.Declined,
		})
	}
	return requests
}

// woken returns the messages in a conversation's history that were handed out to wake the assistant.
func (q *Queue) woken(conversation string) []*gate.Entry {
	history, _ := q.Histories.Get(conversation)
	q.mu.Lock()
	defer q.mu.Unlock()
	unserved := map[int64]bool{}
	for _, d := range q.deliveries[q.index(q.served+1):] {
		if d.Wake {
			unserved[d.Seq] = true
		}
	}
	return slices.DeleteFunc(history, func(e *gate.Entry) bool {
		v := e.Verdict
		return !v.Passed() || v.Agent != q.agent || !v.HeldUntil.IsZero() || unserved[e.Seq]
	})
}

// thought returns a message and those of its sender's that continue it.
func thought(entries []*gate.Entry, id string) (parts []*gate.Entry) {
	for _, e := range entries {
		switch {
		case e.Message.ID == id:
			parts = []*gate.Entry{e}
		case parts == nil || e.Message.Sender.ID != parts[0].Message.Sender.ID:
		case !e.Verdict.Joined:
			return parts
		default:
			parts = append(parts, e)
		}
	}
	return parts
}

// answersDropped reports whether the assistant's post answers a message that the gate dropped.
func (q *Queue) answersDropped(history gate.History, post channels.Message) bool {
	if post.ReplyTo != nil {
		asked := history.Find(post.Chat, post.ReplyTo.ID)
		return asked != nil && asked.Verdict.Action == gate.Drop
	}
	// It does not say. Suspect it if it follows a dropped message closely, and
	// nothing has woken it lately.
	woken := slices.ContainsFunc(history, func(e *gate.Entry) bool {
		return e.Verdict.Passed() && e.Verdict.Agent == q.agent && time.Since(e.Arrived) < time.Hour
	})
	if woken || len(history) == 0 {
		return false
	}
	last := history[len(history)-1]
	return last.Verdict.Action == gate.Drop && time.Since(last.Arrived) < 30*time.Second
}
