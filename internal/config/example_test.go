package config

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"gatebot/channels"
)

func example(t testing.TB) string {
	text, err := os.ReadFile("../../config.toml.example")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// switchedOn takes the # off every setting.
func switchedOn(text string) string {
	return regexp.MustCompile(`(?m)^#([\[a-z])`).ReplaceAllString(text, "$1")
}

func TestExampleRunsWithOnlyAToken(t *testing.T) {
	text := example(t)
	isolate(t)
	t.Setenv("TELEGRAM_BOT_TOKEN", token)
	write(t, fileName, text)
	if err := mustLoad(t, "").CheckRun(); err != nil {
		t.Error(err)
	}
}

func TestExampleShowsTheDefaults(t *testing.T) {
	text := switchedOn(example(t))
	isolate(t)
	shown, defaults := mustRead(t, text), mustRead(t, "")
	values := func(c *Config) []any {
		p, d, tr := c.Policy(channels.Chat{}), c.Decision, c.Transcribe
		return []any{
			c.Listen, c.DataDir, c.Retention, c.Telegram.APIURL, c.Discord.APIURL, c.Agents["main"],
			p.Mode, p.ShadowAs, p.Settle, p.MaxAge, p.UninvitedPerHour, p.AdmitBots, p.ForwardMedia,
			p.Hush, p.JudgeForwards, p.Wait, p.OnlyOnSubject, d.Confirm, d.ConfirmTimeout,
			d.Model, d.Fallback, d.Timeout, d.Rubric, tr.Model, tr.Timeout, tr.MaxBytes,
		}
	}
	equal(t, "defaults", values(shown), values(defaults))
}

func TestExampleShowsEveryKey(t *testing.T) {
	text := switchedOn(example(t))
	src, err := parse(fileName, text)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := src.config(); err != nil {
		t.Fatal(err)
	}
	for _, table := range src.tables {
		for _, key := range table.known {
			if !table.has(key) && !regexp.MustCompile(`(?m)^`+key+` = |^\[(\w+\.)?`+key+`\b`).MatchString(text) {
				t.Errorf("%s is not shown", table.key(key))
			}
		}
	}
	words := strings.Join(strings.Fields(text), " ")
	for _, v := range variables {
		if !strings.Contains(words, v.name+" "+v.key) {
			t.Errorf("%s is not shown", v.name)
		}
	}
}
