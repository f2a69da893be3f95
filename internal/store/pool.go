package store

import (
	"context"
	"database/sql"
	"net/url"
	"path/filepath"
	"sync"
)

// A pool is some connections to one database file, and their prepared statements.
type pool struct {
	*sql.DB
	statements sync.Map // query to *sql.Stmt
}

func connect(path string, connections int, options url.Values) *pool {
	options.Add("_pragma", "busy_timeout(1000)")
	dsn := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		panic(err) // only for a driver that is not linked in
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return &pool{DB: db}
}

// readers is a read pool's size. It is small, as each connection has its own page cache.
const readers = 4

func (p *pool) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	stmt, ok := p.statements.Load(query)
	if !ok {
		prepared, err := p.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		stmt, _ = p.statements.LoadOrStore(query, prepared)
	}
	return stmt.(*sql.Stmt), nil
}
