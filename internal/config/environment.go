package config

import (
	"os"
	"strings"
)

// variables says which key each environment variable stands for when there is no file.
var variables = []struct {
	name, key string
	list      bool // separated by commas
}{
	{"TELEGRAM_BOT_TOKEN", "telegram.token", false},
	{"GATEBOT_TELEGRAM_URL", "telegram.api_url", false},
	{"DISCORD_BOT_TOKEN", "discord.token", false},
	{"GATEBOT_DISCORD_URL", "discord.api_url", false}, // OpenClaw's DISCORD_API_URL points at gatebot itself
	{"GATEBOT_AGENT_URL", "agents.main.url", false},
	{"GATEBOT_AGENT_MODEL", "agents.main.model", false},
	{"GATEBOT_AGENT_KEY", "agents.main.key", false},
	{"GATEBOT_ALLOW", "allow", true},
	{"GATEBOT_OWNERS", "owners", true},
	{"GATEBOT_NAMES", "assistant.names", true},
	{"GATEBOT_MODE", "gate.mode", false},
	{"GATEBOT_DECISION_MODEL", "decision.model", false},
	{"GATEBOT_LISTEN", "listen", false},
	{"GATEBOT_SECRET", "secret", false},
	{"GATEBOT_DATA_DIR", "data_dir", false},
}

// fromEnvironment lays the variables out as a file would, so that they get the same checks.
func fromEnvironment() *source {
	s := &source{values: map[string]any{}}
	for _, v := range variables {
		text := strings.TrimSpace(os.Getenv(v.name))
		if text == "" {
			continue
		}
		var value any = text
		if v.list {
			value = splitList(text)
		}
		if strings.HasPrefix(v.key, "agents.") {
			s.set("agents.main.kind", KindOpenAI)
		}
		s.set(v.key, value)
	}
	return s
}

func splitList(text string) []any {
	var items []any
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (s *source) set(key string, value any) {
	parts, values := strings.Split(key, "."), s.values
	for _, part := range parts[:len(parts)-1] {
		if values[part] == nil {
			values[part] = map[string]any{}
		}
		values = values[part].(map[string]any)
	}
	values[parts[len(parts)-1]] = value
}

// variableFor returns the variable that stands for key, or else key.
func variableFor(key string) string {
	for _, v := range variables {
		if v.key == key {
			return v.name
		}
	}
	return key
}
