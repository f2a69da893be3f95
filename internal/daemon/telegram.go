package daemon

import (
	"context"

	"gatebot/channels"
	"gatebot/channels/telegram"
	"gatebot/internal/proxy"
	telegramproxy "gatebot/internal/proxy/telegram"
)

// openTelegram returns nil if the config has no Telegram bot.
func (d *Daemon) openTelegram() (*platform, error) {
	account := d.config.Telegram
	if account.Token == "" {
		return nil, nil
	}
	channel, err := telegram.New(telegram.Config{Token: account.Token, APIURL: account.APIURL, Log: d.log})
	if err != nil {
		return nil, err
	}
	subscriptions := telegramproxy.NewSubscriptions(channel.Subscribe)
	newProxy := func(ctx context.Context, me channels.Identity, agent string) (assistantProxy, error) {
		return telegramproxy.New(telegramproxy.Config{
			Token: account.Token, APIURL: account.APIURL, Me: me, Mark: markOf(d.config.Agents[agent]),
			Feed: endingFeed{d.pipeline.Feed("telegram", agent), ctx}, Subscribe: subscriptions.Add(), Log: d.log.With("agent", agent),
		})
	}
	return &platform{name: "telegram", channel: channel, newProxy: newProxy}, nil
}

// An endingFeed answers a long poll as soon as the daemon begins to stop, which
// the poll would otherwise hold up.
type endingFeed struct {
	proxy.Feed
	daemon context.Context
}

func (f endingFeed) Next(ctx context.Context, after int64, limit int) []proxy.Item {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(f.daemon, cancel)()
	return f.Feed.Next(ctx, after, limit)
}
