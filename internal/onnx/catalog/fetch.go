package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gatebot/internal/onnx/convert"
	"gatebot/internal/onnx/download"
)

// Download fetches whichever of a model's files are missing or corrupt.
func (m Model) Download(ctx context.Context, progress download.Progress) error {
	if m.own {
		return fmt.Errorf("%s is a folder, not a model to download; all it may need is `gatebot models download %s`", m.Dir, RuntimeID)
	}
	unlock, err := lock(ctx, m.Dir, progress)
	if err != nil {
		return err
	}
	defer unlock()
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	fetch := func(f download.File) error {
		return download.Fetch(ctx, hub+"/"+m.Repo+"/resolve/"+m.Revision+"/"+f.Name, m.Dir, f, progress)
	}
	for _, f := range m.Published {
		if err := fetch(f); err != nil {
			return err
		}
	}
	c := m.Conversion
	if c == nil || m.verify() == nil {
		return nil
	}
	if err := fetch(c.From); err != nil {
		return err
	}
	if err := c.run(ctx, m.Dir, progress); err != nil {
		return fmt.Errorf("converting %s: %w", c.From.Name, err)
	}
	return os.Remove(c.From.Path(m.Dir))
}

func (c *Conversion) run(ctx context.Context, dir string, progress download.Progress) error {
	config, err := os.ReadFile(filepath.Join(dir, "config.json"))
	if err != nil {
		return err
	}
	source, err := os.Open(c.From.Path(dir))
	if err != nil {
		return err
	}
	defer source.Close()
	var graph, subjects []byte
	if err := c.Weights.Write(dir, func(w io.Writer) error {
		var done int64
		watched := writerFunc(func(data []byte) (int, error) {
			n, err := w.Write(data)
			done += int64(n)
			progress("converting to int8", done, c.Weights.Size)
			return n, errors.Join(err, ctx.Err())
		})
		if c.Tuning == nil {
			graph, err = convert.Convert(config, source, watched)
		} else {
			graph, subjects, err = convert.Tuned(config, source, c.Tuning, watched)
		}
		return err
	}); err != nil {
		return err
	}
	if subjects != nil {
		if err := writeFile(c.Subjects, dir, subjects); err != nil {
			return err
		}
	}
	return writeFile(c.Graph, dir, graph)
}

func writeFile(f download.File, dir string, content []byte) error {
	return f.Write(dir, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

// lock makes dir, and keeps other downloads out of it.
func lock(ctx context.Context, dir string, progress download.Progress) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	l := flock.New(filepath.Join(dir, ".lock"))
	locked, err := l.TryLock()
	if err == nil && !locked {
		progress("waiting for another download", 0, 0)
		_, err = l.TryLockContext(ctx, 100*time.Millisecond)
	}
	return func() { _ = l.Unlock() }, err
}
