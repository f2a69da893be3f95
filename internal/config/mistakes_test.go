package config

import (
	"strings"
	"testing"
)

const hook = "[agents.a]\nkind = 'webhook'\nurl = 'http://127.0.0.1:1'\n"

// mistakes pairs a config with where the error must point, and the fix that it must give.
var mistakes = []struct{ text, where, fix string }{
	// Not TOML.
	{"\n[telegram]\ntoken = " + token, "line 3: token", "text needs quotes"},
	{"[telegram]\ntoken = \"" + token + "\nx = 1", "line 2: token", "missing quote"},
	{token, "line 1", "with = rather than a colon"},
	{"listen = “127.0.0.1:1”", "line 1: listen", "curly quotes"},
	{"listen\u00a0= 'x'", "line 1", "invisible space"},
	{`data_dir = "C:\Users\me"`, "line 1: data_dir", "single quotes"},
	{"[chats.telegram:-1]", "line 1", "the chat needs quotes"},
	{"[агенты]", "line 1", "Latin letters"},
	{"```toml\n[gate]\n```", "line 1", "remove the ``` lines"},
	{"// note", "line 1", "starts with #"},
	{"[gate]\nreply_threshold = 0,5", "line 2: reply_threshold", "with a point"},
	{"images = True", "line 1: images", "lower case"},
	{"listen =\n", "line 1: listen", "value is missing"},
	{"[gate]\n\n[gate]", "line 3", "appears twice"},
	{"listen = 'a'\nlisten = 'b'", "line 2: listen", "appears twice"},

	// Unknown keys.
	{"[gate]\n\nreply_treshold = 0.5", "line 3: gate.reply_treshold", "did you mean reply_threshold?"},
	{"[Telegram]", "line 1: Telegram", "did you mean telegram?"},
	{"[agent.main]\nkind = 'proxy'", "line 1: agent", "did you mean agents?"},
	{"[telegram]\nallow = ['*']", "line 2: telegram.allow", "top of the file"},
	{"settle = '1s'", "line 1: settle", "belongs under [gate]"},
	{"[assistant]\ncolour = 'red'", "line 2: assistant.colour", "the keys here are names"},
	{"[routes]\nnot_for_bot = 'main'", "line 2: routes.not_for_bot", "not a known key"},
	{"agents.coding.kind = 'proxy'\nroutes.coding = 'coding'", "line 2: routes.coding", "give its agent a subject"},
	{"agents.coding.kind = 'proxy'\ngate.coding = 1", "line 2: gate.coding", "the keys here are"},
	{hook + "model = 'x'", "line 4: agents.a.model", "is for openai agents"},

	// Dangling names.
	{"routes.quick_fact = 'mian'", "line 1: routes.quick_fact", `did you mean "main"?`},
	{"[chats.'discord:1']\nroutes = { default = 'x' }", `line 2: chats."discord:1".routes.default`, "no such agent"},
	{hook + "[agents.b]\nkind = 'proxy'", "routes.default", "one of a, b"},
	{"decision.model = 'bultin'", "line 1: decision.model", `did you mean "builtin"?`},
	{"decision.model = 'jev-latest'", "line 1: decision.model", "typesafe/jev-latest"},
	{"decision.fallback = 'kev/x'", "line 1: decision.fallback", "add it under [decision.providers]"},
	{"gate.decision_model = 'onnx'", "line 1: gate.decision_model", `"onnx/<model>"`},

	{"decision.confirm = 'kev/x'", "line 1: decision.confirm", "add it under [decision.providers]"},
	{"[chats.'discord:1']\nagents = ['mian']", `line 2: chats."discord:1".agents`, `did you mean "main"?`},

	// Specialists.
	{hook + "names = ['Пётр']\n[agents.b]\nkind = 'proxy'\nnames = ['петр']", "line 7: agents.b.names", "so has agents.a"},
	{hook + "match = ['PR (']", "line 4: agents.a.match", "not a regular expression"},
	{hook + "subject = '" + strings.Repeat("a", 501) + "'", "line 4: agents.a.subject", "500 characters"},
	{"gate.only_on_subject = true", "line 1: gate.only_on_subject", "no agent here has a subject"},
	{hook + "subject = 'x'\n[chats.'api:a']\nagents = []\nonly_on_subject = true", "line 7", "no agent here has a subject"},

	// Bad values.
	{"gate.wait = '31m'", "line 1: gate.wait", `"30m" at most`},
	{"gate.hush = true", "line 1: gate.hush", "with its unit"},
	{"gate.forwards = 'pass'", "line 1: gate.forwards", `"judge"`},
	{"deny = ['*']", "line 1: deny", "numeric id"},
	{"owners = ['api:lera']", "line 1: owners", "a person's numeric id"},
	{"gate = 'on'", "line 1: gate", "must be a section"},
	{"[[agents]]\nkind = 'proxy'", "line 1: agents", "must be a section"},
	{"gate.mode = 'shadwo'", "line 1: gate.mode", `did you mean "shadow"?`},
	{"gate.mode = '" + token + "'", "line 1: gate.mode", `use "gate" or`},
	{"gate.reply_threshold = 50", "line 1: gate.reply_threshold", "from 0 to 1"},
	{"gate.route_threshold = nan", "line 1: gate.route_threshold", "from 0 to 1"},
	{"gate.reply_threshold = '0.5'", "line 1: gate.reply_threshold", "without quotes"},
	{"gate.settle = 2", "line 1: gate.settle", "with its unit"},
	{"gate.settle = '2m'", "line 1: gate.settle", `"1m" at most`},
	{"retention = '-1d'", "line 1: retention", "with its unit"},
	{"retention = '999999d'", "line 1: retention", "with its unit"},
	{"retention = '6M'", "line 1: retention", "write months as days"},
	{"assistant.names = 'Jarvis, Джарвис'", "line 1: assistant.names", `like ["Jarvis", "Джарвис"]`},
	{"decision.timeout = 0", "line 1: decision.timeout", "is zero"},
	{"decision.timeout = '31s'", "line 1: decision.timeout", "30s at most"},
	{"decision.rubric.yes = ' '", "line 1: decision.rubric.yes", "is empty"},
	{"gate.uninvited_per_hour = -1", "line 1: gate.uninvited_per_hour", "use 0 to"},
	{"gate.forward_media = ['photos']", "line 1: gate.forward_media", `"photo"`},
	{"gate.always = ['c++']", "line 1: gate.always", "not a regular expression"},
	{`gate.always = ["\bbot"]`, "line 1: gate.always", "backspace"},
	{`gate.never = ['\bбот']`, "line 1: gate.never", "only Latin letters"},
	{"gate.never = ['']", "line 1: gate.never", "empty entry"},
	{"listen = '8790'", "line 1: listen", `like "127.0.0.1:8790"`},
	{"allow = [-1001]", "line 1: allow", `"telegram:-1001234567890"`},
	{"allow = ['@family']", "line 1: allow", "numeric id"},
	{"owners = ['telegram:-1001']", "line 1: owners", "a person's numeric id"},
	{"[chats.family]", "line 1: chats.family", "does not name a chat"},
	{"[chats.'Discord:1']\n[chats.'discord:1']", "line 2", "same chat"},
	{"telegram.token = '$TELEGRAM_BOT_TOKEN'", "line 1: telegram.token", "like ${NAME}"},
	{"data_dir = '${GATEBOT_DATA_DIR}/x'", "line 1: data_dir", "GATEBOT_DATA_DIR, which is not set"},
	{"telegram.api_url = 'api.example/bot" + token + "'", "line 1: telegram.api_url", "write it in full"},
	{"\n[agents.a]\nurl = 'http://127.0.0.1:1'", "line 2: agents.a.kind", "is missing"},
	{"[agents.a]\nkind = 'openai'\nurl = ' '", "line 3: agents.a.url", "is missing"},
	{"[agents.a]\nkind = 'openai'\nurl = 'http://<host>/v1'", "line 3: agents.a.url", "placeholder"},
	{"[agents.a]\nkind = 'openai'\nurl = 'http://h'\nsession = 'field:model'", "line 4: agents.a.session", `"header:<Name>"`},
	{hook + "headers = { 'Authorization: " + token + "' = '' }", "line 4: agents.a.headers", "HTTP does not allow"},
	{"[agents.'a/b']\nkind = 'proxy'", "line 1", "not a usable name"},
	{"[decision.providers.onnx]", "line 1", "not a usable name"},
	{"[decision.providers.kev]", "line 1: decision.providers.kev.url", "is missing"},
	{"[transcribe]\nmodel = 'x'", "line 1: transcribe.url", "is missing"},
	{"[transcribe]\nurl = 'http://h'\nlanguage = 'russian'", "line 3: transcribe.language", `like "ru"`},
}

func TestMistakesNameTheLineAndTheFix(t *testing.T) {
	isolate(t)
	for _, m := range mistakes {
		_, err := fromText(m.text)
		wantError(t, err, fileName, m.where, m.fix)
	}
}

func TestAllMistakesAreReportedInOrder(t *testing.T) {
	_, err := fromText("gate.mode = 1\nroutes.default = 'x'\nlisten = ''")
	if err == nil {
		t.Fatal("no error")
	}
	var places []string
	for line := range strings.Lines(err.Error()) {
		places = append(places, strings.Join(strings.Fields(line)[2:4], " "))
	}
	equal(t, "places", places, []string{"1: gate.mode", "2: routes.default", "3: listen"})
}

func TestMistakesThatStopOnlyTheDaemon(t *testing.T) {
	isolate(t)
	const (
		bot = "telegram.token = '" + token + "'\n"
		kev = bot + "decision.providers.kev = { url = 'http://127.0.0.1:1', key = '${GATEBOT_SECRET}' }\n"
	)
	for text, want := range map[string]string{
		"": "both missing",
		"telegram.token = '${TELEGRAM_BOT_TOKEN}'": "line 1: telegram.token needs the environment variable TELEGRAM_BOT_TOKEN",
		"telegram.token = 'YOUR_TOKEN'":            "placeholder",
		"telegram.token = '" + token[5:] + "'":     "@BotFather",
		"discord.token = '" + token + "'":          "Developer Portal",
		"discord.token = '“abc”'":                  "curly quote",
		bot + "listen = ':8790'":                   "can be reached from other machines",
		bot + "secret = 'short'":                   "too short",
		kev + "decision.model = 'kev/x'":           "line 2: decision.providers.kev.key needs",
	} {
		wantError(t, mustRead(t, text).CheckRun(), want)
	}
	for _, text := range []string{kev, bot + "listen = '[::1]:0'", bot + "listen = ':1'\nsecret = '0123456789abcdef'"} {
		if err := mustRead(t, text).CheckRun(); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}
