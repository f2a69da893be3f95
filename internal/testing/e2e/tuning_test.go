package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/faketelegram"
)

// page calls one of the page's routes, and returns the answer.
func (w *world) page(route, body string) string {
	w.Helper()
	link, _ := os.ReadFile(filepath.Join(w.gatebot.Dir, "data", "login-link"))
	_, key, _ := strings.Cut(strings.TrimSpace(string(link)), "#key=")
	method, path, _ := strings.Cut(route, " ")
	req, _ := http.NewRequest(method, w.gatebot.URL+path, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		w.Fatal(err)
	}
	defer resp.Body.Close()
	answer, _ := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		w.Fatalf("%s: %s %s", route, resp.Status, answer)
	}
	return string(answer)
}

func (w *world) pageShows(path, text string) {
	w.Helper()
	rig.Until(w.T, path+" to show "+text, func() bool { return strings.Contains(w.page("GET "+path, ""), text) })
}

func (w *world) labelOnPage(text, body string) {
	w.Helper()
	w.pageShows("/api/messages", text)
	var page struct {
		Messages []struct {
			Seq  int64
			Text string
		}
	}
	_ = json.Unmarshal([]byte(w.page("GET /api/messages", "")), &page)
	for _, m := range page.Messages {
		if m.Text == text {
			w.page(fmt.Sprint("PUT /api/labels/", m.Seq), body)
		}
	}
}

// wantOutput runs a command, and checks its exit code and what it says.
func (w *world) wantOutput(code int, want string, args ...string) {
	w.Helper()
	cmd := w.gatebot.Command(args...)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != code || !strings.Contains(string(out), want) {
		w.Fatalf("%v exited with %d and said\n%swant %d and %q", args, got, out, code, want)
	}
}

func TestFromShadowModeToATunedGateWithNoConfigFile(t *testing.T) {
	t.Parallel()
	tg := rig.NewTelegram(t)
	w := &world{T: t, Platform: tg, gatebot: rig.New(t, "")}
	g := w.gatebot
	if err := os.Remove(filepath.Join(g.Dir, "config.toml")); err != nil {
		t.Fatal(err)
	}
	g.Env = []string{
		"TELEGRAM_BOT_TOKEN=" + faketelegram.Token, "GATEBOT_TELEGRAM_URL=" + tg.Server.URL, "GATEBOT_MODE=shadow",
		"GATEBOT_DATA_DIR=" + filepath.Join(g.Dir, "data"), "GATEBOT_LISTEN=" + strings.TrimPrefix(g.URL, "http://"),
	}
	g.Start()
	const request = "how many kilometres is 12 miles?"
	w.wantVerdict(w.say(lera, request), "drop mention-only")
	w.wantVerdict(w.say(boris, "haha love you all"), "drop mention-only")
	w.labelOnPage(request, `{"label":"quick_fact"}`)
	w.labelOnPage("haha love you all", `{"label":"not_for_bot"}`)

	w.page("PUT /api/thresholds", `{"model":"builtin","reply_threshold":1}`)
	w.page("PUT /api/mode", `{"mode":"gate"}`)
	w.wantVerdict(w.say(vera, request), "drop no-reply-needed")
	w.wantOutput(0, "a pass takes 100", "try", request)
	w.wantOutput(0, "Applied to all chats", "calibrate", "--apply")
	w.wantOutput(0, "Reloaded", "reload")
	w.wantVerdict(w.say(boris, request), "forward needs-reply")

	g.Kill()
	g.Start()
	w.wantVerdict(w.say(lera, "what is the capital of Australia?"), "forward needs-reply")
	w.wantOutput(0, "all chats: mode gate, in place of shadow from the environment", "doctor")
	w.page("PUT /api/mode", `{"mode":""}`)
	w.wantVerdict(w.say(vera, request), "drop mention-only")
}

func TestReloadPrintsTheRefusalAndThePageShowsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", true)
	w.start()
	w.gatebot.Configure(w.config() + "\n[gate]\nreply_threshold = 0.5")
	w.wantOutput(2, "the old one stays in force", "reload")
	w.pageShows("/api/chats", `"refused_reload":`)
	w.gatebot.Configure(w.config() + "\nattachment_links = 'discord'")
	w.wantOutput(2, "agents.main.attachment_links has changed, which takes a restart", "reload")
	w.gatebot.Configure(w.config())
	w.wantOutput(0, "Reloaded", "reload")
	wantEqual(t, "the refusal still shows", strings.Contains(w.page("GET /api/chats", ""), "refused_reload"), false)
	w.gatebot.Stop()
	w.wantOutput(1, "cannot reach a running gatebot", "reload")
}

func TestACommandOnTheAnswerActsOnTheMessageThatWokeTheBot(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.owner(vera), w.stubModel())
		answer := w.answerTo(w.say(lera, "a fact of life")).ID
		w.pageShows("/api/messages", "Done.")
		w.wantVerdict(w.say(boris, "chatter"), "drop")
		w.command(answer, "/gate why", "95%")
		w.command(answer, "/gate wrong", "Noted as not_for_bot")
		w.wantOutput(0, "a fact of life", "eval")
	})
}

func TestAHushShowsAndThePageEndsIt(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.owner(vera), w.stubModel())
		guess := w.say(lera, "a fact of life")
		answer := w.answerTo(guess).ID
		w.pageShows("/api/messages", "Done.")
		w.wantVerdict(w.reply(boris, answer, "nobody asked you"), "drop hush")
		w.command(guess, "/gate why", "told to be quiet")
		w.pageShows("/api/review", `"why":"hushed"`)
		w.pageShows("/api/activity?hours=744&n=1&from="+time.Now().Add(-time.Hour).UTC().Format(time.RFC3339), `"answered":0,"declined":0,"hushed":1`)
		w.wantVerdict(w.say(lera, "another fact"), "drop mention-only")
		w.page("DELETE /api/mute?chat="+w.Key(), "")
		w.wantVerdict(w.say(boris, "a third fact"), "forward")
	})
}

func TestACorrectedRouteIsSentOnAndKeptAsAnExample(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	coder, model := rig.NewAgent(t), rig.NewModel(t)
	config := []string{w.owner(vera), "routes.default = 'main'", model.Config("30s"), coder.Config("coder") + "subject = 'Code.'\n"}
	w.start(config...)
	const example = "a task: bisect the flaky build"
	misrouted := w.say(lera, example)
	w.wantVerdict(misrouted, "route needs-reply") // the stub picks the first subject
	w.answerTo(misrouted)
	w.command(misrouted, "/gate wrong plumber", "name the right agent: coder, main")
	w.command(misrouted, "/gate wrong Main", "Sending it on to main")
	wantEqual(t, "what main got", w.main.WaitWakes(1)[0].Text(), example)
	w.waitStored("corrected")
	w.wantOutput(0, example+",agent_team,route,needs-reply,main,", "replay", "--csv")

	modelIsShownIt := func() bool {
		w.wantVerdict(w.Post(rig.Message{From: boris, Text: "a fact", Topic: w.NewTopic()}), "")
		requests := model.Requests()
		last, _ := json.Marshal(requests[len(requests)-1])
		return strings.Contains(string(last), "bisect")
	}
	w.gatebot.Stop()
	w.gatebot.Configure(w.config(append([]string{`retention = "1ms"`}, config...)...))
	w.gatebot.Start()
	w.gatebot.WaitLog("erased expired messages")
	wantEqual(t, "after retention and a restart", modelIsShownIt(), true)
	w.wantOutput(0, "erased", "forget", "--person", w.KeyOf(lera))
	wantEqual(t, "after forget", modelIsShownIt(), false)
}
