// Package discord is a bot account on Discord, as a [channels.Channel].
package discord

import (
	"log/slog"

	"gatebot/channels"
	"gatebot/internal/discordapi"
)

// Config says which bot to be.
type Config struct {
	// Token is the bot's token, from the developer portal.
	Token string
	// APIURL is the REST root with no version. Empty means "https://discord.com/api".
	APIURL string
	// Log gets warnings, never a token or chat text. Nil discards them.
	Log *slog.Logger
}

// New returns the channel. It checks c but makes no request.
func New(c Config) (channels.Channel, error) {
	client, err := discordapi.New(c.Token, c.APIURL, c.Log)
	if err != nil {
		return nil, err
	}
	return client, nil
}
