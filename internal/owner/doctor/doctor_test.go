package doctor

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/daemon"
	"gatebot/internal/store"
	"gatebot/internal/testing/fake/fakediscord"
	"gatebot/internal/testing/fake/fakesystemone"
	"gatebot/internal/testing/fake/faketelegram"
)

const key = "sk-never-shown"

// A patient is a sound set-up, for a test to spoil.
type patient struct {
	*testing.T
	telegram *faketelegram.Server
	discord  *fakediscord.Server
	// keys is the config, with each value as TOML.
	keys    map[string]string
	mode    os.FileMode
	options Options
	dir     string
}

func newPatient(t *testing.T) *patient {
	p := &patient{T: t, telegram: faketelegram.New(t), discord: fakediscord.New(t), dir: t.TempDir(), mode: 0o600}
	p.keys = map[string]string{"allow": fmt.Sprintf(`["telegram:-1001", "discord:%s", "discord:%s"]`, fakediscord.GuildID, fakediscord.ChannelID)}
	p.set("data_dir", "state/data", "listen", "127.0.0.1:0", "decision.timeout", "30s",
		"telegram.token", faketelegram.Token, "telegram.api_url", p.telegram.URL,
		"discord.token", fakediscord.Token, "discord.api_url", p.discord.APIURL)
	p.telegram.Say(faketelegram.Group(-1001), faketelegram.Person(7, "Lera"), "hello")
	return p
}

func (p *patient) set(pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		p.keys[pairs[i]] = fmt.Sprintf("%q", pairs[i+1])
	}
}

func (p *patient) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *patient) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	p.Cleanup(server.Close)
	return server.URL
}

func (p *patient) answering(status int, body string) string {
	return p.serve(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func (p *patient) broken() string {
	return p.serve(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
}

func (p *patient) agent(kind, url string) {
	p.set("agents.a.kind", kind, "agents.a.url", url, "agents.a.key", key)
}

func (p *patient) model(judge func(fakesystemone.Request) fakesystemone.Opinion) {
	p.set("decision.model", "kev/m", "decision.providers.kev.url", fakesystemone.New(p, judge).URL, "decision.providers.kev.key", key)
}

// botIs has Telegram give that status for the bot in every group.
func (p *patient) botIs(status string) {
	target, err := url.Parse(p.telegram.URL)
	p.must(err)
	p.set("telegram.api_url", p.serve(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/getChatMember") {
			fmt.Fprintf(w, `{"ok":true,"result":{"status":%q}}`, status)
			return
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
}

func (p *patient) database() string {
	dir := filepath.Join(p.dir, "state/data")
	db, err := store.Open(p.Context(), dir, slog.New(slog.DiscardHandler))
	p.must(err)
	p.must(db.Close())
	return filepath.Join(dir, store.FileName)
}

// examine returns the findings, a line each: those that are ok, and the rest.
func (p *patient) examine() (well, unwell string) {
	var text string
	for name, value := range p.keys {
		text += name + " = " + value + "\n"
	}
	path := filepath.Join(p.dir, "config.toml")
	p.must(os.WriteFile(path, []byte(text), 0o600))
	p.must(os.Chmod(path, p.mode))
	cfg, err := config.Load(path)
	p.must(err)
	for f := range Check(p.Context(), cfg, p.options) {
		if line := fmt.Sprintf("%s %s: %s | %s\n", f.Status, f.Subject, f.Detail, f.Fix); f.Status == OK {
			well += line
		} else {
			unwell += line
		}
	}
	for _, secret := range []string{key, faketelegram.Token, fakediscord.Token} {
		if strings.Contains(well+unwell, secret) {
			p.Errorf("a secret is shown:\n%s%s", well, unwell)
		}
	}
	return well, unwell
}

func TestAModelIsFoundUnderOllamasDefaultTag(t *testing.T) {
	p := newPatient(t)
	p.agent("openai", p.answering(200, `{"data":[{"id":"llama3.2:latest"}]}`))
	p.set("agents.a.model", "llama3.2")
	if well, unwell := p.examine(); !strings.Contains(well, "agent a: its server is up, and lists") {
		t.Errorf("the model was not found:\n%s%s", well, unwell)
	}
}

func TestASoundSetUpIsLeftUntouched(t *testing.T) {
	p := newPatient(t)
	var turns atomic.Int32
	agent := p.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			turns.Add(1)
		} else if r.URL.Path == "/v1/models" && r.Header.Get("Authorization") == "Bearer "+key {
			_, _ = io.WriteString(w, `{"data":[{"id":"quick"}]}`)
		}
	})
	p.agent("openai", agent+"/v1/chat/completions")
	p.model(fakesystemone.Always(fakesystemone.Opinion{Yes: 1}))
	p.set("agents.a.model", "quick", "agents.b.kind", "webhook", "agents.b.url", agent+"/hook", "agents.main.kind", "proxy",
		"routes.default", "main", "decision.fallback", "builtin", "transcribe.url", p.answering(200, `{"text":""}`))

	well, unwell := p.examine()
	for _, want := range []string{
		"holds nothing yet", "@asya_bot", "privacy mode is off", "intent is on", "transcribe: it took", "model builtin: it decided",
		"model kev/m: it decided", "agent a: its server is up, and lists", "agent b: its server is up", "/proxy/main/discord",
	} {
		if !strings.Contains(well, want) || unwell != "" {
			t.Fatalf("want %q and no fault in\n%s%s", want, well, unwell)
		}
	}
	files, _ := os.ReadDir(p.dir)
	if len(files) != 1 || turns.Load() != 0 || len(p.telegram.Calls("getUpdates"))+len(p.telegram.Sent())+len(p.discord.Calls("POST", "")) != 0 {
		t.Errorf("the doctor left files, woke an agent, or took or sent a message: %v", files)
	}
}

func TestOverridesAndEachAssistantAreListed(t *testing.T) {
	p := newPatient(t)
	p.botIs("administrator")
	p.set("gate.mode", "shadow", "agents.a.kind", "proxy", "agents.b.kind", "proxy", "routes.default", "a")
	p.must(daemon.Override(p.Context(), filepath.Dir(p.database()), []config.Override{
		{Mode: gate.ModeGate}, {Chat: "telegram:-1001", Model: "builtin", Reply: new(0.4)},
	}, slog.New(slog.DiscardHandler)))
	well, unwell := p.examine()
	for _, want := range []string{
		"overrides: all chats: mode gate, in place of shadow from ", "telegram:-1001: reply threshold 0.4 for builtin, in place of the model's own",
		"/proxy/a/telegram", "/proxy/b/telegram", "agent b: it must answer every guess",
	} {
		if !strings.Contains(well, want) || unwell != "" {
			t.Fatalf("want %q and no fault in\n%s%s", want, well, unwell)
		}
	}
}

// faults pairs a way to spoil the set-up with the one finding that it must give.
var faults = map[string]func(*patient){
	`fail config: .*line \d+: telegram.token is still a placeholder`: func(p *patient) { p.set("telegram.token", "YOUR_TOKEN") },
	`warn config: no chat is allowed.* \| .*allow`:                   func(p *patient) { p.keys["allow"] = "[]" },
	`warn config: every user.* \| chmod o-r`:                         func(p *patient) { p.mode = 0o644 },

	`fail data folder: .*not a directory \| set data_dir`: func(p *patient) { p.set("data_dir", "config.toml/data") },
	`fail data folder: .*gatebot.db.*rebuilds`:            func(p *patient) { p.must(os.WriteFile(p.database(), []byte("scribble"), 0o600)) },
	`warn data folder: other users.* \| chmod 700`: func(p *patient) {
		path := p.database()
		p.must(os.Chmod(path, 0o644))
		p.must(os.Chmod(filepath.Dir(path), 0o755))
	},

	`fail listen: .*in use \| set listen`: func(p *patient) { p.set("listen", p.answering(404, "")[len("http://"):]) },
	`fail listen: .*not healthy: another program is polling`: func(p *patient) {
		p.set("listen", p.answering(503, `{"ok":false,"problem":"another program is polling"}`)[len("http://"):])
	},
	`warn listen: .*agent fast is down`: func(p *patient) {
		p.set("listen", p.answering(200, `{"ok":true,"down":["agent fast"]}`)[len("http://"):])
	},

	`fail telegram: the token was refused \| .*@BotFather`:                              func(p *patient) { p.set("telegram.token", "1:"+key) },
	`fail telegram: .*EOF \| .*network`:                                                 func(p *patient) { p.set("telegram.api_url", p.broken()) },
	`fail telegram: .*named no bot \| .*telegram.api_url`:                               func(p *patient) { p.set("telegram.api_url", p.answering(200, "<html>")) },
	`fail telegram: .*502 Bad Gateway \| try again`:                                     func(p *patient) { p.telegram.Fail("getMe", 1, faketelegram.Fault{Status: 502}) },
	`warn telegram: privacy mode is on.* \| .*/setprivacy`:                              func(p *patient) { p.telegram.SetPrivacy(true) },
	`fail telegram: .*webhook.* \| .*deleteWebhook`:                                     func(p *patient) { p.telegram.SetWebhook("http://127.0.0.1:1/" + key) },
	`warn telegram: .*not in the allowed chat -1001 `:                                   func(p *patient) { p.telegram.Fail("getChat", 1, faketelegram.Fault{Status: 400}) },
	`warn telegram: the bot is no admin of -1001, .*no reactions.* \| make it an admin`: func(p *patient) { p.botIs("member") },

	`fail discord: the token was refused \| reset it`:       func(p *patient) { p.set("discord.token", key) },
	`fail discord: .*intent is off.* \| .*Privileged`:       func(p *patient) { p.discord.DenyIntents(fakediscord.IntentMessageContent) },
	`warn discord: .*cannot see.* 5 \| .*client_id=\d+`:     func(p *patient) { p.keys["allow"] = `["discord:5"]` },
	`warn discord: Discord did not say whether the Message`: func(p *patient) { p.discord.Fail(fakediscord.Fault{Path: "/applications", Status: 500}) },

	`fail model builtin: .*cannot answer \[decision.rubric\]`: func(p *patient) { p.set("decision.rubric.yes", "Cats") },
	`fail model kev/m: .*401.*check the provider's key`:       func(p *patient) { p.model(fakesystemone.Always(fakesystemone.Status(401))) },
	`fail model onnx/multilingual-minilm: .*(models download|cgo)`: func(p *patient) {
		p.set("decision.model", "onnx/multilingual-minilm", "decision.onnx.dir", "empty")
	},
	`fail model kev/m: it took.* \| set timeout = `: func(p *patient) {
		p.set("decision.timeout", "1ms")
		p.model(func(fakesystemone.Request) fakesystemone.Opinion {
			time.Sleep(2 * time.Millisecond)
			return fakesystemone.Opinion{}
		})
	},
	`fail model kev/m: it took.*passes unconfirmed \| set confirm_timeout = `: func(p *patient) {
		p.model(func(fakesystemone.Request) fakesystemone.Opinion {
			time.Sleep(2 * time.Millisecond)
			return fakesystemone.Opinion{}
		})
		p.set("decision.model", "builtin", "decision.confirm", "kev/m", "decision.confirm_timeout", "1ms")
	},
	`warn config: decision.confirm names the model that judges`: func(p *patient) { p.set("decision.confirm", "builtin") },
	`fail transcribe: .*reads Ogg Opus`:                         func(p *patient) { p.set("transcribe.url", p.answering(400, key)) },

	`fail agent a: .*EOF \| start the agent`:        func(p *patient) { p.agent("webhook", p.broken()+"/"+key) },
	`fail agent a: .*401.* \| check agents.a.key`:   func(p *patient) { p.agent("openai", p.answering(401, key)) },
	`warn agent a: .*502.* \| check agents.a.url.*`: func(p *patient) { p.agent("webhook", p.answering(502, key)) },
	`warn agent a: .*does not list the model "quik", but has 1, such as "quick"`: func(p *patient) {
		p.agent("openai", p.answering(200, `{"data":[{"id":"quick"}]}`))
		p.set("agents.a.model", "quik")
	},
	`fail agent a: .*not a chat completion`: func(p *patient) {
		p.agent("openai", p.answering(200, "<html>"))
		p.options.AskAgents = true
	},
	`warn agent a: .*said nothing`: func(p *patient) {
		p.agent("webhook", p.answering(204, ""))
		p.options.AskAgents = true
	},
}

func TestEachFaultIsFoundWithItsFix(t *testing.T) {
	for want, spoil := range faults {
		t.Run(strings.Split(want, ":")[0], func(t *testing.T) {
			p := newPatient(t)
			spoil(p)
			if _, got := p.examine(); !regexp.MustCompile("^" + want + ".*\n$").MatchString(got) {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}
