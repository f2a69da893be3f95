package e2e_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

// command has the owner, Vera, give a command, and checks the answer.
func (w *world) command(replyTo, text, want string) {
	w.Helper()
	if got := w.answerTo(w.reply(vera, replyTo, text)).Text; !strings.Contains(got, want) {
		w.Fatalf("%s: got %q, want it to hold %q", text, got, want)
	}
}

func TestAnOwnerMutesTheGate(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.owner(vera), w.stubModel())
		w.command("", "/gate", "Mode: gate")
		w.command("", "/gate mute soon", "Say for how long")
		w.command("", "/gate mute 2h", "Muted for 2h")
		w.gatebot.Stop()
		w.gatebot.Start()
		w.wantVerdict(w.say(boris, "/gate on"), "drop control") // he is no owner
		w.wantVerdict(w.say(lera, "a fact"), "drop mention-only")
		w.command("", "/gate on", "Mode: gate")
		heard := w.say(lera, "a fact")
		if context := contextOf(w.wantWakes(turn(heard))[0]); strings.Contains(strings.Join(context, " "), "/gate") {
			w.Errorf("a command reached the agent: %q", context)
		}
	})
}

func TestAnOwnerSendsOnAWronglyDroppedMessage(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.owner(vera), w.stubModel())
		missed := w.say(lera, "is it going to rain")
		w.command(missed, "/gate why", "2%")
		w.command(missed, "/gate wrong fact", "Sending it on to main")
		w.main.WaitWakes(1)
		w.command(missed, "/gate wrong fact", "Noted")
		if wakes := w.flush(); len(wakes) != 1 || wakes[0].Text() != "is it going to rain" || wakes[0].Messages[0].Author != "Lera" {
			w.Errorf("wakes: %+v", wakes)
		}
	})
}

func TestAReloadKeepsTheOldConfigIfTheNewIsBad(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	model := w.stubModel()
	w.start(model)
	reload := func(want string, config ...string) {
		w.gatebot.Configure(w.config(config...))
		w.gatebot.Signal(syscall.SIGHUP)
		w.gatebot.WaitLog(want)
	}
	reload("gate.mdoe", model, "[gate]\nmdoe = \"mention\"")
	reload("listen has changed, which takes a restart", `listen = "127.0.0.1:1"`, model)
	w.wantVerdict(w.say(lera, "a fact"), "forward")
	w.wantMetrics("gatebot_config_reload_ok 0")

	reload("reloaded the config", model, "[gate]\nsettle = \"0s\"\nmode = \"mention\"")
	w.wantVerdict(w.say(lera, "a fact"), "drop mention-only")
}

func (w *world) wantMetrics(lines ...string) {
	w.Helper()
	_, metrics := w.gatebot.Get("/metrics")
	for _, line := range lines {
		if !strings.Contains(metrics, "\n"+line+"\n") {
			w.Errorf("/metrics lacks %s", line)
		}
	}
}

func TestMetricsCountVerdictsAndCalls(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	w.start(w.stubModel())
	w.say(boris, "chatter")
	w.answerTo(w.say(lera, "a fact"))
	w.wantMetrics(
		`gatebot_verdicts_total{action="drop",reason="no-reply-needed"} 1`,
		`gatebot_verdicts_total{action="forward",reason="needs-reply"} 1`,
		`gatebot_decision_seconds_count 2`,
		`gatebot_agent_seconds_count{agent="main",outcome="ok"} 1`,
		`gatebot_queue_depth{queue="proxy"} 0`,
		`gatebot_healthy 1`,
	)
	if log := w.gatebot.Log(); strings.Contains(log, "chatter") || strings.Contains(log, "a fact") {
		t.Error("the log holds chat text")
	}
}

func TestForgetErasesTextFromDiskAndMemory(t *testing.T) {
	onPlatforms(t, func(w *world) {
		w.start(w.owner(vera), w.stubModel())
		forget := func(flag, id string) {
			if out, err := w.gatebot.Command("forget", flag, id).CombinedOutput(); err != nil {
				w.Fatalf("forget: %v\n%s", err, out)
			}
		}
		hers := w.say(lera, "my diagnosis is rare")
		w.command(hers, "/gate wrong fact", "Noted")
		w.answerTo(hers)
		w.flush()
		w.wantVerdict(w.reply(boris, hers, "get well soon"), "drop")

		forget("--person", w.KeyOf(lera)) // while it runs
		wantEqual(w.T, "her words on disk", w.onDisk("diagnosis"), false)
		tag := w.say(boris, rig.Tag+" hello")
		wantEqual(w.T, "context", contextOf(w.wantWakes(turn(hers), turn(tag))[1]), []string{"Boris: get well soon"})

		w.gatebot.Stop()
		forget("--chat", w.Key())
		wantEqual(w.T, "his words on disk", w.onDisk("get well"), false)
	})
}

func TestOnlyTheCommandCanAskToForget(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	w.start()
	resp, err := http.Post(w.gatebot.URL+"/internal/forget", "application/json", strings.NewReader(`{"Chat":"`+w.Key()+`"}`))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	wantEqual(t, "status", resp.StatusCode, http.StatusForbidden)
}

func TestRetentionErasesText(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	w.start(w.stubModel())
	w.wantVerdict(w.say(lera, "soon forgotten"), "drop")
	w.gatebot.Stop()
	wantEqual(t, "on disk before", w.onDisk("soon forgotten"), true)

	w.gatebot.Configure(w.config(`retention = "1ms"`))
	w.gatebot.Start()
	w.gatebot.WaitLog("erased expired messages")
	wantEqual(t, "on disk after", w.onDisk("soon forgotten"), false)
}
