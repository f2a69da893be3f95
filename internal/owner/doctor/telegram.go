package doctor

import (
	"context"
	"net/http"

	"gatebot/internal/httpx"
)

func (d *doctor) telegram(ctx context.Context, r *report) {
	account := d.cfg.Telegram
	get := func(method string, result any) (int, error) {
		return call(ctx, http.MethodGet, account.APIURL+"/bot"+account.Token+"/"+method, nil, &struct{ Result any }{result})
	}
	var me struct {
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
}
