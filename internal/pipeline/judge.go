package pipeline

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/store"
)

// noHistory is the cause of a message being forwarded when the store cannot be read.
const noHistory decision.Cause = "history"

// handle deals with one event or album from the inbox, as its state calls for.
func (c *conversation) handle(ctx context.Context, records []*store.Record) {
	pl := c.platform
	switch first := records[0]; {
	case first.State == store.Done: // the assistant's own, or a repost
		pl.env.Histories.Add(first)
	case first.State == store.Held: // by an earlier run
		pl.env.Histories.Add(first)
		c.hold(first)
	case first.Event.Message == nil:
		c.update(first.Event)
		pl.dispatch(records, nil)
	default:
		if records = pl.unerased(records); len(records) > 0 {
			c.judge(ctx, records)
		}
	}
}

// judge gets the verdict on a message or an album, and acts on it.
func (c *conversation) judge(ctx context.Context, records []*store.Record) {
	pl := c.platform
	settings := pl.pipeline.Settings()
	in := c.input(ctx, settings, records)
	start := time.Now()
	verdict := settings.Gate.Judge(ctx, in)
	if ctx.Err() != nil {
		return // it was cut short, so the next start judges it
	}
	pl.report(records[0], verdict, time.Since(start))
	pl.pipeline.noteVerdict(in, verdict)
	for i, r := range records {
		r.Event.Message, r.Verdict = &in.Messages[i], verdict
		verdict.Joined = verdict.Passed() // the later parts of an album continue its first
	}

	first := records[0]
	var corrected *store.Record
	switch verdict.Reason {
	case gate.ReasonControl:
		corrected = c.control(ctx, settings, in)
	case gate.ReasonEdit:
		c.amend(first.Event)
	case gate.ReasonHush:
		pl.hush(first, in.Policy.Hush)
		c.markHushed(ctx, in)
	}
	if verdict.TakenFrom != "" {
		c.moveThought(first, in.History)
	}
	c.review(in.History, first.Entry())
	pl.dispatch(records, corrected)
	for _, r := range records {
		if r.State == store.Held {
			c.hold(r)
		}
	}
}

// input gathers all that the gate needs, since it does no I/O of its own.
func (c *conversation) input(ctx context.Context, settings Settings, records []*store.Record) gate.Input {
	pl := c.platform
	in := pl.pipeline.circumstances(ctx, settings, records[0].Event.Chat, records[0].Arrived)
	in.Policy.Names = config.WithNames(in.Policy.Names, pl.identity.Name, pl.identity.Handle)
	for _, r := range records {
		in.Messages = append(in.Messages, *r.Event.Message)
	}
	m := &in.Messages[0]
	var (
		related *gate.Entry
		err     error
	)
	if in.History, err = pl.env.Histories.Get(c.key); err == nil {
		related, err = c.related(ctx, in.History, m)
	}
	if !slices.Contains(in.History, related) {
		in.Earlier = related
	}
	switch {
	case err != nil:
		in.Fault = &decision.Unavailable{Cause: noHistory, Detail: "cannot read the database: " + err.Error()}
	case related == nil:
	case !m.Edited.IsZero():
		m.Transcript = related.Message.Transcript
	default:
		// The platform's quote lacks what gatebot has added, such as a transcript.
		if whole := m.ReplyTo.Complete(related.Message); whole.Transcript != m.ReplyTo.Transcript || whole.Text != m.ReplyTo.Text {
			m.ReplyTo, records[0].Event.Message = whole, m
			pl.env.Store.SaveEvent(records[0])
		}
	}
	in.Fault = cmp.Or(pl.transcribe(ctx, settings, records[0].Seq, m), in.Fault)
	return in
}

// related returns the message that m edits or else replies to, or nil.
func (c *conversation) related(ctx context.Context, history gate.History, m *channels.Message) (*gate.Entry, error) {
	id := m.ID
	if m.Edited.IsZero() {
		if m.ReplyTo == nil {
			return nil, nil
		}
		id = m.ReplyTo.ID
	}
	if e := history.Find(m.Chat, id); e != nil {
		return e, nil
	}
	return c.platform.env.Store.Find(ctx, m.Chat, id)
}

// amend gives a message that still waits for its agent the words of its edit.
func (c *conversation) amend(edit channels.Event) {
	edited := *edit.Message
	edited.Edited = time.Time{}
	amended := func(r *store.Record) *store.Record {
		if m := r.Event.Message; m != nil && m.ID == edited.ID && m.Chat.ID == edited.Chat.ID && r.Verdict.Passed() {
			r = new(*r)
			// A proxied assistant reads the raw event. It gets the edit after a
			// message that is already queued, but before one that is held.
			if r.Event.Message = &edited; r.State == store.Held {
				r.Event.Kind, r.Event.Raw = edit.Kind, edit.Raw
			}
			c.platform.env.Store.SaveEvent(r)
		}
		return r
	}
	for i, r := range c.held {
		c.held[i] = amended(r)
	}
	c.platform.revise(c.key, amended)
}
