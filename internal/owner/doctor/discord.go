package doctor

import (
	"context"
	"net/http"
	"slices"
	"strings"
)

const (
	portal = "the Bot page of https://discord.com/developers/applications"
	// messageContent is the application's flags for that intent: verified, and unverified.
	messageContent = 1<<18 | 1<<19
	// permissions are to view channels, read their history, and send there and in threads.
	permissions = "274877975552"
)

func (d *doctor) discord(ctx context.Context, r *report) {
	account := d.cfg.Discord
	headers := map[string]string{"Authorization": "Bot " + account.Token, "User-Agent": "DiscordBot (gatebot, 1)"}
	get := func(path string, answer any) (int, error) {
		return call(ctx, http.MethodGet, strings.TrimSuffix(account.APIURL, "/v10")+"/v10"+path, headers, answer)
	}
	var me struct{ Username string }
	status, err := get("/users/@me", &me)
	if !r.signedIn(account.APIURL, status, err, me.Username != "",
		"reset it on "+portal+", and put the new one in DISCORD_BOT_TOKEN or discord.token") {
		return
	}
	r.ok("the token is @%s's", me.Username)

	var application struct {
		ID    string
		Flags int64
	}
	switch status, _ := get("/applications/@me", &application); {
	case status != http.StatusOK:
		r.warn("Discord did not say whether the Message Content intent is on", "look on "+portal)
		return
	case application.Flags&messageContent == 0:
		r.fail("the Message Content intent is off, so the bot cannot read the chat", "switch it on under Privileged Gateway Intents on "+portal)
	default:
		r.ok("the Message Content intent is on")
	}

	type guild struct{ ID string }
	var guilds []guild
	invite := "https://discord.com/oauth2/authorize?scope=bot&permissions=" + permissions + "&client_id=" + application.ID
	if status, _ := get("/users/@me/guilds", &guilds); status == http.StatusOK && len(guilds) == 0 {
		r.warn("the bot is in no server", "invite it at "+invite)
	}
	for _, id := range d.cfg.Allowed("discord") {
		if slices.Contains(guilds, guild{id}) {
			continue
		}
		if status, _ := get("/channels/"+id, nil); status == http.StatusNotFound || status == http.StatusForbidden {
			r.warn("the bot cannot see the allowed server or channel "+id, "check the id and its View Channel permission, or invite it at "+invite)
		}
	}
}
