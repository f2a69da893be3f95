// Package discord receives and sends as a Discord bot, over the gateway.
package discord

import (
	"cmp"
	"context"
	"io"
	"log/slog"

	"gatebot/channels"
	"gatebot/internal/platform/discordapi"
)

// Config sets up a Channel.
type Config struct {
	// Token is the bot's token, from the developer portal.
	Token string
	// APIURL is the REST root with no version. Empty means "https://discord.com/api".
	APIURL string
	// Log gets warnings, never a token or chat text. Nil means slog.Default.
	Log *slog.Logger
}

// A Channel is one Discord bot.
type Channel discordapi.Handle

var (
	_ channels.Channel      = (*Channel)(nil)
	_ channels.Monitor      = (*Channel)(nil)
	_ channels.Reactor      = (*Channel)(nil)
	_ channels.ThreadReader = (*Channel)(nil)
)

// New checks the config. It makes no request.
func New(cfg Config) (*Channel, error) {
	client, err := discordapi.New(cfg.Token, cfg.APIURL, cmp.Or(cfg.Log, slog.Default()))
	if err != nil {
		return nil, err
	}
	return new(Channel(discordapi.NewHandle(client))), nil
}

func (c *Channel) client() *discordapi.Client { return discordapi.Handle(*c).Client() }

// Identify checks the token and says whose it is.
func (c *Channel) Identify(ctx context.Context) (channels.Identity, error) {
	return c.client().Identify(ctx)
}

// Receive hands messages, edits, deletes, reactions and votes to accept. Each
// new gateway session begins with the messages sent since cursor.
func (c *Channel) Receive(ctx context.Context, cursor string, accept func(context.Context, channels.Batch) error) error {
	return c.client().Receive(ctx, cursor, accept)
}

// BackfillOnly limits the fetching of missed messages to the servers' channels
// and threads that allowed accepts. It comes before Receive.
func (c *Channel) BackfillOnly(allowed func(channels.Chat) bool) { c.client().BackfillOnly(allowed) }

// Problem says why Receive gets no events, or is nil. One lost socket is no problem.
func (c *Channel) Problem() error { return c.client().Problem() }

// Split cuts Markdown into pieces that each fit one message.
func (c *Channel) Split(markdown string) []string { return c.client().Split(markdown) }

// Send posts one message and returns its id.
func (c *Channel) Send(ctx context.Context, p channels.Post) (string, error) {
	return c.client().Send(ctx, p)
}

// Typing shows the typing sign for ten seconds.
func (c *Channel) Typing(ctx context.Context, chat channels.Chat) error {
	return c.client().Typing(ctx, chat)
}

// React puts an emoji on a message.
func (c *Channel) React(ctx context.Context, chat channels.Chat, messageID, emoji string) error {
	return c.client().React(ctx, chat, messageID, emoji)
}

// ThreadStart fetches the message that chat's thread was started from, or nil if there is none.
func (c *Channel) ThreadStart(ctx context.Context, chat channels.Chat) (*channels.Quote, error) {
	return c.client().ThreadStart(ctx, chat)
}

// Open downloads an attachment.
func (c *Channel) Open(ctx context.Context, m channels.Media) (io.ReadCloser, error) {
	return c.client().Open(ctx, m)
}
