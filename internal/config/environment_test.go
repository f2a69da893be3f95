package config

import (
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

func TestATokenAloneServesTheProxy(t *testing.T) {
	isolate(t)
	wantError(t, mustLoad(t, "").CheckRun(), "TELEGRAM_BOT_TOKEN and DISCORD_BOT_TOKEN are not set")

	t.Setenv("TELEGRAM_BOT_TOKEN", token+"\r")
	c := mustLoad(t, "")
	if p := c.Policy(telegramChat("-1", "")); c.CheckRun() != nil || c.Agents["main"].Kind != KindProxy || !p.Allowed || p.Default != "main" {
		t.Errorf("got %+v and %v", p, c.CheckRun())
	}
	equal(t, "telegram", c.Telegram, Platform{token, "https://api.telegram.org"})
}

func TestEnvironmentBridge(t *testing.T) {
	isolate(t)
	for name, value := range map[string]string{
		"GATEBOT_AGENT_URL": "http://127.0.0.1:1/v1", "GATEBOT_AGENT_MODEL": "m", "GATEBOT_AGENT_KEY": "k",
		"GATEBOT_ALLOW": "telegram:-1, discord:2,", "GATEBOT_NAMES": "Mr Jarvis, Джарвис", "GATEBOT_MODE": "Shadow",
		"GATEBOT_DECISION_MODEL": "onnx/x",
	} {
		t.Setenv(name, value)
	}
	c := mustLoad(t, "")
	equal(t, "agents", c.Agents, map[string]Agent{
		"main": {Kind: KindOpenAI, MayDecline: true, URL: "http://127.0.0.1:1/v1", Model: "m", Key: "k", Timeout: 5 * time.Minute},
	})
	p := c.Policy(channels.Chat{Platform: "discord", Guild: "2", ID: "3"})
	equal(t, "names", p.Names, []string{"Mr Jarvis", "Джарвис"})
	if !p.Allowed || p.Mode != gate.ModeShadow || p.Model != "onnx/x" || c.Policy(telegramChat("-2", "")).Allowed {
		t.Errorf("got %+v", p)
	}
}

func TestEnvironmentMistakesNameTheVariable(t *testing.T) {
	for _, c := range []struct{ name, value, want string }{
		{"GATEBOT_MODE", "on", `GATEBOT_MODE is "on"`},
		{"GATEBOT_MAY_DECLINE", "maybe", "GATEBOT_MAY_DECLINE must be true or false"},
		{"GATEBOT_ALLOW", "-1001", `GATEBOT_ALLOW has "-1001"`},
		{"GATEBOT_AGENT_KEY", token, "GATEBOT_AGENT_URL is missing"},
		{"GATEBOT_AGENT_URL", "localhost:80", "GATEBOT_AGENT_URL is not a URL"},
		{"GATEBOT_LISTEN", ":8790", "GATEBOT_LISTEN can be reached from other machines; set GATEBOT_SECRET"},
		{"TELEGRAM_BOT_TOKEN", `"` + token + `"`, "TELEGRAM_BOT_TOKEN is not a Telegram bot token"},
	} {
		t.Run(c.name, func(t *testing.T) {
			isolate(t)
			t.Setenv(c.name, c.value)
			cfg, err := Load("")
			if err == nil {
				err = cfg.CheckRun()
			}
			wantError(t, err, c.want)
		})
	}
}

func TestMayDeclineAloneKeepsTheProxy(t *testing.T) {
	isolate(t)
	for text, want := range map[string]bool{"": false, "true": true, "1": true, "No": false} {
		t.Setenv("GATEBOT_MAY_DECLINE", text)
		if a := mustLoad(t, "").Agents["main"]; a.Kind != KindProxy || a.MayDecline != want {
			t.Errorf("%q gave %+v", text, a)
		}
	}
}

func TestAnAPIKeyNeedsNoBotToken(t *testing.T) {
	isolate(t)
	t.Setenv("GATEBOT_API_KEY", "k")
	if c := mustLoad(t, ""); c.APIKey != "k" || c.CheckRun() != nil {
		t.Errorf("the key is %q, and the daemon lacks: %v", c.APIKey, c.CheckRun())
	}
}

func TestVariablesThatAFileOverridesAreNamed(t *testing.T) {
	isolate(t)
	t.Setenv("GATEBOT_NAMES", "Jarvis")
	t.Setenv("GATEBOT_API_KEY", "k")
	equal(t, "with no file", mustLoad(t, "").Warnings, nil)
	write(t, fileName, "api.key = '${GATEBOT_API_KEY}' # not ${GATEBOT_NAMES}")
	equal(t, "with a file", mustLoad(t, "").Warnings,
		[]string{"GATEBOT_NAMES is ignored, because the settings come from config.toml; set assistant.names there"})
}
