package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gatebot/internal/config"
	"gatebot/internal/owner/web"
)

// A Reloader says how and when the config is read again.
type Reloader struct {
	Load func() (*config.Config, error)
	// Each signal starts a reload.
	Signals <-chan os.Signal
}

type reloads struct {
	Reloader
	// mu allows one reload at a time.
	mu   sync.Mutex
	last atomic.Pointer[web.Reload]
}

// Reload has the daemon that runs in a data folder read its config again. A
// refusal is a ConfigError.
func Reload(ctx context.Context, dataDir string) error {
	_, err := ask(ctx, dataDir, reloadPath, struct{}{})
	if err != nil && !errors.Is(err, errUnreachable) {
		return ConfigError{err}
	}
	return err
}

func (d *Daemon) reloadOnSignals(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.reloads.Signals:
			_ = d.reload(ctx) // it has logged a refusal
		}
	}
}

// reload reads the config again, and shows a refusal in the log, the metrics and the page.
func (d *Daemon) reload(ctx context.Context) error {
	d.reloads.mu.Lock()
	defer d.reloads.mu.Unlock()
	err := d.replaceConfig(ctx)
	d.reloads.last.Store(&web.Reload{At: time.Now(), Refusal: err})
	if d.metrics.Reloaded(err); err != nil {
		d.log.Error("the config was not reloaded, and the old one stays in force", "error", err)
	}
	return err
}

// replaceConfig builds everything before it swaps anything.
func (d *Daemon) replaceConfig(ctx context.Context) error {
	cfg, err := d.reloads.Load()
	if err != nil {
		return err
	}
	if key := fixedKeyChanged(d.config, cfg); key != "" {
		return fmt.Errorf("%s has changed, which takes a restart", key)
	}
	settings, err := d.newSettings(ctx, cfg)
	if err != nil {
		return err
	}
	d.pipeline.Reload(settings)
	d.announceRecipients(cfg)
	d.announceOverrides()
	d.log.Info("reloaded the config")
	return nil
}

// announceOverrides logs the overrides, which explain why an edit of the config
// may have no effect.
func (d *Daemon) announceOverrides() {
	cfg := d.pipeline.Settings().Config
	for _, o := range cfg.Overrides() {
		d.log.Info("set on the page or by calibrate: "+cfg.Describe(o), "chat", cmp.Or(o.Chat, "all"))
	}
}

// fixedKeyChanged names a changed setting that only a start can apply, or returns "".
func fixedKeyChanged(was, now *config.Config) string {
	switch {
	case was.DataDir != now.DataDir:
		return "data_dir"
	case was.Listen != now.Listen:
		return "listen"
	case was.PageURL != now.PageURL:
		return "page_url"
	case was.Secret != now.Secret:
		return "secret"
	case was.APIKey == "" && now.APIKey != "": // the key itself may change
		return "[api]"
	case was.Telegram != now.Telegram:
		return "[telegram]"
	case was.Discord != now.Discord:
		return "[discord]"
	case !slices.Equal(was.Proxied(), now.Proxied()):
		return "the set of proxy agents"
	}
	for _, name := range was.Proxied() {
		switch before, after := was.Agents[name], now.Agents[name]; {
		case before.Deliver != after.Deliver:
			return "agents." + name + ".deliver"
		case before.Mark != after.Mark:
			return "agents." + name + ".mark"
		case before.AttachmentLinks != after.AttachmentLinks:
			return "agents." + name + ".attachment_links"
		}
	}
	return ""
}
