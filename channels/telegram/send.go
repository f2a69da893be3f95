package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"gatebot/channels"
	"gatebot/internal/httpx"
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

// Open downloads an attachment. Telegram's own server refuses those over 20 MB.
func (c *Channel) Open(ctx context.Context, m channels.Media) (io.ReadCloser, error) {
	var body io.ReadCloser
	file, err := retry(ctx, c.bot.GetFile, &bot.GetFileParams{FileID: m.Ref})
	if err == nil {
		body, err = retry(ctx, c.download, c.bot.FileDownloadLink(file))
	}
	if err != nil {
		return nil, fmt.Errorf("download from Telegram: %w", c.api.Scrub(err))
	}
	return body, nil
}

func (c *Channel) download(ctx context.Context, link string) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, err
	}
	resp, err := c.http.plain.Do(req)
	if err != nil {
		return nil, outage(err)
	}
	if resp.StatusCode == http.StatusOK {
		return resp.Body, nil
	}
	resp.Body.Close()
	if resp.StatusCode >= http.StatusInternalServerError {
		return nil, outage(errors.New(httpx.Status(resp.StatusCode)))
	}
	return nil, errors.New(httpx.Status(resp.StatusCode))
}
