package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// errDamaged is for a row that SQLite can read and we cannot.
var errDamaged = errors.New("damaged")

func isDamage(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()&0xff == sqlite3.SQLITE_CORRUPT || e.Code()&0xff == sqlite3.SQLITE_NOTADB
	}
	return errors.Is(err, errDamaged)
}

// rebuild replaces a damaged database, which nothing may have open, with all
// that can still be read of it. A gate that stays down is worse than one with
// gaps in its history. The damaged file is kept until its text has expired.
func rebuild(ctx context.Context, path string, cause error, log *slog.Logger) error {
	fresh, aside := path+".new", path+damagedSuffix+time.Now().UTC().Format(damagedStamp)
	for _, suffix := range sideFiles {
		_ = os.Remove(fresh + suffix) // left by a try that failed
	}
	// Rows are copied in the format that they have. Opening the copy upgrades it.
	db, err := openWriter(ctx, fresh, damagedVersion(ctx, path))
	if err != nil {
		return err
	}
	if err := errors.Join(salvage(ctx, db, path), db.Close()); err != nil {
		return fmt.Errorf("rebuilding the damaged database: %w", err)
	}
	if err := moveDatabase(path, aside); err != nil {
		return err
	}
	log.Error("the database was damaged, and is rebuilt from what could be read; the old file is kept for as long as retention says",
		"error", cause, "kept_as", aside)
	return moveDatabase(fresh, path)
}

// damagedVersion returns a damaged database's format, or the latest if it cannot tell.
func damagedVersion(ctx context.Context, path string) int {
	db := connect(path, 1, url.Values{"mode": {"ro"}})
	defer db.Close()
	version, _ := formatVersion(ctx, db)
	return cmp.Or(version, len(migrations()))
}

// salvage copies every row that it can reach. Its error is db's own, such as a full disk.
func salvage(ctx context.Context, db *pool, damaged string) error {
	var failure error
	try := func(query string, args ...any) bool {
		_, err := db.ExecContext(ctx, query, args...)
		if e, ok := errors.AsType[*sqlite.Error](err); ok && (e.Code()&0xff == sqlite3.SQLITE_FULL || e.Code()&0xff == sqlite3.SQLITE_IOERR) {
			failure = err
		}
		return err == nil
	}
	if !try("ATTACH ? AS old", damaged) {
		return failure
	}
	var tables string
	_ = db.QueryRowContext(ctx, `SELECT group_concat(name, ' ') FROM main.sqlite_schema
		WHERE type = 'table' AND name NOT IN ('events', 'labels', 'turns', 'sqlite_sequence')`).Scan(&tables)
	for table := range strings.FieldsSeq(tables) {
		try("INSERT OR IGNORE INTO main." + table + " SELECT * FROM old." + table)
	}
	try("INSERT OR IGNORE INTO main.turns SELECT * FROM old.turns WHERE finished IS NULL AND json_valid(messages)")

	var last int64
	for _, query := range []string{"SELECT seq FROM old.sqlite_sequence", "SELECT max(seq) FROM old.events", "SELECT max(seq) FROM old.labels"} {
		var seq int64
		_ = db.QueryRowContext(ctx, query).Scan(&seq) // any of the three will do
		last = max(last, seq)
	}
	for _, rows := range []string{
		"main.labels SELECT * FROM old.labels WHERE json_valid(scene)",
		"main.events SELECT * FROM old.events WHERE json_valid(coalesce(verdict, 0)) AND json_valid(coalesce(message, 0))",
	} {
		bisect(1, last, func(from, to int64) bool {
			return try("INSERT OR IGNORE INTO "+rows+" AND seq BETWEEN ? AND ?", from, to) || failure != nil
		})
	}
	// A lost event's number must not come again: a label may still bear it.
	try("DELETE FROM main.sqlite_sequence")
	try("INSERT INTO main.sqlite_sequence VALUES ('events', ?)", last)
	return errors.Join(failure, ctx.Err())
}

// bisect narrows down the parts of a range that fail, so that a bad page costs
// only its own rows. It gives up on a table that fails everywhere.
func bisect(from, to int64, works func(from, to int64) bool) {
	ranges := [][2]int64{{from, to}}
	for tries := 0; len(ranges) > 0 && tries < 5000; tries++ {
		from, to, ranges = ranges[0][0], ranges[0][1], ranges[1:]
		if !works(from, to) && from < to {
			middle := from + (to-from)/2
			ranges = append(ranges, [2]int64{from, middle}, [2]int64{middle + 1, to})
		}
	}
}

// A damaged database is named after the time that it was set aside.
const (
	damagedSuffix = ".damaged-"
	damagedStamp  = "20060102-150405.000"
)

// DamagedCopies lists the files in a data folder that were set aside before a time.
func DamagedCopies(dir string, before time.Time) (paths []string) {
	files, _ := os.ReadDir(dir) // the database itself will report an unreadable folder
	for _, f := range files {
		rest, ok := strings.CutPrefix(f.Name(), FileName+damagedSuffix)
		if !ok || len(rest) < len(damagedStamp) {
			continue
		}
		at, err := time.Parse(damagedStamp, rest[:len(damagedStamp)])
		if err == nil && at.Before(before) && slices.Contains(sideFiles, rest[len(damagedStamp):]) {
			paths = append(paths, filepath.Join(dir, f.Name()))
		}
	}
	return paths
}

var sideFiles = []string{"-wal", "-shm", ""}

func moveDatabase(from, to string) error {
	for _, suffix := range sideFiles {
		if err := os.Rename(from+suffix, to+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}
