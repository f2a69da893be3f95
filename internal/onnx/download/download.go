// Package download fetches large files so that a file under its final name is
// always whole.
package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gatebot/internal/httpx"
)

const (
	// patience is how long a server may send nothing. A mirror can be slow to start.
	patience = 5 * time.Minute
	// attempts bounds the connections made for one file.
	attempts = 5
)

// Progress is told how many bytes of a named step are done. total is 0 if unknown.
type Progress func(step string, done, total int64)

// Fetch saves url as f in dir, unless it is there already. What an earlier call
// left unfinished is resumed. The caller keeps other writers out of dir.
func Fetch(ctx context.Context, url, dir string, f File, progress Progress) error {
	path := f.Path(dir)
	if f.SHA256 != "" && f.Check(path) == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	flags := os.O_CREATE | os.O_WRONLY
	if f.SHA256 == "" {
		flags |= os.O_TRUNC // nothing would show that the old part belongs to this file
	}
	part, err := os.OpenFile(path+partSuffix, flags, 0o644)
	if err != nil {
		return err
	}
	defer part.Close()
	t := &transfer{url: url, file: f, part: part, progress: progress}
	if t.have, err = part.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	if err := t.finish(ctx); err != nil {
		return fmt.Errorf("downloading %s: %w", f.Name, err)
	}
	return f.commit(part, dir)
}

// A transfer is a file on its way.
type transfer struct {
	url      string
	file     File
	part     *os.File
	have     int64
	progress Progress
	watchdog *time.Timer
}

// finish downloads the rest. After a failure it reconnects, up to attempts
// times, but only if the last connection brought something.
func (t *transfer) finish(ctx context.Context) error {
	if t.file.Size > 0 && t.have >= t.file.Size {
		return nil
	}
	for attempt := 1; ; attempt++ {
		before := t.have
		err := t.connect(ctx)
		if err == nil || ctx.Err() != nil {
			return httpx.Scrub(err)
		}
		if t.have <= before || attempt == attempts {
			if t.have > 0 && t.file.SHA256 != "" {
				return fmt.Errorf("%w; run the command again to resume", httpx.Scrub(err))
			}
			return httpx.Scrub(err)
		}
	}
}

func (t *transfer) connect(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	t.watchdog = time.AfterFunc(patience, func() { cancel(fmt.Errorf("nothing arrived for %v", patience)) })
	defer t.watchdog.Stop()

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, t.url, nil)
	if err != nil {
		return err
	}
	req.Header.Set("User-Agent", "gatebot")
	if t.have > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", t.have))
	}
	resp, err := http.DefaultClient.Do(req) // which follows a hub's redirects
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	switch code := resp.StatusCode; {
	case code == http.StatusOK: // all of it, whatever was asked
		t.have = 0
		if err := t.part.Truncate(0); err != nil {
			return err
		}
	case code == http.StatusPartialContent && strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", t.have)):
	default:
		return fmt.Errorf("%s answered %s", httpx.Origin(t.url), httpx.Status(code))
	}
	var body io.Reader = resp.Body
	if t.file.Size > 0 {
		body = io.LimitReader(body, t.file.Size-t.have+1) // one more shows that it is too long
	}
	_, err = io.Copy(t, body)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the connection broke")
	}
	return err
}

func (t *transfer) Write(data []byte) (int, error) {
	n, err := t.part.WriteAt(data, t.have)
	t.have += int64(n)
	t.watchdog.Reset(patience)
	t.progress(t.file.Name, t.have, t.file.Size)
	return n, err
}
