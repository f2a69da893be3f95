package discord

import (
	"cmp"

	"gatebot/channels"
	"gatebot/internal/recent"
)

// Interactions picks the one assistant on a bot that gets each interaction. They
// do not pass the gate, as Discord gives an answer only three seconds.
type Interactions struct {
	allowed func(channels.Chat) bool
	owner   func(chat channels.Chat, messageID string) string
	// given has the assistant of each recent interaction, by its id.
	given *recent.Map[string]
}

// NewInteractions takes two quick look-ups. allowed says where interactions are
// served. owner names the assistant that wrote a message, and the default one for
// a message that none of them wrote or for an empty id.
func NewInteractions(allowed func(channels.Chat) bool, owner func(chat channels.Chat, messageID string) string) *Interactions {
	return &Interactions{allowed: allowed, owner: owner, given: recent.New[string](1000)}
}

// assistant names the one that gets e, or "" if its chat is not allowed.
func (i *Interactions) assistant(chat channels.Chat, e object) string {
	if !i.allowed(chat) {
		return ""
	}
	if name, ok := i.given.Get(e.text("id")); ok {
		return name
	}
	// The gate may never have seen a message that answered an earlier interaction.
	earlier, _ := i.given.Get(e.text("message", "interaction_metadata", "id"))
	name := cmp.Or(earlier, i.owner(chat, e.text("message", "id")))
	i.given.Put(e.text("id"), name)
	return name
}
