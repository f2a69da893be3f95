package daemon

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"gatebot/channels"
	"gatebot/internal/proxy"
)

// A platform is a bot account in use.
type platform struct {
	name    string
	channel channels.Channel
	// newProxy is called if there is a proxy agent, once the bot's identity is
	// known and before the first event. ctx ends when the daemon begins to stop.
	// The handler sees paths without the "/proxy/<agent>/<platform>".
	newProxy func(ctx context.Context, me channels.Identity, feed proxy.Feed, mark proxy.Mark) (http.Handler, error)

	// ready is closed once proxy is set.
	ready chan struct{}
	proxy http.Handler
}

// receive serves every platform until ctx ends or all have failed. One that
// fails does not take the other down.
func (d *Daemon) receive(ctx context.Context) (err error) {
	results := make(chan error)
	for _, p := range d.platforms {
		go func() {
			err := d.pipeline.Serve(ctx, p.name, func(me channels.Identity) error { return d.startProxy(ctx, p, me) })
			if err != nil {
				err = fmt.Errorf("%s: %w", p.name, err)
			}
			results <- err
		}()
	}
	for left := len(d.platforms) - 1; left >= 0; left-- {
		if err = <-results; err != nil && left > 0 {
			d.log.Error("a platform has stopped; fix the cause and restart gatebot", "error", err)
		}
	}
	return err
}

func (d *Daemon) startProxy(ctx context.Context, p *platform, me channels.Identity) (err error) {
	name := d.config.Proxy()
	if name == "" {
		return nil
	}
	mark := proxy.Mark(d.config.Agents[name].Mark)
	if d.config.Agents[name].Deliver == "filter" {
		mark = proxy.MarkNone
	}
	if p.proxy, err = p.newProxy(ctx, me, d.pipeline.Feed(p.name, name), mark); err == nil {
		close(p.ready)
	}
	return err
}

// proxyPath is where a platform's proxy is served.
func (d *Daemon) proxyPath(p *platform) string { return "/proxy/" + d.config.Proxy() + "/" + p.name }

func (d *Daemon) mountProxies() {
	if d.config.Proxy() == "" {
		return
	}
	for _, p := range d.platforms {
		d.mux.Handle(d.proxyPath(p)+"/", http.StripPrefix(d.proxyPath(p), p))
	}
}

// ServeHTTP holds the assistant's first calls until the platform has answered
// ours, so that the two can be started together.
func (p *platform) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case <-p.ready:
		p.proxy.ServeHTTP(w, r)
	case <-time.After(5 * time.Second):
		http.Error(w, "gatebot has not reached "+p.name+" yet", http.StatusBadGateway)
	}
}
