// Package store keeps events, verdicts, turns and labels in SQLite.
//
// A Store's writes return at once. They are committed in order, in batches, and
// Sync waits for them. While the disk refuses them they wait in memory, so that
// the gate can go on. Reads see only what is committed.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// FileName is the database's name in the data folder.
const FileName = "gatebot.db"

// ErrInUse means that another gatebot has the data folder.
var ErrInUse = errors.New("another gatebot is using it; stop that one, or give this one its own data_dir")

// A Store is the database, open for writing. Only one process can hold it.
type Store struct {
	*Reader
	*journal
	lock *flock.Flock
}

// Open opens the database in dir, making or upgrading it as needed. A damaged
// one is set aside, since a gate that will not start is worse than one with no
// history.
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

	path := filepath.Join(dir, FileName)
	db, err := openWriter(ctx, path)
	if isDamage(err) {
		aside := path + ".damaged-" + time.Now().UTC().Format("20060102-150405")
		log.Error("the database is damaged; starting a new one", "error", err, "kept_as", aside)
		if err = moveDatabase(path, aside); err == nil {
			db, err = openWriter(ctx, path)
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), lock.Unlock())
	}
	reader := newReader(connect(path, url.Values{}))
	return &Store{Reader: reader, journal: newJournal(db, reader.db, log), lock: lock}, nil
}

// Close commits what is waiting and lets go of the data folder.
func (s *Store) Close() error {
	return errors.Join(s.close(), s.Reader.Close(), s.lock.Unlock())
}

func openWriter(ctx context.Context, path string) (*sql.DB, error) {
	// SQLite gives its side files the mode of this one.
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := f.Close(); err != nil {
		return nil, err
	}
	db := connect(path, url.Values{
		"_txlock": {"immediate"},
		"_pragma": {
			"synchronous(FULL)",
			"secure_delete(ON)",
			// Checkpoints run in the background. This one only keeps the log from
			// growing when writes never pause.
			"wal_autocheckpoint(8000)",
			"journal_size_limit(33554432)",
		},
	})
	db.SetMaxOpenConns(1)
	if err := migrate(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func connect(path string, options url.Values) *sql.DB {
	options.Add("_pragma", "busy_timeout(1000)")
	dsn := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		panic(err) // only for a driver that is not linked in
	}
	return db
}

func isDamage(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && (e.Code()&0xff == sqlite3.SQLITE_CORRUPT || e.Code()&0xff == sqlite3.SQLITE_NOTADB)
}

func moveDatabase(from, to string) error {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(from+suffix, to+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}
