package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"gatebot/channels"
	"gatebot/internal/platform/markdown"
)

const maxText = 4096 // UTF-16 units

// Split cuts Markdown into pieces that each fit one message.
func (c *Channel) Split(text string) []string {
	return markdown.Split(text, maxText)
}

// Send posts one message. If Telegram refuses its formatting, it goes as plain
// text; if its group has become a supergroup, it goes there.
func (c *Channel) Send(ctx context.Context, p channels.Post) (string, error) {
	p.Text = strings.ToValidUTF8(p.Text, "\uFFFD")
	sent, err := retry(ctx, c.bot.SendMessage, c.compose(p))
	if move, ok := errors.AsType[*bot.MigrateError](err); ok {
		c.moved.Store(p.Chat.ID, strconv.Itoa(move.MigrateToChatID))
		sent, err = retry(ctx, c.bot.SendMessage, c.compose(p))
	}
	if errors.Is(err, bot.ErrorBadRequest) && !p.Plain {
		p.Plain = true
		sent, err = retry(ctx, c.bot.SendMessage, c.compose(p))
	}
	if err != nil {
		return "", fmt.Errorf("send to Telegram: %w", c.api.Scrub(err))
	}
	return strconv.Itoa(sent.ID), nil
}

func (c *Channel) compose(p channels.Post) *bot.SendMessageParams {
	params := &bot.SendMessageParams{Text: p.Text}
	if !p.Plain {
		params.Text, params.Entities = render(p.Text)
	}
	params.Entities = defuse(params.Text, params.Entities)

	id := cmp.Or(p.Chat.ID, p.UserID)
	params.ChatID = c.current(id)
	params.MessageThreadID, _ = strconv.Atoi(p.Chat.Topic)
	// A group's message ids mean nothing in the supergroup that it became.
	if target, _ := strconv.Atoi(p.ReplyTo); target != 0 && params.ChatID == id {
		params.ReplyParameters = &models.ReplyParameters{MessageID: target, AllowSendingWithoutReply: true}
	}
	return params
}

// current returns the id that a chat has now.
func (c *Channel) current(id string) string {
	if to, ok := c.moved.Load(id); ok {
		return to.(string)
	}
	return id
}

// Typing shows the typing sign for five seconds.
func (c *Channel) Typing(ctx context.Context, chat channels.Chat) error {
	params := &bot.SendChatActionParams{ChatID: c.current(chat.ID), Action: models.ChatActionTyping}
	params.MessageThreadID, _ = strconv.Atoi(chat.Topic)
	_, err := c.bot.SendChatAction(ctx, params)
	return c.api.Scrub(err)
}
