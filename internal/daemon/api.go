package daemon

import (
	"context"

	"gatebot/channels"
	"gatebot/internal/api"
	"gatebot/internal/config"
)

func (d *Daemon) mountAPI() {
	if d.config.APIKey != "" {
		api.Mount(d.mux, d.pipeline)
	}
}

// receiveAll is receive, with the verdict API if that is on. The API outlasts
// platforms that have failed.
func (d *Daemon) receiveAll(ctx context.Context) error {
	if d.config.APIKey == "" {
		return d.receive(ctx)
	}
	served := make(chan error)
	go func() { served <- d.pipeline.Serve(ctx, config.API, func(channels.Identity) error { return nil }) }()
	if err := d.receive(ctx); err != nil {
		d.log.Error("a platform has stopped; fix the cause and restart gatebot", "error", err)
	}
	return <-served
}
