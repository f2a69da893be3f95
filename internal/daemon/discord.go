package daemon

import (
	"context"
	"net/http"

	"gatebot/channels"
	"gatebot/internal/platform/discordapi"
	"gatebot/internal/proxy"
	discordproxy "gatebot/internal/proxy/discord"
)

// openDiscord returns nil if the config has no Discord bot.
func (d *Daemon) openDiscord() (*platform, error) {
	account := d.config.Discord
	if account.Token == "" {
		return nil, nil
	}
	client, err := discordapi.New(account.Token, account.APIURL, d.log)
	if err != nil {
		return nil, err
	}
	channel := &discordChannel{Client: client}
	newProxy := func(_ context.Context, me channels.Identity, feed proxy.Feed, mark proxy.Mark) (http.Handler, error) {
		channel.proxy = discordproxy.New(discordproxy.Config{
			Client: client, Me: me, Feed: feed, Mark: mark, Log: d.log,
			Allowed: func(chat channels.Chat) bool { return d.pipeline.Settings().Config.Policy(chat).Allowed },
		})
		return channel.proxy, nil
	}
	return &platform{name: "discord", channel: channel, newProxy: newProxy}, nil
}

// A discordChannel closes the assistant's gateway with its own. The HTTP server
// does not wait for sockets, and their last confirmations must reach the store.
type discordChannel struct {
	*discordapi.Client
	proxy *discordproxy.Proxy
}

func (c *discordChannel) Receive(ctx context.Context, cursor string, accept func(context.Context, channels.Batch) error) error {
	if c.proxy != nil {
		defer c.proxy.Close()
	}
	return c.Client.Receive(ctx, cursor, accept)
}
