package catalog

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gatebot/internal/onnx/download"
	"gatebot/internal/onnx/ort"
)

func fileOf(name, content string) download.File {
	return download.File{Name: name, Size: int64(len(content)), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
}

func quiet(string, int64, int64) {}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("no %q in: %v", part, err)
		}
	}
}

// tiny returns a model on a mirror whose files each hold their own name.
func tiny(t *testing.T) (m Model, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, strings.TrimPrefix(r.URL.Path, "/mirror/maker/tiny/resolve/abc/"))
	}))
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL+"/mirror/")
	return Model{Dir: filepath.Join(t.TempDir(), "tiny"), Entry: Entry{
		ID: "tiny", Repo: "maker/tiny", Revision: "abc",
		Published: []download.File{fileOf("config.json", "config.json"), fileOf("model.onnx", "model.onnx")},
	}}, requests
}

func TestDownloadAndRepair(t *testing.T) {
	m, requests := tiny(t)
	wantError(t, m.verify(), "not downloaded", "`gatebot models download tiny`")

	var together sync.WaitGroup
	for range 3 {
		together.Go(func() {
			if err := m.Download(t.Context(), quiet); err != nil {
				t.Error(err)
			}
		})
	}
	together.Wait()
	if err := m.verify(); err != nil || !m.Present() || requests.Load() != 2 {
		t.Fatalf("got %v after %d requests", err, requests.Load())
	}

	if err := os.WriteFile(filepath.Join(m.Dir, "model.onnx"), []byte("MODEL.ONNX"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantError(t, m.verify(), "model.onnx is corrupt", "`gatebot models download tiny`")
	if err := m.Download(t.Context(), quiet); err != nil || m.verify() != nil || requests.Load() != 3 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestAFailedConversionKeepsTheDownload(t *testing.T) {
	m, requests := tiny(t)
	m.Conversion = &Conversion{From: fileOf("weights", "weights"), Graph: fileOf("graph", "x"), Weights: fileOf("int8", "x")}
	for range 2 {
		wantError(t, m.Download(t.Context(), quiet), "converting weights")
	}
	if m.Present() || requests.Load() != 3 {
		t.Errorf("present: %v, after %d requests", m.Present(), requests.Load())
	}
}

func TestAFolderIsAnEntrysCopyOrElseZeroShot(t *testing.T) {
	dir, old := t.TempDir(), Entries
	t.Cleanup(func() { Entries = old })
	Entries = []Entry{{ID: "known", Kind: Encoder, Conversion: &Conversion{Graph: fileOf("model.onnx", "graph")}}}
	for graph, want := range map[string]Kind{"graph": Encoder, "other": ZeroShot} {
		if err := os.WriteFile(filepath.Join(dir, "model.onnx"), []byte(graph), 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := Store{}.Model(dir)
		if err != nil || m.Kind != want || m.Dir != dir {
			t.Errorf("%s: got %+v, %v", graph, m, err)
		}
		wantError(t, m.Download(t.Context(), quiet), "is a folder")
	}
}

func TestABrokenRuntimeNamesTheFix(t *testing.T) {
	store := Store{Dir: t.TempDir(), Runtime: filepath.Join(t.TempDir(), "absent.so")}
	_, err := store.ProvideRuntime(t.Context(), nil, quiet)
	if !ort.Supported {
		wantError(t, err, "CGO_ENABLED=1")
		return
	}
	wantError(t, err, "absent.so", "decision.onnx.runtime", "`gatebot models download runtime`")
}

func TestEveryEntryIsPinned(t *testing.T) {
	for _, e := range Entries {
		files := e.Files()
		if e.Conversion != nil {
			files = append(files, e.Conversion.From)
		}
		for _, f := range files {
			if len(e.Revision) != 40 || len(f.SHA256) != 64 || f.Size == 0 {
				t.Errorf("%s: %s is not pinned", e.ID, f.Name)
			}
		}
	}
}
