package download

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const content = "0123456789abcdefghij"

var file = File{"onnx/model.bin", int64(len(content)), fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}

func whole(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

// broken sends five bytes, and then hangs up.
func broken(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	_, _ = io.WriteString(w, content[:5])
}

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func down(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }

// serve answers each request with the next handler. ranges returns what each asked for.
func serve(t *testing.T, handlers ...http.HandlerFunc) (url string, ranges func() []string) {
	var mu sync.Mutex
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		asked = append(asked, r.Header.Get("Range"))
		handler := handlers[min(len(asked), len(handlers))-1]
		mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/file?token=secret", func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(asked)
	}
}

func quiet(string, int64, int64) {}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestFetch(t *testing.T) {
	redirect := func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/cdn", http.StatusFound) }
	for name, c := range map[string]struct {
		handlers []http.HandlerFunc
		ranges   []string
	}{
		"at once":                    {[]http.HandlerFunc{whole}, []string{""}},
		"resumed":                    {[]http.HandlerFunc{broken, whole}, []string{"", "bytes=5-"}},
		"resumed through a redirect": {[]http.HandlerFunc{broken, redirect, whole}, []string{"", "bytes=5-", "bytes=5-"}},
		"the server cannot resume":   {[]http.HandlerFunc{broken, text(content)}, []string{"", "bytes=5-"}},
	} {
		t.Run(name, func(t *testing.T) {
			url, ranges := serve(t, c.handlers...)
			dir, last := t.TempDir(), int64(0)
			for range 2 { // the second has nothing to fetch
				if err := Fetch(t.Context(), url, dir, file, func(_ string, done, _ int64) { last = done }); err != nil {
					t.Fatal(err)
				}
			}
			if got, _ := os.ReadFile(file.Path(dir)); string(got) != content || last != file.Size || !slices.Equal(ranges(), c.ranges) {
				t.Errorf("got %q, progress %d, ranges %q", got, last, ranges())
			}
		})
	}
}

func TestALaterCallResumes(t *testing.T) {
	url, ranges := serve(t, broken, down, whole)
	dir := t.TempDir()
	err := Fetch(t.Context(), url, dir, file, quiet)
	if message := fmt.Sprint(err); !strings.Contains(message, "502") || !strings.Contains(message, "resume") || strings.Contains(message, "secret") {
		t.Errorf("got %v", err)
	}
	if exists(file.Path(dir)) {
		t.Error("half a file has the final name")
	}
	if err := Fetch(t.Context(), url, dir, file, quiet); err != nil || ranges()[2] != "bytes=5-" {
		t.Errorf("got %v, with ranges %q", err, ranges())
	}
}

func TestWrongContentIsDiscarded(t *testing.T) {
	for _, body := range []string{strings.ToUpper(content), content + "more", "<html>", ""} {
		url, _ := serve(t, text(body))
		dir := t.TempDir()
		err := Fetch(t.Context(), url, dir, file, quiet)
		if !errors.Is(err, ErrMismatch) || exists(file.Path(dir)) || exists(file.Path(dir)+partSuffix) {
			t.Errorf("%q: got %v, or a file was left", body, err)
		}
	}
}

func TestCancellingKeepsWhatArrived(t *testing.T) {
	url, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		broken(w, r)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	dir := t.TempDir()
	err := Fetch(ctx, url, dir, file, func(string, int64, int64) { cancel() })
	if got, _ := os.ReadFile(file.Path(dir) + partSuffix); !errors.Is(err, context.Canceled) || string(got) != content[:5] {
		t.Errorf("got %v, and %q is kept", err, got)
	}
}
