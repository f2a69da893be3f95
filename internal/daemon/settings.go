package daemon

import (
	"context"
	"fmt"

	"gatebot/internal/config"
	"gatebot/internal/model/providers"
	"gatebot/internal/pipeline"
	"gatebot/internal/transcribe"
	"gatebot/router"
	"gatebot/router/openai"
	"gatebot/router/webhook"
)

// newSettings builds all that a reload can replace.
func (d *Daemon) newSettings(ctx context.Context, cfg *config.Config) (pipeline.Settings, error) {
	g, err := d.models.Gate(ctx, cfg, providers.Options{})
	if err != nil {
		return pipeline.Settings{}, err
	}
	settings := pipeline.Settings{Config: cfg, Gate: g, Router: NewRouter(cfg)}
	if cfg.Transcribe.URL != "" {
		settings.Transcriber = transcribe.New(cfg.Transcribe)
	}
	return settings, nil
}

// NewRouter returns a router over the config's HTTP agents.
func NewRouter(cfg *config.Config) *router.Router {
	agents := map[string]router.Agent{}
	for name, a := range cfg.Agents {
		switch a.Kind {
		case config.KindOpenAI:
			agents[name] = openai.New(openai.Config{
				URL: a.URL, Key: a.Key, Headers: a.Headers, Timeout: a.Timeout,
				Model: a.Model, System: a.System, SessionHeader: a.SessionHeader, SessionField: a.SessionField,
			})
		case config.KindWebhook:
			agents[name] = webhook.New(webhook.Config{URL: a.URL, Key: a.Key, Headers: a.Headers, Timeout: a.Timeout, Secret: a.Secret})
		}
	}
	return router.New(agents)
}

// A Reload is a config that was read again, or why it could not be.
type Reload struct {
	Config *config.Config
	Err    error
}

func (d *Daemon) reloadOn(ctx context.Context, reloads <-chan Reload) {
	for {
		select {
		case <-ctx.Done():
			return
		case r := <-reloads:
			if r.Err == nil {
				r.Err = d.reload(ctx, r.Config)
			}
			if d.metrics.Reloaded(r.Err); r.Err != nil {
				d.log.Error("the config was not reloaded, and the old one stays in force", "error", r.Err)
			}
		}
	}
}

// reload builds everything before it swaps anything.
func (d *Daemon) reload(ctx context.Context, cfg *config.Config) error {
	if key := fixedKeyChanged(d.config, cfg); key != "" {
		return fmt.Errorf("%s has changed, which takes a restart", key)
	}
	settings, err := d.newSettings(ctx, cfg)
	if err != nil {
		return err
	}
	d.pipeline.Reload(settings)
	d.announceRecipients(cfg)
	d.log.Info("reloaded the config")
	return nil
}

// fixedKeyChanged names a changed setting that only a start can apply, or returns "".
func fixedKeyChanged(was, now *config.Config) string {
	oldProxy, newProxy := was.Agents[was.Proxy()], now.Agents[now.Proxy()]
	switch {
	case was.DataDir != now.DataDir:
		return "data_dir"
	case was.Listen != now.Listen:
		return "listen"
	case was.PageURL != now.PageURL:
		return "page_url"
	case was.Secret != now.Secret:
		return "secret"
	case was.Telegram != now.Telegram:
		return "[telegram]"
	case was.Discord != now.Discord:
		return "[discord]"
	case was.Proxy() != now.Proxy(), oldProxy.Deliver != newProxy.Deliver, oldProxy.Mark != newProxy.Mark:
		return "the proxy agent"
	}
	return ""
}
