package pipeline

import (
	"context"
	"errors"
	"slices"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
)

// This file takes the verdict API's reports of what an agent made of a pass.

// Why a decline cannot be recorded.
var (
	ErrUnknownMessage = errors.New("no message has that chat and id")
	ErrNotPassed      = errors.New("that message has not passed, so no agent has had it")
)

// Said logs the assistant's own message of the verdict API, once, and counts
// what it answers as answered. agent may be empty.
func (p *Pipeline) Said(ctx context.Context, agent string, m channels.Message) {
	pl, key := p.platforms[config.API], callEvent(m).Key
	callers := pl.callers()
	callers.reporting.Lock()
	defer callers.reporting.Unlock()
	if stored, _ := p.store.ByKey(ctx, pl.name, key); stored != nil { // if the store cannot say, a repeat is better than a loss
		return
	}
	conversation := pl.Conversation(m.Chat)
	history, _ := p.histories.Get(conversation) // the next verdict reports a store that cannot be read
	pl.Said(agent, m)
	if asked := answeredBy(history, agent, m); asked != nil && asked.Verdict.Outcome == "" {
		pl.env.RecordOutcome(asked.Verdict.Agent, conversation, []*gate.Entry{asked}, gate.Answered)
	}
	_ = p.store.Sync(p.ctx) // a failure is the store's to report
}

// answeredBy returns the pass that a post replies to, or else the agent's last, or nil.
func answeredBy(history gate.History, agent string, post channels.Message) *gate.Entry {
	for _, e := range slices.Backward(history) {
		switch {
		case !released(e.Verdict):
		case post.ReplyTo != nil:
			if post.ReplyTo.ID == e.Message.ID {
				return e
			}
		case agent == "" || agent == e.Verdict.Agent:
			return e
		}
	}
	return nil
}

func released(v gate.Verdict) bool { return v.Passed() && v.HeldUntil.IsZero() }

// Decline records that an agent chose to say nothing to a message of the verdict API.
func (p *Pipeline) Decline(ctx context.Context, chat channels.Chat, id string) error {
	pl := p.platforms[config.API]
	callers := pl.callers()
	callers.reporting.Lock()
	defer callers.reporting.Unlock()
	switch e, err := p.store.Find(ctx, chat, id); {
	case err != nil:
		return err
	case e == nil:
		return ErrUnknownMessage
	case !released(e.Verdict):
		return ErrNotPassed
	case e.Verdict.Outcome != gate.Declined:
		pl.env.RecordOutcome(e.Verdict.Agent, pl.Conversation(chat), []*gate.Entry{e}, gate.Declined)
	}
	_ = p.store.Sync(p.ctx) // a failure is the store's to report
	return nil
}
