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
	p.changeSettings(func(s *Settings) {
		for _, o := range overrides {
			p.store.SaveOverride(o)
		}
		s.Config = s.Config.WithOverrides(overrides)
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
	if err := p.store.SetLabel(ctx, seq, label, agent); err != nil {
		return err
	}
	return p.loadExamples(ctx)
}

func (p *Pipeline) loadExamples(ctx context.Context) (err error) {
	p.changeSettings(func(s *Settings) {
		var examples map[string][]string
		if examples, err = p.store.Examples(context.WithoutCancel(ctx)); err == nil {
			s.Config = s.Config.WithExamples(examples)
		}
	})
	return err
}

func (p *Pipeline) changeSettings(change func(*Settings)) {
	p.settingsMu.Lock()
	defer p.settingsMu.Unlock()
	s := p.Settings()
	change(&s)
	p.settings.Store(&s)
}
