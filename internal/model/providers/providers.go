// Package providers turns the model names of a config into guarded decision
// providers, and those into a gate.
package providers

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"gatebot/decision"
	"gatebot/decision/systemone"
	"gatebot/gate"
	"gatebot/internal/config"
)

// A Registry owns the models of one process. It is safe for concurrent use.
type Registry struct {
	log *slog.Logger

	mu      sync.Mutex
	local   map[any]*local
	servers map[systemone.Config]decision.Provider
}

// New returns a registry with nothing loaded.
func New(log *slog.Logger) *Registry {
	return &Registry{log: log, local: map[any]*local{}, servers: map[systemone.Config]decision.Provider{}}
}

// Options say how a gate is to be built.
type Options struct {
	// Wait makes Gate block until the models have loaded. Without it they load in the
	// background, and the gate fails open meanwhile.
	Wait bool
	// AlwaysAsk is gate.Config.AlwaysAsk.
	AlwaysAsk bool
}

// Gate returns a gate with every model that cfg names. It may be called again
// with a new config: models that are loaded stay so, those that failed to load
// are tried again, and those that it no longer names are freed a minute later.
//
// The error is a mistake in the config, or ctx's. A model that is missing or
// broken is logged and gives no decisions, so that its chats fail open.
func (r *Registry) Gate(ctx context.Context, cfg *config.Config, options Options) (*gate.Gate, error) {
	d := cfg.Decision
	sources := map[string]source{}
	for _, name := range cfg.Models() {
		s, err := r.source(cfg, name)
		if err != nil {
			return nil, err
		}
		if err := s.canAnswer(d.Rubric); err != nil {
			return nil, fmt.Errorf("the model %s cannot answer [decision.rubric]: %w", name, err)
		}
		sources[name] = s
	}
	for _, name := range cfg.SubjectModels() {
		if err := sources[name].canPickSubject(); err != nil {
			r.log.Warn("the agents' subjects are not used, though their names and patterns are", "model", name, "because", err)
		}
	}
	r.retireAll() // open takes back those that are still wanted
	models := map[string]gate.Model{}
	for name, s := range sources {
		var err error
		if models[name], err = r.open(ctx, name, s, options.Wait); err != nil {
			return nil, err
		}
	}
	return gate.New(gate.Config{
		Rubric: d.Rubric, Models: models, Fallback: d.Fallback, Timeout: d.Timeout,
		Confirm: d.Confirm, ConfirmTimeout: d.ConfirmTimeout, AlwaysAsk: options.AlwaysAsk,
	}), nil
}

// Model returns one model, whether or not cfg uses it. The name is as
// config.ResolveModel returns it. Errors and wait are as for Gate.
func (r *Registry) Model(ctx context.Context, cfg *config.Config, name string, wait bool) (gate.Model, error) {
	s, err := r.source(cfg, name)
	if err != nil {
		return gate.Model{}, err
	}
	return r.open(ctx, name, s, wait)
}

func (r *Registry) open(ctx context.Context, name string, s source, wait bool) (gate.Model, error) {
	m := gate.Model{Provider: s.provider, ID: s.id, Thresholds: s.thresholds, ReadsSubjects: s.canPickSubject() == nil}
	if s.load == nil {
		return m, nil
	}
	l := r.start(name, s)
	if wait {
		select {
		case <-l.done:
		case <-ctx.Done():
			return gate.Model{}, ctx.Err()
		}
	}
	m.Provider, m.Fits = decision.Guard(l, decision.GuardOptions{}), l.fits
	return m, nil
}

// start begins to load a model, unless it is loading or loaded.
func (r *Registry) start(name string, s source) *local {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l, ok := r.local[s.key]; ok && !l.failed() {
		l.retiring = nil
		return l
	}
	r.local[s.key] = startLocal(s.load, r.log.With("model", name))
	return r.local[s.key]
}

// grace outlasts any decision that an earlier gate has begun.
const grace = 2 * decision.MaxTimeout

// retireAll sets a timer to free each model after grace. A call to start cancels it.
func (r *Registry) retireAll() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, l := range r.local {
		var timer *time.Timer
		timer = time.AfterFunc(grace, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.local[key] == l && l.retiring == timer {
				delete(r.local, key)
				l.close()
			}
		})
		l.retiring = timer
	}
}

// Close frees the models, once those that are loading have finished.
func (r *Registry) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, l := range r.local {
		l.close()
	}
	clear(r.local)
}
