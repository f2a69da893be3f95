package pipeline

import (
	"cmp"
	"context"

	"gatebot/gate"
	"gatebot/internal/config"
)

// Override applies the owner's settings at once, and stores them. If the store
// fails they hold all the same, and are written when it recovers.
func (p *Pipeline) Override(ctx context.Context, overrides ...config.Override) error {
	for _, o := range overrides {
		if err := o.Check(); err != nil {
			return err
		}
	}
	p.changeConfig(func(cfg *config.Config) *config.Config {
		for _, o := range overrides {
			p.store.SaveOverride(o)
		}
		return cfg.WithOverrides(overrides)
	})
	cfg := p.Settings().Config
	for _, o := range overrides {
		p.log.Info("the owner has set "+cfg.Describe(o), "chat", cmp.Or(o.Chat, "all"))
	}
	return p.store.Sync(ctx)
}

// Label records the owner's word on a stored message. An empty label removes
// it. With an agent, the message becomes an example of that agent's subject.
func (p *Pipeline) Label(ctx context.Context, seq int64, label gate.Label, agent string) error {
	if err := p.store.SetRoute(ctx, seq, label, agent); err != nil {
		return err
	}
	return p.loadExamples(ctx)
}

func (p *Pipeline) loadOverrides(ctx context.Context) (err error) {
	p.changeConfig(func(cfg *config.Config) *config.Config {
		cfg, err = p.store.Overridden(ctx, cfg)
		return cfg
	})
	return err
}

func (p *Pipeline) loadExamples(ctx context.Context) (err error) {
	p.changeConfig(func(cfg *config.Config) *config.Config {
		var examples map[string][]string
		if examples, err = p.store.Examples(context.WithoutCancel(ctx)); err != nil {
			return cfg
		}
		return cfg.WithExamples(examples)
	})
	return err
}

func (p *Pipeline) dropExamples() {
	p.changeConfig(func(cfg *config.Config) *config.Config { return cfg.WithExamples(nil) })
}

func (p *Pipeline) changeConfig(change func(*config.Config) *config.Config) {
	p.settingsMu.Lock()
	defer p.settingsMu.Unlock()
	s := p.Settings()
	s.Config = change(s.Config)
	p.settings.Store(&s)
}

// setSettings carries the overrides and examples over to a new config.
func (p *Pipeline) setSettings(s Settings) {
	p.settingsMu.Lock()
	defer p.settingsMu.Unlock()
	old := p.Settings().Config
	s.Config = s.Config.WithOverrides(old.Overrides()).WithExamples(old.Examples())
	p.settings.Store(&s)
}
