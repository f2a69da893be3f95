package daemon

import (
	"context"
	"log/slog"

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
	settings := pipeline.Settings{Config: cfg, Gate: g, Router: NewRouter(cfg, d.log)}
	if cfg.Transcribe.URL != "" {
		settings.Transcriber = transcribe.New(cfg.Transcribe)
	}
	return settings, nil
}

// NewRouter returns a router over the config's HTTP agents.
func NewRouter(cfg *config.Config, log *slog.Logger) *router.Router {
	agents := map[string]router.Agent{}
	for name, a := range cfg.Agents {
		switch a.Kind {
		case config.KindOpenAI:
			agents[name] = openai.New(openai.Config{
				URL: a.URL, Key: a.Key, Headers: a.Headers, Timeout: a.Timeout,
				Model: a.Model, System: a.System, SessionHeader: a.SessionHeader, SessionField: a.SessionField,
			})
		case config.KindWebhook:
			agents[name] = webhook.New(webhook.Config{
				URL: a.URL, Key: a.Key, Headers: a.Headers, Timeout: a.Timeout, Secret: a.Secret, Log: log,
			})
		}
	}
	return router.New(agents)
}
