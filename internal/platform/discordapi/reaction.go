package discordapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"gatebot/channels"
)

// React puts an emoji on a message.
func (c *Client) React(ctx context.Context, chat channels.Chat, messageID, emoji string) error {
	path := messagePath(cmp.Or(chat.Topic, chat.ID), messageID) + "/reactions/" + url.PathEscape(emoji) + "/@me"
	if err := c.call(ctx, request{method: http.MethodPut, path: path, patience: 10 * time.Second}, nil); err != nil {
		return fmt.Errorf("discord: react: %w", err)
	}
	return nil
}

// reaction returns nil for one of the bot's own.
func (d *directory) reaction(m *message) *channels.Reaction {
	who := user{ID: m.UserID} // all that a private chat tells
	if m.Member.User != nil {
		who = *m.Member.User
	}
	r := &channels.Reaction{MessageID: m.About, Emoji: m.Emoji.Name, Sender: d.sender(&message{Author: who, Member: m.Member})}
	if m.Emoji.ID != "" {
		r.Emoji = ":" + r.Emoji + ":" // a server's own, as it reads in a text
	}
	if r.Sender.Role == channels.Assistant {
		return nil
	}
	return r
}
