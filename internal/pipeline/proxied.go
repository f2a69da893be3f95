package pipeline

import (
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/proxy"
	"gatebot/internal/store"
)

// forProxy returns a judged message as the proxied assistant is to get it, or
// nil if it is withheld.
func forProxy(settings Settings, r *store.Record) *proxy.Item {
	name, v := settings.Config.Proxy(), r.Verdict
	if name == "" {
		return nil
	}
	item := &proxy.Item{Seq: r.Seq, Event: r.Event, Wake: v.Passed() && v.Agent == name}
	if item.Wake {
		return item
	}
	// The rest is context for an assistant in mention-only mode.
	switch v.Reason {
	case gate.ReasonNotAllowed, gate.ReasonBot, gate.ReasonControl:
		return nil
	}
	if !marks(settings) || wouldWake(r.Event.Message, v) {
		return nil
	}
	return item
}

// wouldWake reports whether an assistant in mention-only mode might answer the
// message unmarked. That goes for edits too, which some take for new messages.
func wouldWake(m *channels.Message, v gate.Verdict) bool {
	return v.Reason == gate.ReasonDirect && !v.Joined || m.Tagged || m.Chat.Private ||
		m.Command != nil && !m.Command.Foreign ||
		m.ReplyTo != nil && m.ReplyTo.Sender.Role == channels.Assistant
}

func marks(settings Settings) bool {
	return settings.Config.Agents[settings.Config.Proxy()].Deliver == "mark"
}

// hearAssistant adds the assistant's own message to the history.
func (c *conversation) hearAssistant(e *gate.Entry) {
	settings, m := c.Settings(), e.Message
	proxied := e.Verdict.Agent == settings.Config.Proxy()
	if !proxied && c.conversations.shelf.Add(&c.place, e) {
		return
	}
	_ = c.load() // the next verdict tries again, and reports it
	if m.Edited.IsZero() && c.history.Find(m.Chat, m.ID) != nil {
		return // it was stored before the history was read
	}
	if m.Edited.IsZero() && proxied && marks(settings) && c.answersDropped(e) {
		c.warnUnmarked.Do(func() {
			c.log.Warn(`the proxied assistant answered a dropped message, so it is not in mention-only mode; `+
				`turn that on in its own config, or set deliver = "filter"`, "agent", e.Verdict.Agent, "chat", c.key)
		})
	}
	c.history = c.history.Add(e)
}

// answersDropped reports whether the assistant's message answers one that the gate dropped.
func (c *conversation) answersDropped(said *gate.Entry) bool {
	if q := said.Message.ReplyTo; q != nil {
		asked := c.history.Find(said.Message.Chat, q.ID)
		return asked != nil && asked.Verdict.Action == gate.Drop
	}
	// It does not say. Suspect it if it follows a dropped message closely, and
	// nothing has woken it lately.
	woken := slices.ContainsFunc(c.history, func(e *gate.Entry) bool {
		return e.Verdict.Passed() && e.Verdict.Agent == said.Verdict.Agent && said.Arrived.Sub(e.Arrived) < time.Hour
	})
	if woken || len(c.history) == 0 {
		return false
	}
	last := c.history[len(c.history)-1]
	return last.Verdict.Action == gate.Drop && said.Arrived.Sub(last.Arrived) < 30*time.Second
}
