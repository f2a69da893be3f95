//go:build interop

package interop

import (
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

type object = map[string]any

// openClawKey is the token of OpenClaw's own HTTP API.
const openClawKey = "test-gateway-token-0123456789"

// An openClaw is OpenClaw's gateway.
type openClaw struct {
	*program
	url    string // of its OpenAI-compatible API
	config object
}

// newOpenClaw prepares OpenClaw with the given "channels" section. Each of env is NAME=value.
func newOpenClaw(t *testing.T, model *llm, channels object, env ...string) *openClaw {
	requireOffline(t)
	node := installed(t, "openclaw/node/bin/node")
	p := newProgram(t, "OpenClaw", node, installed(t, "openclaw/node_modules/openclaw/openclaw.mjs"), "gateway")
	port := freePort(t)
	off := object{"enabled": false}
	config := object{
		"gateway": object{
			"mode": "local", "bind": "loopback", "port": port, "controlUi": off,
			"auth": object{"mode": "token", "token": openClawKey},
			"http": object{"endpoints": object{"chatCompletions": object{"enabled": true}}},
		},
		"update": object{"checkOnStart": false}, "telemetry": off, "cron": off,
		"discovery": object{"mdns": object{"mode": "off"}},
		"logging":   object{"file": filepath.Join(p.home, "openclaw.log")},
		"models": object{"mode": "replace", "catalogRefresh": off, "providers": object{"local": object{
			"baseUrl": model.url, "apiKey": "x", "api": "openai-completions",
			"models": []object{{"id": "m", "name": "m", "contextWindow": 128000, "maxTokens": 4096}},
		}}},
		"agents": object{"defaults": object{
			"model": object{"primary": "local/m"}, "skipBootstrap": true, "heartbeat": object{"every": "0m"},
		}},
		"tools":    object{"profile": "minimal"},
		"plugins":  object{"allow": slices.AppendSeq([]string{}, maps.Keys(channels)), "slots": object{"memory": "none"}},
		"channels": channels,
	}
	p.env = append(p.env,
		"PATH="+filepath.Dir(node)+":"+os.Getenv("PATH"),
		"OPENCLAW_CONFIG_PATH="+p.writeJSON("openclaw.json", config), "OPENCLAW_STATE_DIR="+filepath.Join(p.home, "state"),
		"OPENCLAW_NO_RESPAWN=1", "OPENCLAW_NO_AUTO_UPDATE=1", "OPENCLAW_DISABLE_BONJOUR=1",
		// Shared between runs, it shortens every start but the first.
		"NODE_COMPILE_CACHE="+filepath.Join(installed(t, "openclaw"), "compile-cache"))
	p.env = append(p.env, env...)
	return &openClaw{p, "http://127.0.0.1:" + strconv.Itoa(port) + "/v1", config}
}

// reload has OpenClaw take up a change to its config, which spares a slow start.
func (c *openClaw) reload() {
	applied := regexp.MustCompile(`config (hot reload|change) applied`)
	count := func() int { return len(applied.FindAllString(c.printed(), -1)) }
	before := count()
	c.writeJSON("openclaw.json", c.config)
	c.await("the new config to apply", func() bool { return count() > before })
}

// newHermes prepares Hermes Agent's gateway. settings go at the top level of
// its config.yaml, and each of env is NAME=value.
func newHermes(t *testing.T, model *llm, settings object, env ...string) *program {
	requireOffline(t)
	p := newProgram(t, "Hermes", installed(t, "hermes/bin/hermes"), "gateway", "run", "-v")
	off := object{"enabled": false}
	config := object{
		"model":         object{"provider": "custom", "base_url": model.url, "api_key": "x", "default": "m", "context_length": 128000},
		"auxiliary":     object{"title_generation": off},
		"security":      object{"tirith_enabled": false, "allow_lazy_installs": false},
		"model_catalog": off, "curator": off,
	}
	maps.Copy(config, settings)
	p.writeJSON("config.yaml", config)

	// Some of its look-ups on the internet have no switch, so they meet a proxy that refuses them.
	deadEnd := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(deadEnd.Close)
	p.env = append(p.env,
		"HERMES_HOME="+p.home, "PYTHONUNBUFFERED=1", "HERMES_DISABLE_LAZY_INSTALLS=1", "HERMES_TELEGRAM_DISABLE_FALLBACK_IPS=1",
		// Hermes asks whether Telegram's host is exempt, even when it calls another.
		"HTTPS_PROXY="+deadEnd.URL, "NO_PROXY=127.0.0.1,api.telegram.org")
	p.env = append(p.env, env...)
	return p
}

// requireOffline makes sure that an assistant cannot reach the real platforms,
// whose addresses both have in their fallbacks and tools.
func requireOffline(t *testing.T) {
	t.Helper()
	addresses, err := net.InterfaceAddrs()
	if err != nil || slices.ContainsFunc(addresses, func(a net.Addr) bool { return !a.(*net.IPNet).IP.IsLoopback() }) {
		t.Fatal("this test needs loopback as its only network, which .ci/interop arranges where unshare is allowed")
	}
}

func (p *program) writeJSON(name string, value any) string {
	p.t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		p.t.Fatal(err)
	}
	return p.writeFile(name, data)
}

func freePort(t *testing.T) int {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}
