package e2e_test

import (
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

func TestDoctorBesideARunningGatebot(t *testing.T) {
	chat, agent := rig.NewTelegram(t), rig.NewAgent(t)
	config := "allow = ['*']\ndecision.timeout = '30s'" + chat.Config() + agent.OpenAIConfig("main")
	gatebot := rig.Start(t, config)
	doctor := func(wantCode int, want string, args ...string) {
		t.Helper()
		cmd := gatebot.Command(append([]string{"doctor"}, args...)...)
		out, _ := cmd.CombinedOutput()
		if code := cmd.ProcessState.ExitCode(); code != wantCode || !strings.Contains(string(out), want) {
			t.Errorf("got the code %d and\n%swant %d and %q", code, out, wantCode, want)
		}
	}

	doctor(0, "ok    listen: gatebot is running")
	wantEqual(t, "turns", len(agent.Wakes()), 0)
	doctor(0, `{"status":"ok","subject":"agent main","detail":"it answered`, "--ask-agents", "--json")
	wantEqual(t, "turns", len(agent.Wakes()), 1)
	wantEqual(t, "posts", len(chat.Sent()), 0)

	gatebot.Configure(strings.Replace(config, rig.Key, "wrong", 1))
	doctor(1, "\n      fix: check agents.main.key\n")
	gatebot.Configure("alow = []")
	doctor(2, "did you mean allow?")
}
