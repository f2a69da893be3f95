package discordapi

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/bwmarrin/discordgo"

	"gatebot/channels"
)

// ThreadStart fetches the message that chat's thread was started from, or nil if there is none.
func (c *Client) ThreadStart(ctx context.Context, chat channels.Chat) (*channels.Quote, error) {
	if chat.Topic == "" {
		return nil, nil
	}
	// A thread has the id of its first message, which a forum keeps in the thread itself.
	channel := chat.ID
	if parent, _ := c.directory.place(chat.ID); parent.forum() {
		channel = chat.Topic
	}
	var start message
	err := c.call(ctx, request{method: http.MethodGet, path: messagePath(channel, chat.Topic), patience: 2 * time.Second}, &start)
	switch {
	case errorCode(err) == discordgo.ErrCodeUnknownMessage, err == nil && !start.spoken():
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("discord: read the start of a thread: %w", err)
	}
	return c.directory.message(&start).Quote(), nil
}
