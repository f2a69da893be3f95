package botapi

import (
	"encoding/json"
	"slices"

	"github.com/go-telegram/bot/models"

	"gatebot/channels"
)

// addedReaction returns the emoji that a change of reactions adds. It returns
// nil if the change only takes one away, or adds a custom or paid one.
func addedReaction(payload []byte, me channels.Identity) *channels.Reaction {
	type reaction struct{ Emoji string }
	var change struct {
		ID   int64        `json:"message_id"`
		User *models.User `json:"user"`
		Chat *models.Chat `json:"actor_chat"` // for an anonymous admin
		Old  []reaction   `json:"old_reaction"`
		New  []reaction   `json:"new_reaction"`
	}
	if json.Unmarshal(payload, &change) != nil {
		return nil
	}
	who := (&message{From: change.User, SenderChat: change.Chat}).sender(me)
	for _, r := range change.New {
		if r.Emoji != "" && !slices.Contains(change.Old, r) && who.Role != channels.Assistant {
			return &channels.Reaction{MessageID: decimal(change.ID), Emoji: r.Emoji, Sender: who}
		}
	}
	return nil
}
