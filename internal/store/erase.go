package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// eraseStep is how many rows one commit erases, so that new messages get in between.
const eraseStep = 200

// deleteRows deletes a table's rows that match a condition, and returns how many
// that was. It finds them without holding the database's lock.
func (s *Store) deleteRows(ctx context.Context, table, condition string, args ...any) (int64, error) {
	ids, err := all(ctx, s.Spare, scanOne[int64], fmt.Sprintf("SELECT rowid FROM %s WHERE %s", table, condition), args...)
	for done := 0; done < len(ids); done += eraseStep {
		step := ids[done:min(done+eraseStep, len(ids))]
		s.queue(write{"DELETE FROM " + table + " WHERE rowid IN (SELECT value FROM json_each(?))", []any{toJSON(step)}})
		if err := s.Sync(ctx); err != nil {
			return int64(done), err
		}
	}
	return int64(len(ids)), err
}

// scrub finishes an erasure. SQLite has zeroed the deleted text in the
// database, but the write-ahead log still holds copies.
func (s *Store) scrub(ctx context.Context) error {
	s.queue(write{query: "DELETE FROM deliveries WHERE NOT EXISTS (SELECT 1 FROM events WHERE seq = deliveries.seq)"})
	if err := s.Sync(ctx); err != nil {
		return err
	}
	for range 5 {
		var busy, frames, done int
		err := s.writer.Load().QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &done)
		if err != nil || busy == 0 {
			return err
		}
		time.Sleep(100 * time.Millisecond) // the background checkpoint may be running
	}
	return errors.New("erased, but copies stay in the write-ahead log while another program reads the database; try again when it is done")
}
