package telegram

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"gatebot/channels"
)

// React puts an emoji on a message. It must be on Telegram's list, and one that the chat allows.
func (c *Channel) React(ctx context.Context, chat channels.Chat, messageID, emoji string) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	params := &bot.SetMessageReactionParams{ChatID: chat.ID, Reaction: []models.ReactionType{{
		Type: models.ReactionTypeTypeEmoji, ReactionTypeEmoji: &models.ReactionTypeEmoji{Emoji: emoji},
	}}}
	params.MessageID, _ = strconv.Atoi(messageID)
	if _, err := retry(ctx, c.bot.SetMessageReaction, params); err != nil {
		return fmt.Errorf("react on Telegram: %w", c.api.Scrub(err))
	}
	return nil
}
