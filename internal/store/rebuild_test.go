package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatebot/gate"
)

func TestAFileThatIsNoDatabaseIsSetAsideUntilItExpires(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, FileName), bytes.Repeat([]byte("rubbish "), 1000), 0o600))
	s := open(t, dir)
	s.Append(dropped(1, family, "a", "hi"))
	must(t, s.Sync(t.Context()))
	for _, step := range []struct {
		cutoff time.Duration
		kept   bool
	}{{-time.Hour, true}, {time.Hour, false}} {
		_, err := s.Expire(t.Context(), time.Now().Add(step.cutoff))
		must(t, err)
		if kept := onDisk(t, dir, "rubbish"); kept != step.kept {
			t.Errorf("with a cutoff %s from now, kept = %v", step.cutoff, kept)
		}
	}
}

func TestDamageCostsOnlyItsOwnRows(t *testing.T) {
	const pageSize = 4096
	for name, damage := range map[string]func(file []byte, at int){
		"a page": func(file []byte, at int) { clear(file[at-at%pageSize:][:pageSize]) },
		"a row":  func(file []byte, at int) { file[at] = '"' },
	} {
		t.Run(name, func(t *testing.T) {
			dir, ctx := t.TempDir(), t.Context()
			s := open(t, dir)
			for seq := range int64(300) {
				s.Append(dropped(seq+1, family, "a", fmt.Sprint("line ", seq+1, strings.Repeat(".", 200))))
			}
			must(t, s.SetLabel(ctx, 10, gate.QuickFact, ""))
			must(t, s.Close())
			path := filepath.Join(dir, FileName)
			file, err := os.ReadFile(path)
			must(t, err)
			damage(file, bytes.Index(file, []byte("line 150.")))
			must(t, os.WriteFile(path, file, 0o600))

			s = open(t, dir)
			if _, err := s.Recent(ctx, family.Key(), 1000, 1000); err == nil {
				t.Fatal("the damage went unnoticed")
			}
			s.Append(dropped(301, family, "a", "during the repair"))
			for s.Sync(ctx) != nil { // a slow machine counts as a hung disk
				time.Sleep(20 * time.Millisecond)
			}

			records, err := s.Spare.Recent(ctx, family.Key(), 1000, 1000)
			must(t, err)
			if n := len(records); n < 290 || n > 300 || records[n-1].Seq != 301 {
				t.Errorf("%d of 301 records are left", n)
			}
			if labels, err := all(ctx, s.Reader, scanLabel, selectLabels); len(labels) != 1 || err != nil {
				t.Errorf("labels: %v, %v", labels, err)
			}
		})
	}
}
