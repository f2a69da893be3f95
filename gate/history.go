package gate

import (
	"slices"
	"time"

	"gatebot/channels"
)

// An Entry is a message that is already part of the conversation.
type Entry struct {
	// Seq is the caller's own number for it.
	Seq     int64            `json:"seq,omitempty"`
	Message channels.Message `json:"message"`
	// Arrived is when gatebot got it.
	Arrived time.Time `json:"arrived,omitzero"`
	// Verdict is what the gate did with it. For the assistant's own message only
	// Agent is set, to the agent that wrote it, if that is known.
	Verdict Verdict `json:"verdict"`
}

// History is a conversation's last messages, oldest first.
type History []*Entry

// historyLen is how many messages a History keeps.
const historyLen = 50

// Add returns the history with e at its end. An edit that did not pass only
// corrects the message in its place, and /gate commands and reactions are left
// out. Add may reuse h's array, but never changes an Entry.
func (h History) Add(e *Entry) History {
	if e.Verdict.Reason == ReasonControl || e.Verdict.Reason == ReasonNotAllowed || e.Message.Reaction {
		return h
	}
	if m := e.Message; !m.Edited.IsZero() {
		i := h.index(m.Chat, m.ID)
		switch {
		case e.Verdict.Passed() && i >= 0:
			h = slices.Delete(h, i, i+1)
		case i >= 0:
			corrected := *h[i]
			corrected.Message.Text, corrected.Message.Links, corrected.Message.Embeds = m.Text, m.Links, m.Embeds
			if len(m.Media) > 0 { // a transcript's edit need not repeat them
				corrected.Message.Media = m.Media
			}
			h[i] = &corrected
			return h
		case !e.Verdict.Passed():
			return h
		}
	}
	if len(h) >= historyLen {
		// Forgetting a bot's admitted tags would let it flood its way past the loop guard.
		i := 0
		for i < maxBotStreak && admittedBot(h[i]) {
			i++
		}
		h = slices.Delete(h, i, i+1)
	}
	return append(h, e)
}

// Find returns the entry for a message id, or nil.
func (h History) Find(chat channels.Chat, id string) *Entry {
	if i := h.index(chat, id); i >= 0 {
		return h[i]
	}
	return nil
}

// index compares chats too, because ids start again in a chat that has moved.
func (h History) index(chat channels.Chat, id string) int {
	for i, e := range slices.Backward(h) {
		if e.Message.ID == id && e.Message.Chat.ID == chat.ID {
			return i
		}
	}
	return -1
}

// lastFrom returns the place of the last message that fits, or -1.
func (h History) lastFrom(fits func(channels.Sender) bool) int {
	for i, e := range slices.Backward(h) {
		if fits(e.Message.Sender) {
			return i
		}
	}
	return -1
}

func isAssistant(s channels.Sender) bool { return s.Role == channels.Assistant }

// members returns the names and handles of the people who have written.
func (h History) members() []string {
	var names []string
	for _, e := range h {
		if s := e.Message.Sender; s.Role == channels.Person && !slices.Contains(names, s.Name) {
			names = append(names, s.Name, s.Handle)
		}
	}
	return names
}

// answerWindow is how long after a message the assistant is taken to be
// answering it, when its answer does not say.
const answerWindow = 10 * time.Minute

// answered returns the message that the assistant's h[i] answers, or nil. If it
// is no reply, that is the last message to pass since the assistant spoke
// before, or failing that the last that any person wrote.
func (h History) answered(i int) *Entry {
	said := h[i].Message
	if q := said.ReplyTo; q != nil {
		if e := h.Find(said.Chat, q.ID); e != nil {
			return e
		}
		return &Entry{Message: channels.Message{ID: q.ID, Sender: q.Sender}}
	}
	var last *Entry
	for _, e := range slices.Backward(h[:i]) {
		own := e.Message.Sender.Role == channels.Assistant
		switch {
		case said.Time.Sub(e.Message.Time) > answerWindow, own && last != nil:
			return last
		case e.Verdict.Passed():
			return e
		case last == nil && e.Message.Sender.Role == channels.Person:
			last = e
		}
	}
	return last
}

// author returns the agent that wrote the assistant's h[i], or "".
func (h History) author(i int) string {
	if agent := h[i].Verdict.Agent; agent != "" {
		return agent
	}
	if asked := h.answered(i); asked != nil {
		return asked.Verdict.Agent
	}
	return ""
}

// shadows returns the history as it would be had shadow verdicts been acted on.
func (h History) shadows() History {
	out := slices.Clone(h)
	for i, e := range h {
		if e.Verdict.Shadow != nil {
			out[i] = &Entry{Message: e.Message, Arrived: e.Arrived, Verdict: *e.Verdict.Shadow}
		}
	}
	return out
}

// moment is when the message was written. Telegram gives whole seconds only,
// so for a message that came straight away the time of arrival is closer.
func (e *Entry) moment() time.Time {
	sent := e.Message.Time
	if !e.Message.Edited.IsZero() {
		sent = e.Message.Edited
	}
	if lag := e.Arrived.Sub(sent); sent.Nanosecond() == 0 && lag >= 0 && lag < 2*time.Second {
		return e.Arrived
	}
	return sent
}
