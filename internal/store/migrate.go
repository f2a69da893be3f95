package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

// Each file takes the format one version further, in the order of their names.
// A released file never changes.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

func migrations() []string {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql")
	return names
}

// formatVersion returns the database's version, refusing one from a later release.
func formatVersion(ctx context.Context, db *pool) (int, error) {
	var version int
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	if known := len(migrations()); version > known {
		return 0, fmt.Errorf("a newer gatebot wrote this database (format %d; this one reads up to %d); upgrade gatebot", version, known)
	}
	return version, nil
}

func migrate(ctx context.Context, db *pool, to int) error {
	version, err := formatVersion(ctx, db)
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for _, name := range migrations()[version:to] {
		version++
		script, err := migrationFiles.ReadFile(name)
		if err != nil {
			return err
		}
		err = transact(ctx, db, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, fmt.Sprintf("%s\nPRAGMA user_version = %d", script, version))
			return err
		})
		if err != nil {
			return fmt.Errorf("upgrading to format %d: %w", version, err)
		}
	}
	return nil
}

func transact(ctx context.Context, db *pool, do func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}
