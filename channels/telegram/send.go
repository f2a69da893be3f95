package telegram

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"gatebot/channels"
	"gatebot/internal/httpx"
	"gatebot/internal/platform/botapi"
	"gatebot/internal/platform/markdown"
)

const maxText = 4096 // UTF-16 units

// Split cuts Markdown into pieces that each fit one message.
func (c *Channel) Split(text string) []string {
	return markdown.Pieces(text, maxText, size)
}

// Send posts one message. If Telegram refuses its formatting, it goes without;
// if it refuses a picture as a photo, that goes as a file; and if its group has
// become a supergroup, it goes there.
func (c *Channel) Send(ctx context.Context, p channels.Post) (string, error) {
	p.Text = strings.ToValidUTF8(p.Text, "\uFFFD")
	id, err := retry(ctx, c.send, p)
	if move, ok := errors.AsType[*bot.MigrateError](err); ok {
		c.moved.Store(p.Chat.ID, strconv.Itoa(move.MigrateToChatID))
		id, err = retry(ctx, c.send, p)
	}
	switch {
	case !errors.Is(err, bot.ErrorBadRequest):
	case p.Picture != nil:
		id, err = retry(ctx, c.sendFile, p)
	case !p.Plain:
		p.Plain = true
		id, err = retry(ctx, c.send, p)
	}
	if err != nil {
		return "", fmt.Errorf("send to Telegram: %w", c.api.Scrub(err))
	}
	return strconv.Itoa(id), nil
}

func (c *Channel) send(ctx context.Context, p channels.Post) (id int, err error) {
	m := c.compose(p)
	if p.Picture == nil {
		sent, err := call[sentMessage](ctx, c, "sendMessage", m)
		return sent.ID, err
	}
	return idOf(c.bot.SendPhoto(ctx, &bot.SendPhotoParams{
		ChatID: m.ChatID, MessageThreadID: m.MessageThreadID, DirectMessagesTopicID: m.DirectMessagesTopicID,
		EphemeralMessageParameters: m.EphemeralMessageParameters, ReplyParameters: m.ReplyParameters,
		Photo: upload(p.Picture), Caption: m.Text, CaptionEntities: m.Entities,
	}))
}

func (c *Channel) sendFile(ctx context.Context, p channels.Post) (id int, err error) {
	m := c.compose(p)
	return idOf(c.bot.SendDocument(ctx, &bot.SendDocumentParams{
		ChatID: m.ChatID, MessageThreadID: m.MessageThreadID, DirectMessagesTopicID: m.DirectMessagesTopicID,
		EphemeralMessageParameters: m.EphemeralMessageParameters, ReplyParameters: m.ReplyParameters,
		Document: upload(p.Picture), Caption: m.Text, CaptionEntities: m.Entities,
	}))
}

// A sentMessage is all that is read of the message that Telegram returns.
type sentMessage struct {
	ID int `json:"message_id"`
}

func idOf(sent *models.Message, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	return sent.ID, nil
}

func upload(p *channels.Picture) models.InputFile {
	return &models.InputFileUpload{Filename: httpx.FileName(p.MIME), Data: bytes.NewReader(p.Data)}
}

func (c *Channel) compose(p channels.Post) *bot.SendMessageParams {
	params := &bot.SendMessageParams{Text: p.Text}
	if !p.Plain {
		params.Text, params.Entities = render(p.Text)
	}
	params.Entities = defuse(params.Text, params.Entities)

	id := cmp.Or(p.Chat.ID, p.UserID)
	params.ChatID = c.current(id)
	if topic, _ := strconv.Atoi(p.Chat.Topic); p.Chat.DirectMessages {
		params.DirectMessagesTopicID = topic
	} else {
		params.MessageThreadID = topic
	}
	// A group's message ids mean nothing in the supergroup that it became.
	if target, _ := strconv.Atoi(p.ReplyTo); target != 0 && params.ChatID == id {
		params.ReplyParameters = &models.ReplyParameters{MessageID: target, AllowSendingWithoutReply: true}
	}
	if p.Ephemeral {
		receiver, _ := strconv.ParseInt(p.UserID, 10, 64)
		params.EphemeralMessageParameters = &models.EphemeralMessageParameters{ReceiverUserID: receiver}
		if target := botapi.EphemeralID(p.ReplyTo); target != 0 {
			params.ReplyParameters = &models.ReplyParameters{EphemeralMessageID: target}
		}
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
	if chat.DirectMessages {
		return nil // Telegram has no sign there
	}
	params := &bot.SendChatActionParams{ChatID: c.current(chat.ID), Action: models.ChatActionTyping}
	params.MessageThreadID, _ = strconv.Atoi(chat.Topic)
	_, err := c.bot.SendChatAction(ctx, params)
	return c.api.Scrub(err)
}
