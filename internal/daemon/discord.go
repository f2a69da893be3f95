package daemon

import (
	"context"

	"gatebot/channels"
	"gatebot/channels/discord"
	"gatebot/internal/platform/discordapi"
	discordproxy "gatebot/internal/proxy/discord"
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
	// These read d.pipeline when called, as it is made after the channels.
	allowed := func(chat channels.Chat) bool { return d.pipeline.Policy(chat).Allowed }
	assistantFor := func(chat channels.Chat, messageID string) string { return d.pipeline.AssistantFor(chat, messageID) }
	channel.BackfillOnly(allowed)
	interactions := discordproxy.NewInteractions(allowed, assistantFor)
	newProxy := func(_ context.Context, me channels.Identity, agent string) (assistantProxy, error) {
		settings := d.config.Agents[agent]
		return discordproxy.New(discordproxy.Config{
			Client: discordapi.Handle(*channel).Client(), Me: me, Feed: d.pipeline.Feed("discord", agent), Mark: markOf(settings),
			Name: agent, Interactions: interactions, DiscordLinks: settings.AttachmentLinks == "discord", Log: d.log.With("agent", agent),
		}), nil
	}
	return &platform{name: "discord", channel: channel, newProxy: newProxy}, nil
}
