package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxBacklog bounds the bytes that wait for a disk that refuses them.
	maxBacklog = 32 << 20
	// syncPatience is how long a disk may hang before it counts as failing.
	syncPatience = 5 * time.Second
	retryEvery   = time.Second
	// linger is how long a write waits for others: a few large commits cost far
	// less than many small ones.
	linger = time.Millisecond
	// checkpointEvery is how often the write-ahead log is folded in, off the path of commits.
	checkpointEvery = time.Second
)

// A write is one statement. None may break a constraint, as that would fail its
// batch for ever.
type write struct {
	query string
	args  []any
}

func (w write) size() int {
	n := 64 + 24*len(w.args)
	for _, arg := range w.args {
		switch arg := arg.(type) {
		case string:
			n += len(arg)
		case []byte:
			n += len(arg)
		}
	}
	return n
}

// A journal commits writes in order. All that is queued during one commit goes
// into the next, so a busy gate pays for few syncs.
type journal struct {
	writer atomic.Pointer[pool]
	log    *slog.Logger
	// mend replaces a damaged database, and writer with it.
	mend func(ctx context.Context, cause error) error

	mu      sync.Mutex
	waiting []write
	bytes   int
	// These count writes since the start.
	queued, committed int64
	failure           error
	// damage is why the database must be mended before the next commit.
	damage   error
	mendedAt time.Time
	changed  chan struct{} // closed and replaced after each try at a commit

	wake, dirty, stop chan struct{}
	running           sync.WaitGroup
}

func newJournal(log *slog.Logger, mend func(context.Context, error) error) *journal {
	return &journal{
		log: log, mend: mend,
		changed: make(chan struct{}), stop: make(chan struct{}),
		wake: make(chan struct{}, 1), dirty: make(chan struct{}, 1),
	}
}

func (j *journal) start(r *Reader) {
	j.running.Go(j.run)
	j.running.Go(func() { j.checkpoint(r) })
}

// queue adds writes that are committed together or not at all.
func (j *journal) queue(writes ...write) { j.queueWithin(maxBacklog, writes) }

// queueBulk is queue for new events. While the disk fails they are the first to
// be dropped, which leaves room for the writes that finish stored work.
func (j *journal) queueBulk(writes ...write) { j.queueWithin(maxBacklog*3/4, writes) }

func (j *journal) queueWithin(limit int, writes []write) {
	if len(writes) == 0 {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	size := 0
	for _, w := range writes {
		size += w.size()
	}
	if j.failure != nil && j.bytes+size > limit {
		return
	}
	j.bytes += size
	j.waiting = append(j.waiting, writes...)
	j.queued += int64(len(writes))
	nudge(j.wake)
}

// Sync waits until all earlier writes are on disk. While the store is failing
// it returns the failure at once.
func (j *journal) Sync(ctx context.Context) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	target := j.queued
	if j.committed >= target {
		return j.failure
	}
	for j.committed < target && j.failure == nil && ctx.Err() == nil {
		changed := j.changed
		j.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		j.mu.Lock()
	}
	if j.committed >= target {
		return nil
	}
	return errors.Join(j.failure, ctx.Err())
}

// Err returns why the store cannot be written, or nil if it can.
func (j *journal) Err() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.failure
}

func (j *journal) run() {
	for waitFor(j.wake, j.stop) {
		time.Sleep(linger)
		if j.flush() != nil && waitFor(time.After(retryEvery), j.stop) {
			nudge(j.wake)
		}
	}
}

// flush tries once to commit all that is waiting.
func (j *journal) flush() error {
	j.mu.Lock()
	batch, bytes, damage, target := j.waiting, j.bytes, j.damage, j.queued
	j.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}
	defer time.AfterFunc(syncPatience, func() { j.reportHang(target) }).Stop()
	err := j.mendIf(damage)
	if err == nil {
		err = j.commit(batch)
		j.noteFailure(err)
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	if err == nil {
		j.waiting = append([]write(nil), j.waiting[len(batch):]...)
		j.bytes -= bytes
		j.committed += int64(len(batch))
		nudge(j.dirty)
	}
	j.report(err)
	return err
}

func (j *journal) commit(batch []write) error {
	ctx, writer := context.Background(), j.writer.Load()
	prepared := map[string]*sql.Stmt{}
	for _, w := range batch {
		if prepared[w.query] == nil {
			stmt, err := writer.prepare(ctx, w.query)
			if err != nil {
				return err
			}
			prepared[w.query] = stmt
		}
	}
	return transact(ctx, writer, func(tx *sql.Tx) error {
		bound := map[string]*sql.Stmt{}
		for _, w := range batch {
			if bound[w.query] == nil {
				bound[w.query] = tx.StmtContext(ctx, prepared[w.query])
			}
			if _, err := bound[w.query].ExecContext(ctx, w.args...); err != nil {
				return err
			}
		}
		return nil
	})
}

// reportHang lets those who wait go on, unless target has just been committed.
func (j *journal) reportHang(target int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.committed < target {
		j.report(fmt.Errorf("a commit has taken over %s", syncPatience))
	}
}

// report records how a commit went, and wakes Sync. The caller holds j.mu.
func (j *journal) report(err error) {
	switch {
	case err != nil && j.failure == nil:
		j.log.Error("cannot write the database; going on from memory, so a crash now would lose messages", "error", err)
	case err == nil && j.failure != nil:
		j.log.Info("the database can be written again")
	}
	j.failure = err
	close(j.changed)
	j.changed = make(chan struct{})
}

func (j *journal) checkpoint(r *Reader) {
	for waitFor(j.dirty, j.stop) && waitFor(time.After(checkpointEvery), j.stop) {
		if _, err := r.db.Load().Exec("PRAGMA wal_checkpoint(PASSIVE)"); err != nil {
			j.log.Debug("checkpoint failed", "error", err)
		}
	}
}

func (j *journal) close() error {
	close(j.stop)
	j.running.Wait()
	return j.flush()
}

// waitFor reports whether c got a value before stop was closed.
func waitFor[T any](c <-chan T, stop <-chan struct{}) bool {
	select {
	case <-c:
		return true
	case <-stop:
		return false
	}
}

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
