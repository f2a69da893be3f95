package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatebot/internal/onnx/download"
	"gatebot/internal/onnx/ort"
)

// A Store is the folder that models are downloaded to.
type Store struct {
	Dir string
	// Runtime is the owner's own ONNX Runtime library, if any.
	Runtime string
}

// NewStore returns the store in dir. The default is in systemd's
// CacheDirectory=, else the user's cache folder, else the current one.
func NewStore(dir, runtime string) Store {
	if dir != "" {
		return Store{dir, runtime}
	}
	cache, _, _ := strings.Cut(os.Getenv("CACHE_DIRECTORY"), ":")
	if user, err := os.UserCacheDir(); cache == "" && err == nil {
		cache = filepath.Join(user, "gatebot")
	}
	return Store{filepath.Join(cache, "models"), runtime}
}

// A Model is an entry and the place of its files, which may be missing.
type Model struct {
	Entry
	Dir string
	// own says that Dir is the owner's folder, not the store's.
	own bool
}

// Model finds a model by its id or its folder's path. A folder is a copy of an
// entry's if it has the same graph, and otherwise any zero-shot model.
func (s Store) Model(name string) (Model, error) {
	if !filepath.IsAbs(name) && !strings.HasPrefix(name, ".") {
		e, err := Find(name)
		return Model{Entry: e, Dir: filepath.Join(s.Dir, e.ID)}, err
	}
	dir, err := filepath.Abs(name)
	for _, e := range Entries {
		if c := e.Conversion; c != nil && hasSize(c.Graph, dir) && c.Graph.Check(c.Graph.Path(dir)) == nil {
			return Model{e, dir, true}, err
		}
	}
	return Model{Entry{ID: filepath.Base(dir), Kind: ZeroShot}, dir, true}, err
}

// Present reports whether the files seem to be there, without reading them.
func (m Model) Present() bool {
	return !slices.ContainsFunc(m.Files(), func(f download.File) bool { return !hasSize(f, m.Dir) })
}

func hasSize(f download.File, dir string) bool {
	info, err := os.Stat(f.Path(dir))
	return err == nil && info.Size() == f.Size
}

// Check verifies m's files and loads the runtime. The error names the fix.
func (s Store) Check(m Model) (Runtime, error) {
	if !ort.Supported {
		return Runtime{}, ort.ErrNoCgo
	}
	if err := m.verify(); err != nil {
		return Runtime{}, err
	}
	return s.loadRuntime()
}

func (m Model) verify() error {
	fix := "run `gatebot models download " + m.ID + "`"
	if m.own {
		if info, err := os.Stat(m.Dir); err != nil || !info.IsDir() {
			return fmt.Errorf("there is no folder %s", m.Dir)
		}
		fix += " and copy its folder again"
	}
	for _, f := range m.Files() {
		switch err := f.Check(f.Path(m.Dir)); {
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("the model %s is not downloaded (%s is missing); %s", m.ID, f.Path(m.Dir), fix)
		case errors.Is(err, download.ErrMismatch):
			return fmt.Errorf("%s is corrupt or out of date; %s", f.Path(m.Dir), fix)
		case err != nil:
			return err
		}
	}
	return nil
}

// Models returns the whole catalogue.
func (s Store) Models() []Model {
	models := make([]Model, len(Entries))
	for i, e := range Entries {
		models[i] = Model{Entry: e, Dir: filepath.Join(s.Dir, e.ID)}
	}
	return models
}
