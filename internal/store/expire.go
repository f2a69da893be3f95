package store

import (
	"context"
	"os"
	"path/filepath"
	"time"
)

// Expire erases the events and turns from before a time, and returns how many
// events that was. Labels stay.
func (s *Store) Expire(ctx context.Context, before time.Time) (int64, error) {
	for _, path := range DamagedCopies(filepath.Dir(s.path), before) {
		if err := os.Remove(path); err != nil {
			s.log.Warn("cannot delete an expired copy of the database", "error", err)
		}
	}
	// Every row is looked at, since after a wrong clock the oldest are not the first.
	events, err := s.deleteRows(ctx, "events", "arrived < ?1", before.UnixNano())
	if err != nil {
		return events, err
	}
	turns, err := s.deleteRows(ctx, "turns", "started < ?1", before.UnixNano())
	if err != nil || events+turns == 0 {
		return events, err
	}
	return events, s.scrub(ctx)
}
