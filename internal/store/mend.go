package store

import (
	"context"
	"time"
)

// mendEvery keeps damage that outlives a repair from filling the disk with copies.
const mendEvery = time.Hour

// noteFailure has the database mended if err says that it is damaged.
func (j *journal) noteFailure(err error) {
	if !isDamage(err) {
		return
	}
	j.mu.Lock()
	fresh := j.damage == nil && time.Since(j.mendedAt) > mendEvery
	if fresh {
		j.damage = err
	}
	j.mu.Unlock()
	if fresh {
		j.queue(write{query: "SELECT 1"}) // so that there is a commit, and Sync waits for it
	}
}

// Mending reports whether the database is damaged and not yet rebuilt.
func (j *journal) Mending() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.damage != nil
}

func (j *journal) mendIf(damage error) error {
	if damage == nil {
		return nil
	}
	if err := j.mend(context.Background(), damage); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.damage, j.mendedAt = nil, time.Now()
	return nil
}
