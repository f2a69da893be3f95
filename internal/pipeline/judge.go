package pipeline

import (
	"cmp"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/proxy"
	"gatebot/internal/store"
)

// noHistory is the cause of a message being forwarded when the store cannot be read.
const noHistory decision.Cause = "history"

// handle takes one message or album from the inbox to its verdict, and on.
func (c *conversation) handle(records []*store.Record) {
	first := records[0]
	if first.State != store.Unjudged {
		c.hearAssistant(first.Entry())
		return
	}
	growStack()
	settings := c.Settings()
	in := c.input(settings, records)
	start := time.Now()
	verdict := settings.Gate.Judge(c.ctx, in)
	if c.ctx.Err() != nil {
		return // it was cut short, so the next start judges it
	}
	// A thought that began with an HTTP agent cannot move to the proxied assistant,
	// which has already been told to ignore its start.
	if verdict.Joined && verdict.Agent == settings.Config.Proxy() {
		if d := c.settling(first.Event.UserID, first.Arrived); d != nil {
			verdict.Action, verdict.Agent = gate.Route, d.agent
		}
	}
	c.note(first, in, verdict, time.Since(start))

	var resend *store.Record
	switch verdict.Reason {
	case gate.ReasonControl:
		resend = c.control(settings, in)
	case gate.ReasonEdit:
		c.amend(in.Messages[0])
	}
	for i, r := range records {
		r.Verdict = verdict
		verdict.Joined = verdict.Passed() // the later parts of an album continue its first
		r.Event.Message = &in.Messages[i]
		c.history = c.history.Add(r.Entry())
	}
	c.dispatch(settings, in.Policy, records, resend)
	c.backlog.Add(-int64(len(records)))
}

// input gathers all that the gate needs, since it does no I/O of its own.
func (c *conversation) input(settings Settings, records []*store.Record) gate.Input {
	first := records[0].Event.Message
	in := c.circumstances(c.ctx, settings, first.Chat, records[0].Arrived)
	in.Policy.Names = config.WithNames(in.Policy.Names, c.platform.identity.Name, c.platform.identity.Handle)
	for _, r := range records {
		in.Messages = append(in.Messages, *r.Event.Message)
	}
	err := c.load()
	if err == nil {
		in.Earlier, err = c.earlier(first)
	}
	if err != nil {
		in.Fault = &decision.Unavailable{Cause: noHistory, Detail: "cannot read the database: " + err.Error()}
	}
	in.History = c.history
	if !first.Edited.IsZero() {
		if original := cmp.Or(c.history.Find(first.Chat, first.ID), in.Earlier); original != nil {
			in.Messages[0].Transcript = original.Message.Transcript
		}
	}
	if fault := c.transcribe(settings, records[0].Seq, &in.Messages[0]); fault != nil {
		in.Fault = fault
	}
	return in
}

// earlier fetches the message that m edits or replies to, if the history no longer has it.
func (c *conversation) earlier(m *channels.Message) (*gate.Entry, error) {
	id := m.ID
	if m.Edited.IsZero() {
		if m.ReplyTo == nil {
			return nil, nil
		}
		id = m.ReplyTo.ID
	}
	if c.history.Find(m.Chat, id) != nil {
		return nil, nil
	}
	return c.store.Find(c.ctx, m.Chat, id)
}

// note counts and logs a verdict.
func (c *conversation) note(r *store.Record, in gate.Input, v gate.Verdict, took time.Duration) {
	c.observer.Judged(v, took)
	fields := []any{"chat", c.key, "id", r.Event.Message.ID, "action", v.Action, "reason", v.Reason}
	if v.Agent != "" {
		fields = append(fields, "agent", v.Agent)
	}
	if v.Shadow != nil {
		v = *v.Shadow
		fields = append(fields, "would", v.Action, "because", v.Reason)
	}
	if v.Scores != nil {
		fields = append(fields, "p_reply", float64(int(v.Scores.Reply*1000))/1000)
	}
	c.log.Info("verdict", fields...)

	c.outages.noteVerdict(in, v)
	if v.Reason == gate.ReasonNeedsReply && !v.Joined {
		c.chats.addUninvited(c.chats.home(r.Event.Chat), r.Arrived)
	}
}

// dispatch stores the records' verdicts, and hands each record to its agent and
// to the proxy's feed as they say. resend is a message that the proxied
// assistant is to get in the first record's place.
func (c *conversation) dispatch(settings Settings, policy gate.Policy, records []*store.Record, resend *store.Record) {
	items := make([]*proxy.Item, len(records))
	var deliveries []store.Delivery
	for i, r := range records {
		r.State, r.Agent = store.Done, ""
		if r.Verdict.Passed() && r.Verdict.Agent != settings.Config.Proxy() {
			r.State, r.Agent = store.Waiting, r.Verdict.Agent
			c.draft(r.Agent, r.Entry(), policy.Settle)
		}
		d := store.Delivery{Seq: r.Seq, Platform: r.Platform}
		if resend != nil {
			items[i], d.Resend = &proxy.Item{Seq: r.Seq, Event: r.Event, Wake: true, Resend: &resend.Event}, resend.Seq
		} else {
			items[i] = forProxy(settings, r)
		}
		if items[i] != nil {
			d.Wake = items[i].Wake
			deliveries = append(deliveries, d)
		}
	}
	judged := records
	if resend != nil {
		judged = append(slices.Clip(records), resend) // in one commit with its delivery
	}
	c.store.SaveVerdicts(judged, deliveries)
	for i, r := range records {
		c.platform.feed.resolve(r.Seq, items[i])
	}
}
