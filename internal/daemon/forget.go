package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"time"

	"gatebot/internal/store"
)

// Forget erases a chat or a person from a data folder, through the daemon if
// one is running there. It returns how many events that was.
func Forget(ctx context.Context, dataDir string, subject store.Subject, log *slog.Logger) (events int64, err error) {
	if _, err := os.Stat(filepath.Join(dataDir, store.FileName)); err != nil {
		return 0, fmt.Errorf("nothing is stored in this data folder; check --config: %w", err)
	}
	for _, path := range store.DamagedCopies(dataDir, time.Now()) {
		log.Warn("a damaged copy of the database cannot be edited; delete it to forget what it holds", "file", path)
	}
	db, err := store.Open(ctx, dataDir, log)
	if errors.Is(err, store.ErrInUse) {
		return ask(ctx, dataDir, forgetPath, subject)
	} else if err != nil {
		return 0, err
	}
	erasure, err := db.PlanErasure(ctx, subject, math.MaxInt64)
	if err == nil {
		events, err = db.Erase(ctx, erasure)
	}
	return events, errors.Join(err, db.Close())
}
