package pipeline

import (
	"context"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// Policy returns what the config sets for a conversation, under any id that it has had.
func (p *Pipeline) Policy(chat channels.Chat) gate.Policy { return p.policy(p.Settings(), chat) }

func (p *Pipeline) policy(settings Settings, chat channels.Chat) gate.Policy {
	return settings.Config.Policy(p.chats.ids(chat)...)
}

// MutedUntil returns when a chat's mute ends, which may be in the past.
func (p *Pipeline) MutedUntil(chat channels.Chat) time.Time {
	return p.chats.mutedUntil(p.chats.home(chat))
}

// Circumstances returns the gate's input for a message that arrives in a chat
// now, but for the message, its history and the bot's own names.
func (p *Pipeline) Circumstances(ctx context.Context, chat channels.Chat, now time.Time) gate.Input {
	return p.circumstances(ctx, p.Settings(), chat, now)
}

func (p *Pipeline) circumstances(ctx context.Context, settings Settings, chat channels.Chat, now time.Time) gate.Input {
	home := p.chats.home(chat)
	in := gate.Input{
		Arrived: now,
		Policy:  p.policy(settings, chat),
		Muted:   p.chats.mutedUntil(home).After(now),
		Down:    p.outages.agentsDown(),
	}
	if in.Policy.UninvitedPerHour > 0 {
		in.Uninvited = p.chats.countUninvited(ctx, home, now)
	}
	return in
}
