package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/faketelegram"
)

// onTelegram returns a bridged world that logs all it can, since the rig
// searches the log for the token.
func onTelegram(t *testing.T) (*world, *faketelegram.Server) {
	t.Parallel()
	platform := rig.NewTelegram(t)
	w := &world{T: t, Platform: platform}
	w.prepare()
	w.gatebot.Args = []string{"--log-level", "debug"}
	return w, platform.Server
}

func (w *world) wantLoggedOnce(words string) {
	w.Helper()
	w.gatebot.WaitLog(words)
	wantEqual(w, "log lines that say "+words, strings.Count(w.gatebot.Log(), words), 1)
}

func (w *world) waitHealth(status int, words string) {
	w.Helper()
	rig.Until(w.T, fmt.Sprint("/healthz to give ", status, " ", words), func() bool {
		got, body := w.gatebot.Get("/healthz")
		return got == status && strings.Contains(body, words)
	})
}

func TestTelegramPrivacyModeIsNamed(t *testing.T) {
	w, tg := onTelegram(t)
	tg.SetPrivacy(true)
	w.gatebot.Start()
	w.flush()
	w.wantLoggedOnce("/setprivacy")
}

func TestTelegramSecondPollerIsNamed(t *testing.T) {
	w, tg := onTelegram(t)
	w.gatebot.Start()
	other := botAPI{t, tg.URL}
	for polls := 1; polls <= 5; polls += 2 {
		tg.WaitCalls("getUpdates", polls)
		other.call("getUpdates", `{}`)
	}
	w.flush()
	w.wantLoggedOnce("another program is polling")
}

func TestTelegramWebhookFailsHealthUntilDeleted(t *testing.T) {
	w, tg := onTelegram(t)
	w.gatebot.Start()
	tg.SetWebhook("https://example.com/hook")
	w.waitHealth(http.StatusServiceUnavailable, "deleteWebhook")
	tg.SetWebhook("")
	w.waitHealth(http.StatusOK, "")
	w.wantLoggedOnce("sends this bot's updates to a webhook")
}

func TestTelegramOutageLosesNothing(t *testing.T) {
	w, tg := onTelegram(t)
	tg.Fail("getUpdates", -1, faketelegram.Cut)
	w.gatebot.Launch()
	w.waitHealth(http.StatusServiceUnavailable, "cannot be reached")
	id := w.say(lera, rig.Tag+" hello")
	tg.Heal()
	w.answerTo(id)
	w.wantLoggedOnce("cannot be reached")
}

func TestTelegramMalformedUpdateIsSkipped(t *testing.T) {
	w, tg := onTelegram(t)
	tg.Push("message", json.RawMessage(`{"message_id":"one","chat":{"id":-1001},"text":"private words"}`))
	id := w.say(lera, rig.Tag+" hello")
	w.gatebot.Start()
	w.wantWakes(turn(id))
	w.wantLoggedOnce("skipped a malformed update")
	wantEqual(t, "text in the log", strings.Contains(w.gatebot.Log(), "private words"), false)
}

func TestTelegramRevokedTokenStopsTheGate(t *testing.T) {
	w, tg := onTelegram(t)
	tg.Fail("getUpdates", -1, faketelegram.Fault{Status: http.StatusUnauthorized})
	w.gatebot.Launch()
	wantEqual(t, "exit code", w.gatebot.Wait(), 1)
	w.wantLoggedOnce("@BotFather")
}

// A botAPI makes calls as the bot, to Telegram or to the proxy.
type botAPI struct {
	t    testing.TB
	root string
}

// call returns the status and the body, or zero if the connection was cut.
func (b botAPI) call(method, params string) (int, string) {
	resp, err := http.Post(b.root+"/bot"+faketelegram.Token+"/"+method, "application/json", strings.NewReader(params))
	if err != nil {
		return 0, ""
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(body)
}

type update struct {
	ID      int64 `json:"update_id"`
	Message struct {
		Text, Caption string
		Entities      []faketelegram.Entity
	}
}

func (b botAPI) poll(offset int64) []update {
	var answer struct{ Result []update }
	_, body := b.call("getUpdates", fmt.Sprintf(`{"offset":%d,"timeout":50}`, offset))
	if err := json.Unmarshal([]byte(body), &answer); err != nil || len(answer.Result) == 0 {
		b.t.Errorf("getUpdates gave %q", body)
	}
	return answer.Result
}
