package providers

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path/filepath"

	"gatebot/decision"
	"gatebot/internal/config"
	"gatebot/internal/model"
)

// TrainedPath returns the file of the model trained/<id>. An id may be a path.
func TrainedPath(cfg *config.Config, id string) string {
	if filepath.Base(id) != id {
		return id
	}
	return filepath.Join(cfg.DataDir, "trained", id+".model")
}

// trainedKey is all that loading a trained model depends on. It holds the sum
// of the weights so that a reload picks up a model that was trained again.
type trainedKey struct {
	path     string
	sum      uint32
	settings config.ONNX
}

// trained returns a model that `gatebot train` made.
func trained(cfg *config.Config, id string) source {
	path, settings := TrainedPath(cfg, id), cfg.Decision.ONNX
	s := source{id: id, supports: model.Supports, key: trainedKey{path: path}}
	m, err := openTrained(path)
	if err != nil {
		s.load = func(context.Context) (loaded, error) { return loaded{}, err }
		return s
	}
	s.thresholds, s.supports = m.Thresholds(), supportsOf(m)
	if m.Encoder() == "" {
		s.provider = decision.Guard(m, decision.GuardOptions{})
		return s
	}
	s.key = trainedKey{path, crc32.ChecksumIEEE(m.Bytes()), settings}
	s.load = func(ctx context.Context) (loaded, error) { return loadWithEncoder(ctx, settings, m.Encoder(), m) }
	return s
}

func openTrained(path string) (*model.Model, error) {
	m, err := model.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %s; make it with `gatebot train`", path)
	}
	return m, err
}

// Shipped returns the name of the shipped model that the named one is or was made from.
func Shipped(cfg *config.Config, name string) (string, error) {
	provider, id := config.SplitModel(name)
	switch {
	case provider == config.Builtin, provider == config.Onnx && shippedFor(id) != nil:
		return name, nil
	case provider != config.Trained:
		return "", fmt.Errorf("the model %q cannot be trained; use --model builtin or --model onnx/%s, or tune it with gatebot calibrate", name, model.TunedID)
	}
	m, err := model.Open(TrainedPath(cfg, id))
	if err != nil {
		return "", fmt.Errorf("%w; name the model to start from, as in --model builtin", err)
	}
	if m.Encoder() == "" {
		return config.Builtin, nil
	}
	return Shipped(cfg, config.Onnx+"/"+m.Encoder())
}

// Trainable loads a model that Shipped named. Call free when done with it.
func Trainable(ctx context.Context, cfg *config.Config, name string) (m *model.Model, free func(), err error) {
	if name == config.Builtin {
		return model.Builtin(), func() {}, nil
	}
	_, id := config.SplitModel(name)
	e, err := openEncoders(ctx, cfg.Decision.ONNX, id)
	if err != nil {
		return nil, nil, err
	}
	return shippedFor(id).With(e.gate), func() { _ = e.close() }, nil
}
