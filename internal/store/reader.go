package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
)

// A Reader is the database, open for reading. Any number can run beside the daemon.
type Reader struct {
	// db is replaced when the database is rebuilt.
	db atomic.Pointer[pool]
	// failed, if set, is told of each read that fails.
	failed func(error)
}

// OpenReadOnly opens a database, or the one in a data folder. It is not
// upgraded: events, labels and accounts are read alike in every format.
func OpenReadOnly(ctx context.Context, path string) (*Reader, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	db := connect(path, readers, url.Values{"mode": {"ro"}})
	version, err := formatVersion(ctx, db)
	if err == nil && version == 0 {
		err = errors.New("this is not a gatebot database")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	r := &Reader{}
	r.db.Store(db)
	return r, nil
}

// Close closes the database.
func (r *Reader) Close() error { return r.db.Load().Close() }

// each yields a query's rows. It ends after the first error.
func each[T any](ctx context.Context, r *Reader, scan func(*sql.Rows) (T, error), query string, args ...any) iter.Seq2[T, error] {
	read := func(yield func(T, error) bool) error {
		stmt, err := r.db.Load().prepare(ctx, query)
		if err != nil {
			return err
		}
		rows, err := stmt.QueryContext(ctx, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if v, err := scan(rows); err != nil || !yield(v, nil) {
				return err
			}
		}
		return rows.Err()
	}
	return func(yield func(T, error) bool) {
		if err := read(yield); err != nil {
			if r.failed != nil {
				r.failed(err)
			}
			yield(*new(T), err)
		}
	}
}

// all returns a query's rows.
func all[T any](ctx context.Context, r *Reader, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var out []T
	for v, err := range each(ctx, r, scan, query, args...) {
		if err != nil {
			return nil, err
		}
		out = append(out, v)
	}
	return out, nil
}

// first returns a query's first row, or the zero T if it has none.
func first[T any](ctx context.Context, r *Reader, scan func(*sql.Rows) (T, error), query string, args ...any) (v T, err error) {
	for v, err = range each(ctx, r, scan, query, args...) {
		break
	}
	return v, err
}

func scanOne[T any](rows *sql.Rows) (v T, err error) {
	err = rows.Scan(&v)
	return v, err
}
