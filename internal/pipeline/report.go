package pipeline

import (
	"cmp"
	"fmt"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/store"
)

// report counts and logs a verdict.
func (pl *platform) report(r *store.Record, v gate.Verdict, took time.Duration) {
	fields := []any{"chat", r.Conversation, "id", r.Event.Message.ID, "action", v.Action, "reason", v.Reason}
	if v.Agent != "" {
		fields = append(fields, "agent", v.Agent)
	}
	own := *cmp.Or(v.Shadow, &v)
	if v.Shadow != nil {
		fields = append(fields, "would", own.Action, "because", own.Reason)
	}
	if own.Scores != nil {
		fields = append(fields, "p_reply", float64(int(own.Scores.Reply*1000))/1000)
	}
	if !v.HeldUntil.IsZero() {
		pl.env.Log.Info("held for a person to answer", fields...) // it counts when it is settled
		return
	}
	pl.pipeline.observer.Judged(v, took)
	pl.env.Log.Info("verdict", fields...)
}

// noteVerdict keeps track of outages and of the hourly cap.
func (p *Pipeline) noteVerdict(in gate.Input, v gate.Verdict) {
	v = *cmp.Or(v.Shadow, &v)
	p.outages.noteVerdict(in, v)
	if v.Detail == model.UnknownLanguage {
		p.noteUnknownLanguage(in.Messages[0].Chat)
	}
	if v.Reason == gate.ReasonNeedsReply && !v.Joined {
		p.chats.addUninvited(p.chats.home(in.Messages[0].Chat), in.Arrived)
	}
}

// noteUnknownLanguage tells the owners, once, of a chat that its model cannot read.
func (p *Pipeline) noteUnknownLanguage(chat channels.Chat) {
	const enough = 3 // a stray line in another language turns up in any chat
	home := p.chats.home(chat)
	unread, _ := p.chats.unread.Get(home)
	if p.chats.unread.Put(home, unread+1); unread+1 == enough {
		p.log.Warn("a chat's messages pass unjudged, because of their language", "chat", home, "cause", model.UnknownLanguage)
		p.tellOwners(fmt.Sprintf("gatebot: messages in %s pass unjudged: %s.", cmp.Or(chat.Title, home), model.UnknownLanguage))
	}
}
