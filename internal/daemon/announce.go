package daemon

import (
	"maps"
	"slices"

	"gatebot/channels"
	"gatebot/internal/config"
	"gatebot/internal/httpx"
)

// announce logs how the gate is set up.
func (d *Daemon) announce(cfg *config.Config) {
	policy := cfg.Policy(channels.Chat{})
	d.log.Info("started", "mode", policy.Mode, "model", policy.Model, "url", d.url, "data_dir", cfg.DataDir)
	d.announceRecipients(cfg)
	for _, agent := range cfg.Proxied() {
		for _, p := range d.platforms {
			d.log.Info("point the assistant's API URL here", "agent", agent, "platform", p.name, "url", d.url+proxyPath(agent, p))
		}
		if len(d.platforms) > 0 && !cfg.Agents[agent].MayDecline {
			d.log.Warn("the assistant must answer every guess, so it will often butt in; "+
				"set may_decline = true (or GATEBOT_MAY_DECLINE=true) to let it stay silent", "agent", agent)
		}
	}
}

// announceRecipients names each server that gets chat text, and says which are
// on other machines.
func (d *Daemon) announceRecipients(cfg *config.Config) {
	say := func(kind, name, url string) {
		switch {
		case url == "":
		case httpx.IsLocal(url):
			d.log.Info("chat text goes to a local server", kind, name, "at", httpx.Origin(url))
		default:
			d.log.Warn("chat text goes to a remote server", kind, name, "at", httpx.Origin(url))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Agents)) {
		say("agent", name, cfg.Agents[name].URL)
	}
	for _, model := range cfg.Models() {
		provider, _ := config.SplitModel(model)
		say("model", model, cfg.Decision.Providers[provider].URL)
	}
	say("transcribe", cfg.Transcribe.Model, cfg.Transcribe.URL)
}
