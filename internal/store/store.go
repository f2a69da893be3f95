// Package store keeps events, verdicts, turns and labels in SQLite.
//
// A Store's writes return at once. They are committed in order, in batches, and
// Sync waits for them. While the disk refuses them they wait in memory, so that
// the gate can go on. Reads see only what is committed.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// FileName is the database's name in the data folder.
const FileName = "gatebot.db"

// ErrInUse means that another gatebot has the data folder.
var ErrInUse = errors.New("another gatebot is using it; stop that one, or give this one its own data_dir")

// A Store is the database, open for writing. Only one process can hold it.
type Store struct {
	*Reader
	*journal
	// Spare reads through connections of its own, so that a slow query holds up no message.
	Spare *Reader

	path string
	lock *flock.Flock
}

// Open opens the database in dir, making or upgrading it as needed. One that
// proves damaged, now or later, is rebuilt.
func Open(ctx context.Context, dir string, log *slog.Logger) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if got, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the data folder: %w", err)
	} else if !got {
		return nil, fmt.Errorf("data folder %s: %w", dir, ErrInUse)
	}

	s := &Store{Reader: &Reader{}, Spare: &Reader{}, path: filepath.Join(dir, FileName), lock: lock}
	s.journal = newJournal(log, s.repair)
	s.failed, s.Spare.failed = s.noteFailure, s.noteFailure
	err := s.connect(ctx)
	if isDamage(err) {
		err = s.repair(ctx, err)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", s.path, err), lock.Unlock())
	}
	s.start(s.Reader)
	return s, nil
}

func (s *Store) connect(ctx context.Context) error {
	writer, err := openWriter(ctx, s.path, len(migrations()))
	if err == nil {
		s.writer.Store(writer)
		const smallCache = "cache_size(-100)" // each commit empties a reader's cache anyway
		s.db.Store(connect(s.path, readers, url.Values{"_pragma": {smallCache}}))
		s.Spare.db.Store(connect(s.path, readers, url.Values{"mode": {"ro"}, "_pragma": {smallCache}}))
	}
	return err
}

func (s *Store) disconnect() error {
	if s.writer.Load() == nil {
		return nil
	}
	return errors.Join(s.Spare.Close(), s.Reader.Close(), s.writer.Load().Close())
}

func (s *Store) repair(ctx context.Context, cause error) error {
	_ = s.disconnect() // what it could not finish is part of the damage
	if err := rebuild(ctx, s.path, cause, s.log); err != nil {
		return err
	}
	return s.connect(ctx)
}

// Close commits what is waiting and lets go of the data folder.
func (s *Store) Close() error {
	return errors.Join(s.close(), s.disconnect(), s.lock.Unlock())
}

// openWriter opens a database, and upgrades it to a format.
func openWriter(ctx context.Context, path string, version int) (*pool, error) {
	// SQLite gives its side files the mode of this one.
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := f.Close(); err != nil {
		return nil, err
	}
	db := connect(path, 1, url.Values{
		"_txlock": {"immediate"},
		"_pragma": {
			"synchronous(FULL)",
			"secure_delete(ON)",
			// Checkpoints run in the background. This one only keeps the log from
			// growing when writes never pause.
			"wal_autocheckpoint(16000)",
			"journal_size_limit(67108864)",
		},
	})
	if err := migrate(ctx, db, version); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
