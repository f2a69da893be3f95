// Package daemon is the running gatebot: its platforms, its HTTP server, and
// how they start, reload and stop.
package daemon

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	"gatebot/channels"
	"gatebot/internal/config"
	"gatebot/internal/model/providers"
	"gatebot/internal/owner/metrics"
	"gatebot/internal/pipeline"
	"gatebot/internal/store"
)

// drainTimeout is how long work in flight may take after the signal to stop.
const drainTimeout = 10 * time.Second

// A Daemon is one run of the gate.
type Daemon struct {
	// config is the one that it started with. The pipeline has the one in force.
	config *config.Config
	log    *slog.Logger
	// console is for what the owner must see and no log may keep.
	console io.Writer

	store     *store.Store
	models    *providers.Registry
	platforms []*platform
	metrics   *metrics.Metrics
	pipeline  *pipeline.Pipeline
	mux       *http.ServeMux
	reloads   *reloads
	// url is where this machine reaches the server.
	url string
	// exposed says that other machines can reach it too.
	exposed bool
}

// Run runs the gate until ctx ends, or until every platform has stopped on a
// fault that only the owner can fix.
func Run(ctx context.Context, cfg *config.Config, reloader Reloader, log *slog.Logger, console io.Writer) (err error) {
	d := &Daemon{config: cfg, log: log, console: console, metrics: metrics.New(), mux: http.NewServeMux(), reloads: &reloads{Reloader: reloader}}
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	// The path of a message: channel, event log, gate, router.
	byName, err := d.openPlatforms()
	if err != nil {
		return ConfigError{err}
	}
	if d.store, err = store.Open(ctx, cfg.DataDir, log); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.store.Close()) }()
	d.models = providers.New(log)
	defer d.models.Close()
	settings, err := d.newSettings(ctx, cfg)
	if err != nil {
		return ConfigError{err}
	}
	listener, err := d.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	if d.pipeline, err = pipeline.New(ctx, d.store, byName, settings, d.metrics, log); err != nil {
		return err
	}

	d.mountStatus()
	d.mountWeb()
	d.mountProxies()
	d.mountAPI()
	defer d.mountCommands()()
	debug.FreeOSMemory() // reading a model takes three times what it keeps
	server := d.serve(listener)
	d.announce(d.pipeline.Settings().Config)
	d.announceOverrides()
	var background sync.WaitGroup
	background.Go(func() { d.reloadOnSignals(ctx) })

	err = d.receiveAll(ctx)

	stop()
	log.Info("stopping")
	background.Wait()
	d.drain(server)
	return err
}

// drain lets the assistant's calls and the running turns finish.
func (d *Daemon) drain(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close()
	}
	d.pipeline.Close(ctx)
}

// A ConfigError is a fault in the config that shows only once it is put to use.
type ConfigError struct{ error }

func (e ConfigError) Unwrap() error { return e.error }

func (d *Daemon) openPlatforms() (map[string]channels.Channel, error) {
	byName := map[string]channels.Channel{}
	for _, open := range []func() (*platform, error){d.openTelegram, d.openDiscord} {
		p, err := open()
		if err != nil {
			return nil, err
		}
		if p != nil {
			p.ready = make(chan struct{})
			d.platforms, byName[p.name] = append(d.platforms, p), p.channel
		}
	}
	if d.config.APIKey != "" {
		byName[config.API] = pipeline.NewCallers()
	}
	return byName, nil
}
