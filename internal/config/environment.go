package config

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// variables says which key each environment variable stands for when there is no file.
var variables = []struct {
	name, key string
	parse     func(string) any // nil for plain text
}{
	{"TELEGRAM_BOT_TOKEN", "telegram.token", nil},
	{"GATEBOT_TELEGRAM_URL", "telegram.api_url", nil},
	{"DISCORD_BOT_TOKEN", "discord.token", nil},
	{"GATEBOT_DISCORD_URL", "discord.api_url", nil}, // OpenClaw's DISCORD_API_URL points at gatebot itself
	{"GATEBOT_AGENT_URL", "agents.main.url", nil},
	{"GATEBOT_AGENT_MODEL", "agents.main.model", nil},
	{"GATEBOT_AGENT_KEY", "agents.main.key", nil},
	{"GATEBOT_MAY_DECLINE", "agents.main.may_decline", parseFlag},
	{"GATEBOT_API_KEY", "api.key", nil},
	{"GATEBOT_ALLOW", "allow", splitList},
	{"GATEBOT_DENY", "deny", splitList},
	{"GATEBOT_OWNERS", "owners", splitList},
	{"GATEBOT_NAMES", "assistant.names", splitList},
	{"GATEBOT_MODE", "gate.mode", nil},
	{"GATEBOT_DECISION_MODEL", "decision.model", nil},
	{"GATEBOT_LISTEN", "listen", nil},
	{"GATEBOT_SECRET", "secret", nil},
	{"GATEBOT_DATA_DIR", "data_dir", nil},
}

// fromEnvironment lays the variables out as a file would, so that they get the same checks.
func fromEnvironment() *source {
	s := &source{values: map[string]any{}}
	s.set("agents.main.kind", KindProxy)
	for _, v := range variables {
		text := strings.TrimSpace(os.Getenv(v.name))
		if text == "" {
			continue
		}
		var value any = text
		if v.parse != nil {
			value = v.parse(text)
		}
		if key, ok := strings.CutPrefix(v.key, "agents.main."); ok && kindsWith[key] != nil {
			s.set("agents.main.kind", KindOpenAI)
		}
		s.set(v.key, value)
	}
	return s
}

// parseFlag leaves any other word as text, for the check to refuse.
func parseFlag(text string) any {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
		return false
	}
	return text
}

func splitList(text string) any {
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

// ignoredVariables returns a warning for each of gatebot's own variables that
// is set although the file does not use it.
func (s *source) ignoredVariables() []string {
	var warnings []string
	for _, v := range variables {
		if s.path != "" && strings.HasPrefix(v.name, "GATEBOT_") && os.Getenv(v.name) != "" && !slices.Contains(s.variablesUsed, v.name) {
			warnings = append(warnings, fmt.Sprintf("%s is ignored, because the settings come from %s; set %s there", v.name, s.path, v.key))
		}
	}
	return warnings
}
