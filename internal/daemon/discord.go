package daemon

import (
	"context"
	"net/http"

	"gatebot/channels"
	"gatebot/channels/discord"
	"gatebot/internal/proxy"
)

// openDiscord returns nil if the config has no Discord bot.
func (d *Daemon) openDiscord() (*platform, error) {
	account := d.config.Discord
	if account.Token == "" {
		return nil, nil
	}
	channel, err := discord.New(discord.Config{Token: account.Token, APIURL: account.APIURL, Log: d.log})
	if err != nil {
		return nil, err
	}
	newProxy := func(context.Context, channels.Identity, proxy.Feed, proxy.Mark) (http.Handler, error) {
		return http.NotFoundHandler(), nil
	}
	return &platform{name: "discord", channel: channel, newProxy: newProxy}, nil
}
