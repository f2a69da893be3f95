package doctor

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"time"

	"gatebot/internal/config"
	"gatebot/internal/daemon"
	"gatebot/internal/httpx"
	"gatebot/router"
)

func (d *doctor) agent(ctx context.Context, r *report, name string) {
	switch a := d.cfg.Agents[name]; {
	case a.Kind == config.KindProxy:
		d.proxyAgent(r, name)
	case a.URL == "": // the config's finding says why
	case d.options.AskAgents:
		d.askAgent(ctx, r, name)
	default:
		probeAgent(ctx, r, a, "agents."+name)
	}
}

func (d *doctor) proxyAgent(r *report, name string) {
	if d.cfg.Telegram.Token == "" && d.cfg.Discord.Token == "" {
		return
	}
	if d.cfg.Telegram.Token != "" {
		r.ok("the assistant's Telegram API URL must be %s/proxy/%s/telegram", d.ownURL(), name)
	}
	if d.cfg.Discord.Token != "" {
		r.ok("the assistant's Discord API URL must be %s/proxy/%s/discord", d.ownURL(), name)
	}
	if !d.cfg.Agents[name].MayDecline {
		r.ok("it must answer every guess; with may_decline = true (or GATEBOT_MAY_DECLINE=true) it may stay silent")
	}
}

// probeAgent learns what it can of an agent without waking it.
func probeAgent(ctx context.Context, r *report, a config.Agent, section string) {
	method, target, headers := http.MethodOptions, a.URL, bearer(a.Key)
	if a.Kind == config.KindOpenAI {
		method, target = http.MethodGet, httpx.OpenAIURL(a.URL, "/models")
	}
	maps.Copy(headers, a.Headers)
	type model struct{ ID string }
	var list struct{ Data []model }
	// Ollama lists "llama3.2" as "llama3.2:latest".
	wanted := func(m model) bool { return m.ID == a.Model || m.ID == a.Model+":latest" }
	const tryIt = "`gatebot doctor --ask-agents` sends it a message"

	switch status, err := call(ctx, method, target, headers, &list); {
	case err != nil:
		r.fail(err.Error(), "start the agent, or correct "+section+".url")
	case status == http.StatusUnauthorized:
		r.fail(answered(a.URL, status), "check "+section+".key")
	case temporary(status) && status != http.StatusNotImplemented, status == http.StatusForbidden, status/100 == 3:
		r.warn(answered(a.URL, status), "check "+section+".url and its key; "+tryIt)
	case len(list.Data) == 0:
		r.ok("its server is up%s; %s", whereTextGoes(a.URL), tryIt)
	case a.Model != "" && !slices.ContainsFunc(list.Data, wanted):
		r.warn(fmt.Sprintf("its server does not list the model %q, but has %d, such as %q", a.Model, len(list.Data), list.Data[0].ID),
			"check "+section+".model; "+tryIt)
	default:
		r.ok("its server is up, and lists its models%s", whereTextGoes(a.URL))
	}
}

// askAgent sends a real turn, in a conversation of its own.
func (d *doctor) askAgent(ctx context.Context, r *report, name string) {
	start := time.Now()
	answer, err := daemon.NewRouter(d.cfg, slog.New(slog.DiscardHandler)).Answer(ctx, router.Turn{
		Key: "doctor-" + rand.Text(), Agent: name, Addressed: true, Reason: "direct",
		Chat: router.Chat{Key: "doctor", Title: "gatebot doctor"},
		Messages: []router.Message{{
			ID: "1", Time: start, Sender: router.Sender{ID: "doctor", Name: "gatebot doctor"},
			Text: "This is a test of the connection. Do nothing, and answer OK.",
		}},
	})
	switch {
	case err != nil:
		r.fail(err.Error(), "check that the agent is running, and [agents."+name+"]")
	case answer == "":
		r.warn("it took the message and said nothing, so nothing would be posted", "see docs/agents.md for what it should answer")
	default:
		r.ok("it answered in %v%s", rounded(time.Since(start)), whereTextGoes(d.cfg.Agents[name].URL))
	}
}
