package doctor

import (
	"cmp"
	"context"

	"gatebot/internal/store"
)

// overrides lists what the data folder sets in place of the config.
func (d *doctor) overrides(ctx context.Context, r *report) {
	db, err := store.OpenReadOnly(ctx, d.cfg.DataDir)
	if err != nil {
		return // the data folder's check has said why
	}
	defer db.Close()
	cfg, err := db.Overridden(ctx, d.cfg)
	if err != nil {
		r.fail(err.Error(), "gatebot run rebuilds a damaged database")
		return
	}
	for _, o := range cfg.Overrides() {
		r.ok("%s: %s; Reset on the page takes that back", cmp.Or(o.Chat, "all chats"), cfg.Describe(o))
	}
}
