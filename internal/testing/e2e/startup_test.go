package e2e_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/fakediscord"
	"gatebot/internal/testing/fake/faketelegram"
)

func TestTheEnvironmentAloneRunsABridge(t *testing.T) {
	t.Parallel()
	tg, agent, gatebot := rig.NewTelegram(t), rig.NewAgent(t), rig.New(t, "")
	if err := os.Remove(filepath.Join(gatebot.Dir, "config.toml")); err != nil {
		t.Fatal(err)
	}
	gatebot.Env = []string{
		"TELEGRAM_BOT_TOKEN=" + faketelegram.Token, "GATEBOT_TELEGRAM_URL=" + tg.Server.URL,
		"GATEBOT_AGENT_URL=" + agent.URL + "/v1", "GATEBOT_AGENT_KEY=" + rig.Key, "GATEBOT_ALLOW=" + tg.Key(),
		"GATEBOT_NAMES=Jarvis,Джарвис", "GATEBOT_LISTEN=" + strings.TrimPrefix(gatebot.URL, "http://"),
	}
	gatebot.Start()
	id := tg.Post(rig.Message{From: lera, Text: "джарвис, привет"})
	wantEqual(t, "the verdict", gatebot.Verdict(id).String(), "forward direct")
	wantEqual(t, "the answer", tg.Server.WaitSent(1)[0].Text, "Done.")
	gatebot.Stop()
}

func TestAMistakeStopsStartUpWithItsCause(t *testing.T) {
	t.Parallel()
	tg, discord := rig.NewTelegram(t), rig.NewDiscord(t)
	noIntent := rig.NewDiscord(t)
	noIntent.Server.DenyIntents(fakediscord.IntentMessageContent)
	for name, c := range map[string]struct {
		config, want string
		code         int
	}{
		"misspelt key":   {tg.Config() + "[gate]\nsetle = \"1s\"", "settle", 2},
		"no token":       {"", "token", 2},
		"Telegram token": {strings.Replace(tg.Config(), "4242:", "4243:wrong", 1), "@BotFather", 1},
		"Discord token":  {strings.Replace(discord.Config(), ".fake00.", ".wrong0.", 1), "token", 1},
		"Discord intent": {noIntent.Config(), "Message Content", 1},
		"port in use":    {"listen = \"" + strings.TrimPrefix(tg.Server.URL, "http://") + "\"" + tg.Config(), "free address", 1},
	} {
		t.Run(name, func(t *testing.T) {
			gatebot := rig.New(t, c.config)
			gatebot.Launch()
			wantEqual(t, "exit code", gatebot.Wait(), c.code)
			if log := gatebot.Log(); strings.Count(log, `"ERROR"`) != 1 || !strings.Contains(log, c.want) || strings.Contains(log, "wrong0") {
				t.Errorf("want one error that names %q", c.want)
			}
		})
	}
}

func TestOnePlatformOutlivesTheOther(t *testing.T) {
	t.Parallel()
	w, discord := newWorld(t, "telegram", false), rig.NewDiscord(t)
	w.start(discord.Config())
	discord.WaitListening()
	discord.Server.CloseGateway(4004)
	w.gatebot.WaitLog("a platform has stopped")
	if status, body := w.gatebot.Get("/healthz"); status != http.StatusServiceUnavailable || !strings.Contains(body, "discord has stopped") {
		t.Errorf("/healthz: %d %s", status, body)
	}
	w.wantWakes(turn(w.say(lera, rig.Tag+" still there?")))
}

func TestASecondInstanceIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	w.start()
	if out, err := w.gatebot.Command("run").CombinedOutput(); err == nil || !strings.Contains(string(out), "another gatebot is using it") {
		t.Errorf("the second run: %v\n%s", err, out)
	}
	w.wantWakes(turn(w.say(lera, rig.Tag+" still there?")))
}

func TestAStopLetsARunningTurnFinish(t *testing.T) {
	onPlatforms(t, func(w *world) {
		w.start()
		release := w.main.Hold()
		tag := w.say(lera, rig.Tag+" think hard")
		w.main.WaitWakes(1)
		w.gatebot.Signal(os.Interrupt)
		w.gatebot.WaitLog("stopping")
		release()
		wantEqual(w.T, "exit code", w.gatebot.Wait(), 0)
		wantEqual(w.T, "answers", len(w.Sent()), 1)

		w.gatebot.Start()
		w.wantWakes(turn(tag))
	})
}
