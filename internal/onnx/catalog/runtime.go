package catalog

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"gatebot/internal/onnx/download"
	"gatebot/internal/onnx/ort"
)

// RuntimeID is what ONNX Runtime alone is called in `gatebot models download`.
const RuntimeID = "runtime"

func (s Store) runtimeDir() string { return filepath.Join(s.Dir, RuntimeID) }

// A Runtime is the loaded library.
type Runtime struct{ Path, Version string }

// loadRuntime loads the owner's library, else the downloaded one, else the
// system's. The error names the fix.
func (s Store) loadRuntime() (r Runtime, err error) {
	const fix = "run `gatebot models download " + RuntimeID + "`"
	if r.Path = s.Runtime; r.Path == "" {
		r.Path, err = ort.Find(s.runtimeDir())
	}
	if err == nil {
		r.Version, err = ort.Load(r.Path)
	}
	switch {
	case !ort.Supported:
		return Runtime{}, ort.ErrNoCgo
	case err != nil && s.Runtime != "":
		return Runtime{}, fmt.Errorf("%w; correct decision.onnx.runtime, or remove it and %s", err, fix)
	case err != nil:
		return Runtime{}, fmt.Errorf("%w; %s", err, fix)
	}
	return r, nil
}

// ProvideRuntime installs ONNX Runtime from one of origins, unless one loads already.
func (s Store) ProvideRuntime(ctx context.Context, origins []string, progress download.Progress) (Runtime, error) {
	r, err := s.loadRuntime()
	if err == nil || s.Runtime != "" || errors.Is(err, ort.ErrNoCgo) {
		return r, err
	}
	unlock, err := lock(ctx, s.runtimeDir(), progress)
	if err != nil {
		return Runtime{}, err
	}
	defer unlock()
	if r.Path, err = ort.Install(ctx, s.runtimeDir(), origins, progress); err != nil {
		return Runtime{}, err
	}
	if r.Version, err = ort.Load(r.Path); err != nil {
		return Runtime{}, fmt.Errorf("%w; install a build of 1.24 or newer made for this system, and set decision.onnx.runtime to it", err)
	}
	return r, nil
}
