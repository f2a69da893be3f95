package discord

import (
	"strings"

	"github.com/bwmarrin/discordgo"

	"gatebot/internal/platform/discordapi"
)

// needs says which intent an event needs, in a server and in a private chat.
// The first prefix that fits counts. Events with none go to every session.
var needs = []struct {
	prefix         string
	guild, private discordapi.Intents
}{
	{"MESSAGE_REACTION_", discordgo.IntentGuildMessageReactions, discordgo.IntentDirectMessageReactions},
	{"MESSAGE_POLL_", discordapi.IntentGuildPolls, discordapi.IntentDirectPolls},
	{"MESSAGE_", discordgo.IntentGuildMessages, discordgo.IntentDirectMessages},
	{"TYPING_START", discordgo.IntentGuildMessageTyping, discordgo.IntentDirectMessageTyping},
	{"CHANNEL_PINS_", discordgo.IntentGuilds, discordgo.IntentDirectMessages},
	{prefix: "PRESENCE_", guild: discordgo.IntentGuildPresences},
	{prefix: "GUILD_MEMBER_", guild: discordgo.IntentGuildMembers},
	{prefix: "GUILD_BAN_", guild: discordgo.IntentGuildModeration},
	{prefix: "GUILD_AUDIT_LOG_", guild: discordgo.IntentGuildModeration},
	{prefix: "GUILD_EMOJIS_", guild: discordgo.IntentGuildEmojis},
	{prefix: "GUILD_STICKERS_", guild: discordgo.IntentGuildEmojis},
	{prefix: "GUILD_SOUNDBOARD_", guild: discordgo.IntentGuildEmojis},
	{prefix: "GUILD_INTEGRATIONS_", guild: discordgo.IntentGuildIntegrations},
	{prefix: "INTEGRATION_", guild: discordgo.IntentGuildIntegrations},
	{prefix: "WEBHOOKS_", guild: discordgo.IntentGuildWebhooks},
	{prefix: "INVITE_", guild: discordgo.IntentGuildInvites},
	{prefix: "VOICE_STATE_", guild: discordgo.IntentGuildVoiceStates},
	{prefix: "VOICE_CHANNEL_EFFECT_", guild: discordgo.IntentGuildVoiceStates},
	{prefix: "GUILD_SCHEDULED_EVENT_", guild: discordgo.IntentGuildScheduledEvents},
	{prefix: "AUTO_MODERATION_RULE_", guild: discordgo.IntentAutoModerationConfiguration},
	{prefix: "AUTO_MODERATION_ACTION_", guild: discordgo.IntentAutoModerationExecution},
	{prefix: "GUILD_CREATE", guild: discordgo.IntentGuilds},
	{prefix: "GUILD_UPDATE", guild: discordgo.IntentGuilds},
	{prefix: "GUILD_DELETE", guild: discordgo.IntentGuilds},
	{prefix: "GUILD_ROLE_", guild: discordgo.IntentGuilds},
	{prefix: "CHANNEL_", guild: discordgo.IntentGuilds},
	{prefix: "THREAD_", guild: discordgo.IntentGuilds},
	{prefix: "STAGE_INSTANCE_", guild: discordgo.IntentGuilds},
}

// covers reports whether Discord would send this event to such a session.
func covers(intents discordapi.Intents, kind string, private bool) bool {
	for _, n := range needs {
		switch {
		case !strings.HasPrefix(kind, n.prefix):
		case private && n.private != 0:
			return intents&n.private != 0
		default:
			return intents&n.guild != 0
		}
	}
	return true
}
