package config

import (
	"slices"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

func telegramChat(id, topic string) channels.Chat {
	return channels.Chat{Platform: "telegram", ID: id, Topic: topic}
}

// checkNames checks that a scope's policy names only agents that exist and models that get loaded.
func checkNames(t *testing.T, c *Config, s scope) {
	t.Helper()
	p := c.Policy(channels.Chat{Platform: s.platform, ID: s.id, Topic: s.topic})
	if p.Model != "" && !slices.Contains(c.Models(), p.Model) {
		t.Errorf("%v: the model %q is not among %q", s, p.Model, c.Models())
	}
	for _, name := range []string{p.Default, p.Routes[gate.QuickFact], p.Routes[gate.AgentTeam]} {
		if _, ok := c.Agents[name]; !ok && (name != "" || p.Default == "") {
			t.Errorf("%v: there is no agent %q", s, name)
		}
	}
}

const layered = `
allow = ["telegram:-1", "telegram:-2/7", "discord:10"]
agents.main.kind = "proxy"
agents.fast = { kind = "openai", url = "http://127.0.0.1:1", decision_model = "onnx/fast" }
routes = { default = "main", quick_fact = "fast" }
gate = { settle = "3s", never = ['^ЛОЛ'] }

[chats]
"telegram:-1" = { mode = "mention", settle = "4s", reply_threshold = 1, routes.agent_team = "fast" }
"telegram:-1/5" = { mode = "off", never = [], routes.quick_fact = "" }
"telegram:-1009" = { settle = 0 }
"discord:10" = { settle = "10s", routes.default = "fast" }
"discord:11" = { settle = "11s", decision_model = "" }
"discord:12" = { settle = "12s", decision_model = "typesafe/jev-latest" }
`

func TestTheNarrowestSettingWins(t *testing.T) {
	c := mustRead(t, layered)
	topic, chat, other := c.Policy(telegramChat("-1", "5")), c.Policy(telegramChat("-1", "6")), c.Policy(telegramChat("-3", ""))
	equal(t, "modes", []gate.Mode{topic.Mode, chat.Mode, other.Mode}, []gate.Mode{"off", "mention", "gate"})
	equal(t, "settle", []time.Duration{topic.Settle, other.Settle}, []time.Duration{4 * time.Second, 3 * time.Second})
	equal(t, "thresholds", []*float64{topic.ReplyThreshold, other.ReplyThreshold}, []*float64{new(1.0), nil})
	equal(t, "routes", []map[gate.Label]string{topic.Routes, chat.Routes, other.Routes}, []map[gate.Label]string{
		{gate.AgentTeam: "fast"}, {gate.QuickFact: "fast", gate.AgentTeam: "fast"}, {gate.QuickFact: "fast"},
	})
	if len(topic.Never) != 0 || !chat.Never[0].MatchString("лол") {
		t.Errorf("never is %v in the topic and %v in the chat", topic.Never, chat.Never)
	}
	equal(t, "a transcript's chat", c.Policy(channels.Chat{ID: "telegram:-1/5"}).Mode, gate.ModeOff)
}

func TestModelIsTheChatsThenTheAgentsThenTheDefault(t *testing.T) {
	c := mustRead(t, layered)
	for chat, want := range map[channels.Chat]string{
		{Platform: "discord", Guild: "99", ID: "98"}:                 "builtin",
		{Platform: "discord", Guild: "10", ID: "98"}:                 "onnx/fast",
		{Platform: "discord", Guild: "10", Category: "12", ID: "98"}: "typesafe/jev-latest",
		{Platform: "discord", Guild: "10", Category: "12", ID: "11"}: "",
		{Platform: "discord", Guild: "10", ID: "11"}:                 "",
		{Platform: "discord", Guild: "10", ID: "11", Topic: "12"}:    "typesafe/jev-latest",
	} {
		equal(t, chat.Key(), c.Policy(chat).Model, want)
	}
	equal(t, "models", c.Models(), []string{"builtin", "onnx/fast", "typesafe/jev-latest"})
}

func TestAllow(t *testing.T) {
	for _, c := range []struct {
		text string
		chat channels.Chat
		want bool
	}{
		{layered, telegramChat("-1", "9"), true},
		{layered, telegramChat("-2", "7"), true},
		{layered, telegramChat("-2", ""), false},
		{layered, telegramChat("-1009", ""), false}, // settings alone admit nobody
		{layered, telegramChat("10", ""), false},
		{layered, channels.Chat{Platform: "discord", Guild: "10", ID: "1"}, true},
		{"", telegramChat("-1", ""), true},
		{"allow = []", telegramChat("-1", ""), false},
		{hook, telegramChat("-1", ""), false},
		{"allow = '*'\n" + hook, telegramChat("-1", ""), true},
		{"deny = 'telegram:-1/9'" + layered, telegramChat("-1", "9"), false},
		{"deny = 'telegram:-1/9'" + layered, telegramChat("-1", "8"), true},
		{"deny = 'telegram:-2'" + layered, telegramChat("-2", "7"), false},
		{"allow = 'discord:5'", channels.Chat{Platform: "discord", Guild: "10", Category: "5", ID: "1"}, true},
		{"deny = 'discord:5'" + layered, channels.Chat{Platform: "discord", Guild: "10", Category: "5", ID: "1", Topic: "2"}, false},
		{"deny = 'telegram:-1'", telegramChat("-1", ""), false},
		{layered, channels.Chat{Platform: API, ID: "whatsapp/Our family"}, true},
		{"deny = 'api:whatsapp/Our family'", channels.Chat{Platform: API, ID: "whatsapp/Our family"}, false},
		{"deny = 'api:whatsapp/Our family'", channels.Chat{Platform: API, ID: "whatsapp/our family"}, true},
	} {
		if got := mustRead(t, c.text).Policy(c.chat).Allowed; got != c.want {
			t.Errorf("%s under %.30q: allowed is %v", c.chat.Key(), c.text, got)
		}
	}
}

func TestAMovedChatKeepsItsSettings(t *testing.T) {
	p := mustRead(t, layered).Policy(telegramChat("-1009", ""), telegramChat("-1", ""))
	if !p.Allowed || p.Mode != gate.ModeMention || p.Settle != 0 {
		t.Errorf("got %+v", p)
	}
}

func TestOffline(t *testing.T) {
	c := mustRead(t, "decision.fallback = 'onnx/spare'\nassistant.names = ['Jarvis']"+layered)
	offline, err := c.Offline(new("onnx/other"), []string{"Ася"})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "models", offline.Models(), []string{"onnx/other"})
	p := offline.Policy(telegramChat("-1", ""))
	equal(t, "names", p.Names, []string{"Jarvis", "Ася"})
	equal(t, "a threshold for another model", p.ReplyThreshold, nil)
	if stranger := telegramChat("-3", ""); !offline.Policy(stranger).Allowed || c.Policy(stranger).Allowed {
		t.Error("only the copy should allow every chat")
	}
	_, err = c.Offline(new("bultin"), nil)
	wantError(t, err, `did you mean "builtin"?`)
}
