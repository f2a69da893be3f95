package pipeline

import (
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// Policy returns what the config sets for a conversation, under any id that it has had.
func (p *Pipeline) Policy(chat channels.Chat) gate.Policy {
	return p.Settings().Config.Policy(p.chats.ids(chat)...)
}

// MutedUntil returns when a chat's mute ends, which may be in the past.
func (p *Pipeline) MutedUntil(chat channels.Chat) time.Time {
	return p.chats.mutedUntil(p.chats.home(chat))
}
