package pipeline

import (
	"context"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
)

// Policy returns what the config sets for a conversation, under any id that it has had.
func (p *Pipeline) Policy(chat channels.Chat) gate.Policy {
	return p.Settings().Config.Policy(p.chats.ids(chat)...)
}

// MutedUntil returns when a conversation's mute or hush ends, which may be in
// the past, and whether it is a hush.
func (p *Pipeline) MutedUntil(chat channels.Chat) (until time.Time, hushed bool) {
	return p.chats.mutedUntil(chat)
}

// Unmute ends a conversation's mute or hush.
func (p *Pipeline) Unmute(chat channels.Chat) {
	p.chats.mute(p.chats.home(chat), time.Unix(0, 0))
	p.chats.hush(p.chats.conversation(chat), time.Unix(0, 0))
}

// Circumstances returns the gate's input for a message that arrives in a chat
// now, but for the message, its history and the bot's own names.
func (p *Pipeline) Circumstances(ctx context.Context, chat channels.Chat, now time.Time) gate.Input {
	return p.circumstances(ctx, p.Settings(), chat, now)
}

func (p *Pipeline) circumstances(ctx context.Context, settings Settings, chat channels.Chat, now time.Time) gate.Input {
	in := gate.Input{Arrived: now, Policy: settings.Config.Policy(p.chats.ids(chat)...), Down: p.outages.agentsDown()}
	if until, hushed := p.chats.mutedUntil(chat); until.After(now) {
		in.Muted, in.Hushed, in.MutedUntil = true, hushed, until
	}
	if in.Policy.UninvitedPerHour > 0 {
		in.Uninvited = p.chats.countUninvited(ctx, p.chats.home(chat), now)
	}
	return in
}

// InForce returns the overrides that give a conversation its mode and its reply threshold, or nil.
func (p *Pipeline) InForce(chat channels.Chat) (mode, reply *config.Override) {
	return p.Settings().Config.InForce(p.chats.ids(chat)...)
}

// Commits rises whenever anything stored has changed.
func (p *Pipeline) Commits() int64 { return p.store.Commits() }
