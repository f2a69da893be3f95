package main

import (
	"context"
	"errors"
	"io/fs"

	"gatebot/internal/config"
	"gatebot/internal/store"
)

// withOverrides adds to cfg what the owner has set on the page or with calibrate --apply.
func (a *app) withOverrides(ctx context.Context, cfg *config.Config) *config.Config {
	db, err := store.OpenReadOnly(ctx, cfg.DataDir)
	if err == nil {
		defer db.Close()
		cfg, err = db.Overridden(ctx, cfg)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && ctx.Err() == nil {
		a.log.Warn("going by the config alone, as the settings made on the page cannot be read", "error", err)
	}
	return cfg
}
