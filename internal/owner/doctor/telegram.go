package doctor

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"gatebot/channels"
	"gatebot/internal/httpx"
	"gatebot/internal/store"
)

func (d *doctor) telegram(ctx context.Context, r *report) {
	account := d.cfg.Telegram
	get := func(method string, result any) (int, error) {
		return call(ctx, http.MethodGet, account.APIURL+"/bot"+account.Token+"/"+method, nil, &struct{ Result any }{result})
	}
	var me struct {
		ID         int64
		Username   string
		JoinsGroup bool `json:"can_join_groups"`
		ReadsAll   bool `json:"can_read_all_group_messages"`
	}
	status, err := get("getMe", &me)
	if !r.signedIn(account.APIURL, status, err, me.Username != "",
		"get the current one from @BotFather (/mybots, API Token), and put it in TELEGRAM_BOT_TOKEN or telegram.token") {
		return
	}
	r.ok("the token is @%s's", me.Username)
	if !me.JoinsGroup {
		r.warn("the bot cannot be added to groups", "send /setjoingroups to @BotFather and choose Enable")
	}
	if me.ReadsAll {
		r.ok("privacy mode is off")
	} else {
		r.warn("privacy mode is on, so the bot sees only commands and replies in groups where it is not an admin",
			"send /setprivacy to @BotFather, choose Disable, and add the bot to each group again")
	}

	var webhook struct{ URL string }
	if status, _ := get("getWebhookInfo", &webhook); status != http.StatusOK {
		r.warn("Telegram did not say whether a webhook is set", "try again in a while")
	} else if webhook.URL != "" {
		r.fail("updates go to a webhook at "+httpx.Origin(webhook.URL)+", so gatebot gets none",
			"stop the program that set it, then call the Bot API's deleteWebhook")
	}

	for _, id := range d.cfg.Allowed("telegram") {
		if status, _ := get("getChat?chat_id="+id, nil); status == http.StatusBadRequest || status == http.StatusForbidden {
			r.warn("the bot is not in the allowed chat "+id,
				"add it there, or check the id: a group's starts with -, and changes when it becomes a supergroup")
		}
	}
	for _, id := range d.hushableGroups(ctx) {
		var member struct{ Status string }
		_, _ = get(fmt.Sprintf("getChatMember?chat_id=%s&user_id=%d", id, me.ID), &member) // with no answer there is nothing to say
		if member.Status == "member" || member.Status == "restricted" {
			r.warn("the bot is no admin of "+id+", so Telegram sends it no reactions, and a 👎 does not hush it there",
				"make it an admin of that group; it needs none of the rights")
		}
	}
}

// maxGroups bounds the groups that are asked about, as each costs a call.
const maxGroups = 20

// hushableGroups returns the Telegram groups that allow lists or that were
// lately written in, but for those where hushing is off.
func (d *doctor) hushableGroups(ctx context.Context) []string {
	ids := d.cfg.Allowed("telegram")
	if db, err := store.OpenReadOnly(ctx, d.cfg.DataDir); err == nil {
		defer db.Close()
		records, _ := db.Conversations(ctx, maxGroups) // the data folder has a check of its own
		for _, r := range records {
			if id := r.Event.Chat.ID; r.Platform == "telegram" && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		policy := d.cfg.Policy(channels.Chat{Platform: "telegram", ID: id})
		return !strings.HasPrefix(id, "-") || policy.Hush == 0
	})
	return ids[:min(len(ids), maxGroups)]
}
