package pipeline

import (
	"context"
	"slices"

	"gatebot/channels"
	"gatebot/gate"
)

// target returns the judged message that a command replies to, or nil. A reply
// to the assistant means the message that woke it.
func (c *conversation) target(ctx context.Context, in gate.Input) *gate.Entry {
	e := c.quoted(ctx, in, in.Messages[0].ReplyTo)
	if e == nil || !byAssistant(e) {
		return e
	}
	return c.woke(ctx, in, e)
}

// markHushed notes on the message that woke the assistant that its answer drew a hush.
func (c *conversation) markHushed(ctx context.Context, in gate.Input) {
	post := c.quoted(ctx, in, in.Messages[0].ReplyTo)
	for _, e := range slices.Backward(in.History) {
		if post != nil && byAssistant(post) {
			break
		}
		post = e
	}
	if post == nil || !byAssistant(post) {
		return
	}
	if e := c.woke(ctx, in, post); e != nil && e.Verdict.Passed() {
		c.platform.env.Store.SaveHushed(e.Seq)
		c.platform.env.Histories.Revise(c.key, e.Seq, func(v *gate.Verdict) { v.Hushed = true })
	}
}

// woke returns the first message of the thought that the assistant's post answers, or nil.
func (c *conversation) woke(ctx context.Context, in gate.Input, post *gate.Entry) *gate.Entry {
	sameAgent := func(e *gate.Entry) bool { return post.Verdict.Agent == "" || e.Verdict.Agent == post.Verdict.Agent }
	// A post that replies to nothing goes on from the piece before it, or answers
	// the last message that its agent was woken for.
	for _, e := range slices.Backward(append(c.before(ctx, in, post), post)) {
		switch v := e.Verdict; {
		case !sameAgent(e):
		case byAssistant(e):
			if asked := c.quoted(ctx, in, e.Message.ReplyTo); asked != nil && !byAssistant(asked) {
				return c.startOf(ctx, in, asked)
			}
		case v.Passed() && v.HeldUntil.IsZero() && v.Outcome != gate.Declined:
			return c.startOf(ctx, in, e)
		}
	}
	return nil
}

// startOf returns the message that e continues, or e if it continues none.
func (c *conversation) startOf(ctx context.Context, in gate.Input, e *gate.Entry) *gate.Entry {
	if e.Verdict.Joined {
		for _, earlier := range slices.Backward(c.before(ctx, in, e)) {
			if earlier.Message.Sender.ID == e.Message.Sender.ID && !earlier.Verdict.Joined {
				return earlier
			}
		}
	}
	return e
}

func (c *conversation) quoted(ctx context.Context, in gate.Input, q *channels.Quote) *gate.Entry {
	if q == nil {
		return nil
	}
	chat := in.Messages[0].Chat
	e := in.History.Find(chat, q.ID)
	if e == nil {
		e, _ = c.platform.env.Store.Find(ctx, chat, q.ID) // unreadable is as good as unknown
	}
	return e
}

// before returns what came before a message.
func (c *conversation) before(ctx context.Context, in gate.Input, e *gate.Entry) gate.History {
	if i := slices.Index(in.History, e); i > len(in.History)/2 {
		return in.History[:i:i]
	}
	_ = c.platform.env.Store.Sync(ctx)                               // a failure is the store's to report
	history, _ := c.platform.env.Histories.Before(ctx, c.key, e.Seq) // unreadable is as good as unknown
	return history
}

func byAssistant(e *gate.Entry) bool { return e.Message.Sender.Role == channels.Assistant }
