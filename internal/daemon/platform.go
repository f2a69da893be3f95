package daemon

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"gatebot/channels"
	"gatebot/internal/config"
	"gatebot/internal/proxy"
)

// A platform is a bot account in use.
type platform struct {
	name    string
	channel channels.Channel
	// newProxy is called for each proxied assistant, once the bot's identity is
	// known and before the first event. ctx ends when the daemon begins to stop.
	newProxy func(ctx context.Context, me channels.Identity, agent string) (assistantProxy, error)

	// ready is closed once proxies is filled.
	ready   chan struct{}
	proxies map[string]assistantProxy
}

// An assistantProxy serves one assistant on one platform. It sees paths without their proxyPath.
type assistantProxy interface {
	http.Handler
	Close()
}

// receive serves every platform until ctx ends or all have failed. One that
// fails does not take the other down.
func (d *Daemon) receive(ctx context.Context) (err error) {
	results := make(chan error)
	for _, p := range d.platforms {
		go func() {
			err := d.pipeline.Serve(ctx, p.name, func(me channels.Identity) error { return d.startProxies(ctx, p, me) })
			// The HTTP server does not wait for sockets, whose last confirmations must reach the store.
			var closing sync.WaitGroup
			for _, proxy := range p.proxies {
				closing.Go(proxy.Close)
			}
			closing.Wait()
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

func (d *Daemon) startProxies(ctx context.Context, p *platform, me channels.Identity) error {
	p.proxies = map[string]assistantProxy{}
	for _, agent := range d.config.Proxied() {
		proxy, err := p.newProxy(ctx, me, agent)
		if err != nil {
			return err
		}
		p.proxies[agent] = proxy
	}
	close(p.ready)
	return nil
}

func markOf(agent config.Agent) proxy.Mark {
	if agent.Deliver == "filter" {
		return proxy.MarkNone
	}
	return proxy.Mark(agent.Mark)
}

// proxyPath is where an assistant's proxy for a platform is served.
func proxyPath(agent string, p *platform) string { return "/proxy/" + agent + "/" + p.name }

func (d *Daemon) mountProxies() {
	for _, agent := range d.config.Proxied() {
		for _, p := range d.platforms {
			d.mux.Handle(proxyPath(agent, p)+"/", http.StripPrefix(proxyPath(agent, p), p.handler(agent)))
		}
	}
}

// handler holds an assistant's first calls until the platform has answered ours,
// so that the two can be started together.
func (p *platform) handler(agent string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-p.ready:
			p.proxies[agent].ServeHTTP(w, r)
		case <-time.After(5 * time.Second):
			http.Error(w, "gatebot has not reached "+p.name+" yet", http.StatusBadGateway)
		}
	}
}
