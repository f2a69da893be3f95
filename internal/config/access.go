package config

import (
	"regexp"
	"slices"
	"strings"
)

// What the platforms' tokens look like. The lengths have changed before, so
// only the shape is checked.
var (
	telegramToken = regexp.MustCompile(`^\d+:[\w-]+$`)
	discordToken  = regexp.MustCompile(`^[\w.=+/-]+$`)
)

func (c *Config) readPlatforms(root *table) {
	telegram, discord := root.table("telegram"), root.table("discord")
	c.Telegram = readPlatform(telegram, "https://api.telegram.org")
	c.Discord = readPlatform(discord, "https://discord.com/api")
	c.Discord.Token = strings.TrimPrefix(c.Discord.Token, "Bot ")

	if token := c.Telegram.Token; token != "" && !telegramToken.MatchString(token) {
		telegram.failRun("token", "is not a Telegram bot token; copy all of it from @BotFather: digits, a colon, then letters")
	}
	if token := c.Discord.Token; token != "" && !discordToken.MatchString(token) {
		discord.failRun("token", "is not a Discord bot token; copy it from the Bot page of the Developer Portal")
	}
	api := root.table("api")
	c.APIKey = api.secret("key")
	if telegram.text("token", "") != "" || discord.text("token", "") != "" || api.text("key", "") != "" {
		return
	}
	if c.Path == "" {
		telegram.failRun("token", "and DISCORD_BOT_TOKEN are not set, and there is no config.toml; set one of them to your bot's token")
	} else {
		telegram.failRun("token", `and discord.token are both missing; add token = "${TELEGRAM_BOT_TOKEN}" under [telegram], or the like under [discord]`)
	}
}

func readPlatform(t *table, apiURL string) Platform {
	return Platform{Token: t.secret("token"), APIURL: strings.TrimRight(t.url("api_url", apiURL), "/")}
}

// readAccess reads who is served and who is in charge.
func (c *Config) readAccess(root *table) {
	c.allow = map[scope]bool{}
	// An HTTP agent's key often carries the owner's rights. A proxied assistant
	// has an allow-list of its own.
	c.allowAll = !root.has("allow") && len(c.Agents) == len(c.Proxied())
	for _, entry := range root.list("allow", `"telegram:-1001234567890", "discord:123456789012345678"`) {
		if strings.TrimSpace(entry) == "*" {
			c.allowAll = true
		} else if s, ok := parseScope(entry); ok {
			c.allow[s] = true
		} else {
			root.fail("allow", `has %s; %s, or "*" for all`, quote(entry), scopeHelp)
		}
	}
	c.deny = map[scope]bool{}
	for _, entry := range root.list("deny", `"discord:123456789012345678"`) {
		s, ok := parseScope(entry)
		if !ok {
			root.fail("deny", "has %s; %s", quote(entry), scopeHelp)
		}
		c.deny[s] = true
	}
	for _, entry := range root.list("owners", `"telegram:123456789"`) {
		s, ok := parseScope(entry)
		if !ok || s.platform == API || s.topic != "" || strings.HasPrefix(s.id, "-") {
			root.fail("owners", `has %s; write a person's numeric id, like "telegram:123456789" or "discord:123456789012345678"`, quote(entry))
		}
		c.Owners = append(c.Owners, Owner{s.platform, s.id})
	}
}

// AllowsNone reports whether no chat of Telegram or Discord is served.
func (c *Config) AllowsNone() bool { return !c.allowAll && len(c.allow) == 0 }

// Allowed returns the ids that allow lists for a platform, without their topics, sorted.
func (c *Config) Allowed(platform string) []string {
	var ids []string
	for s := range c.allow {
		if s.platform == platform {
			ids = append(ids, s.id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// API is the platform of the verdict API's chats, which their caller names.
const API = "api"

// A scope is what an entry of allow or deny, or a [chats] section, names: a
// guild, a category, a chat, a channel, a thread, or a topic in a chat.
type scope struct {
	platform, id, topic string
}

const scopeHelp = `write a numeric id, like "telegram:-1001234567890", "telegram:-1001234567890/7" for a topic, or "discord:<server, category, channel or thread id>", or else "api:<chat>"`

var scopePattern = regexp.MustCompile(`^(telegram|discord):(-?\d+)(?:/(\d+))?$`)

func parseScope(s string) (scope, bool) {
	if platform, name, _ := strings.Cut(s, ":"); strings.EqualFold(strings.TrimSpace(platform), API) {
		name = strings.TrimSpace(name)
		return scope{API, name, ""}, name != ""
	}
	m := scopePattern.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(s), "")))
	if m == nil {
		return scope{}, false
	}
	return scope{m[1], m[2], m[3]}, true
}
