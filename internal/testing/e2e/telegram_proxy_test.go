package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/faketelegram"
)

// behindTelegramProxy starts a proxy whose assistant is the test itself.
func behindTelegramProxy(t *testing.T, config ...string) (*world, *faketelegram.Server, botAPI) {
	t.Parallel()
	platform := rig.NewTelegram(t)
	w := &world{T: t, Platform: platform, proxied: true}
	w.gatebot = rig.New(t, w.config(append(config, w.stubModel())...))
	w.gatebot.Args = []string{"--log-level", "debug"}
	w.gatebot.Start()
	return w, platform.Server, botAPI{t, w.gatebot.URL + "/proxy/main/telegram"}
}

func TestTelegramProxyKeepsUnknownUpdatesThroughACrash(t *testing.T) {
	w, tg, assistant := behindTelegramProxy(t)
	const payload = `{"z":[1,2.50,12345678901234567890],"a":"b"}`
	assistant.call("getUpdates", `{"allowed_updates":["kind_of_2030"]}`)
	tg.WaitAllowed("kind_of_2030")
	id := tg.Push("kind_of_2030", json.RawMessage(payload))
	tg.WaitConfirmed()
	w.gatebot.Kill()
	w.gatebot.Start()
	_, body := assistant.call("getUpdates", `{"timeout":50}`)
	wantEqual(t, "getUpdates", body, fmt.Sprintf(`{"ok":true,"result":[{"update_id":%d,"kind_of_2030":%s}]}`, id, payload))
}

func TestTelegramProxyGuardsTheBot(t *testing.T) {
	w, tg, assistant := behindTelegramProxy(t)
	for _, path := range []string{"/bot4242:wrong/getMe", "/bot4242:wrong/getUpdates", "/file/bot4242:wrong/files/1"} {
		status, _ := w.gatebot.Get("/proxy/main/telegram" + path)
		wantEqual(t, path, status, http.StatusUnauthorized)
	}
	if status, body := assistant.call("setWebhook", `{"url":"https://example.com"}`); status != http.StatusBadRequest || !strings.Contains(body, "polling") {
		t.Errorf("setWebhook gave %d %s", status, body)
	}
	for _, method := range []string{"logOut", "close", "deleteWebhook"} {
		status, _ := assistant.call(method, `{}`)
		wantEqual(t, method, status, http.StatusOK)
	}
	for _, call := range tg.Calls("") {
		if !slices.Contains([]string{"getMe", "getWebhookInfo", "getUpdates"}, call.Method) {
			t.Errorf("%s went to Telegram", call.Method)
		}
	}
}

func TestTelegramProxyPassesErrorsAsTheyAre(t *testing.T) {
	_, tg, assistant := behindTelegramProxy(t)
	for _, fault := range []faketelegram.Fault{faketelegram.Flood, faketelegram.BadGateway, faketelegram.Cut, {Status: http.StatusForbidden}} {
		tg.Fail("sendMessage", 2, fault)
		const params = `{"chat_id":-1001,"text":"hi"}`
		wantEqual(t, "the error", fmt.Sprint(assistant.call("sendMessage", params)), fmt.Sprint(botAPI{t, tg.URL}.call("sendMessage", params)))
	}
}

func TestTelegramProxyMarksMediaWithoutACaption(t *testing.T) {
	w, _, assistant := behindTelegramProxy(t, "[gate]\nforward_media = [\"photo\"]")
	w.Post(rig.Message{From: lera, Photo: []byte("photo")})
	wantEqual(t, "caption", assistant.poll(0)[0].Message.Caption, rig.Tag)
}

func TestTelegramProxyWarnsOfAnAssistantThatAnswersAll(t *testing.T) {
	w, _, assistant := behindTelegramProxy(t)
	for range 2 {
		id := w.say(lera, "good morning")
		w.wantVerdict(id, "drop")
		assistant.call("sendMessage", fmt.Sprintf(`{"chat_id":-1001,"text":"Morning!","reply_parameters":{"message_id":%s}}`, id))
	}
	w.wantVerdict(w.say(boris, "hi"), "drop")
	w.wantLoggedOnce("not in mention-only mode")
}

func TestTelegramProxyQueueShedsChatterFirst(t *testing.T) {
	const limit = 10_000
	w, tg, assistant := behindTelegramProxy(t)
	w.wantVerdict(w.say(lera, "a task"), "forward")
	var last int64
	for i := range limit + 50 {
		last = tg.Push("poll", map[string]int{"id": i})
	}
	tg.WaitConfirmed()
	rig.Until(t, "every update to be queued", func() bool {
		_, metrics := w.gatebot.Get("/metrics")
		return strings.Contains(metrics, `gatebot_queue_depth{queue="bridge"} 0`)
	})
	w.wantLoggedOnce("queue is full")
	_, info := assistant.call("getWebhookInfo", `{}`)
	wantEqual(t, "a full queue", strings.Contains(info, fmt.Sprint(`"pending_update_count":`, limit)), true)

	first := assistant.poll(0)
	wantEqual(t, "the oldest update", first[0].Message.Text, "a task")
	wantEqual(t, "the one after it", first[1].ID, last-limit+2)
}
