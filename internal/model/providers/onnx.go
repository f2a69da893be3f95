package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"gatebot/decision"
	"gatebot/decision/zeroshot"
	"gatebot/internal/config"
	"gatebot/internal/model"
	"gatebot/internal/onnx/catalog"
	"gatebot/internal/onnx/encoder"
)

// onnxKey is all that loading a local model depends on.
type onnxKey struct {
	id       string
	settings config.ONNX
}

// onnx returns a model of the catalogue, or the one in a folder.
func onnx(cfg *config.Config, id string) (source, error) {
	settings := cfg.Decision.ONNX
	m, err := catalog.NewStore(settings.Dir, settings.Runtime).Model(id)
	if err != nil {
		return source{}, err
	}
	s := source{id: m.ID, key: onnxKey{id, settings}}
	if m.Kind == catalog.ZeroShot {
		s.supports = zeroshot.Supports
		s.load = func(ctx context.Context) (loaded, error) { return loadZeroShot(ctx, settings, id) }
		return s, nil
	}
	head := shippedFor(m.ID)
	s.thresholds, s.supports = head.Thresholds(), supportsOf(head)
	s.load = func(ctx context.Context) (loaded, error) { return loadWithEncoder(ctx, settings, id, head) }
	return s, nil
}

// prepare checks a model's files and loads the runtime.
func prepare(settings config.ONNX, id string) (catalog.Model, catalog.Runtime, error) {
	store := catalog.NewStore(settings.Dir, settings.Runtime)
	m, err := store.Model(id)
	if err != nil {
		return catalog.Model{}, catalog.Runtime{}, err
	}
	runtime, err := store.Check(m)
	return m, runtime, err
}

// shippedFor returns the shipped model that reads an encoder of the catalogue, or nil.
func shippedFor(id string) *model.Model {
	switch id {
	case model.TunedID:
		return model.ForTuned()
	case model.ForEncoder().Encoder():
		return model.ForEncoder()
	}
	return nil
}

// supportsOf returns the check of the questions that a trained model can answer.
func supportsOf(m *model.Model) func([]decision.Question) error {
	if m.Encoder() == model.TunedID {
		return model.SupportsWithSubject
	}
	return model.Supports
}

// encoders are the graphs of one model. Only the tuned one has subjects.
type encoders struct{ gate, subjects *encoder.Encoder }

func (e encoders) close() error {
	if e.subjects == nil {
		return e.gate.Close()
	}
	return errors.Join(e.gate.Close(), e.subjects.Close())
}

// openEncoders returns the graphs of a model, with the gate's warmed up.
func openEncoders(ctx context.Context, settings config.ONNX, id string) (e encoders, err error) {
	defer debug.FreeOSMemory() // reading a vocabulary leaves much garbage
	m, _, err := prepare(settings, id)
	if err != nil {
		return encoders{}, err
	}
	// A chat message is so short that a second thread costs about what it saves.
	if threads := cmp.Or(settings.Threads, 1); m.ID == model.TunedID {
		e.gate, e.subjects, err = encoder.OpenTuned(m.Dir, threads)
	} else {
		e.gate, err = encoder.Open(m.Dir, threads)
	}
	if err != nil {
		return encoders{}, err
	}
	if _, err := e.gate.Embed(ctx, "Is the model ready?"); err != nil {
		return encoders{}, errors.Join(err, e.close())
	}
	return e, nil
}

// loadWithEncoder loads the encoder id, and gives it to the model that reads it.
func loadWithEncoder(ctx context.Context, settings config.ONNX, id string, head *model.Model) (loaded, error) {
	e, err := openEncoders(ctx, settings, id)
	if err != nil {
		return loaded{}, err
	}
	if e.subjects == nil {
		return loaded{provider: head.With(e.gate), close: e.close}, nil
	}
	return loaded{provider: model.NewSubjectPicker(head.With(e.gate), e.subjects), close: e.close}, nil
}

func loadZeroShot(ctx context.Context, settings config.ONNX, id string) (loaded, error) {
	defer debug.FreeOSMemory()
	m, runtime, err := prepare(settings, id)
	if err != nil {
		return loaded{}, err
	}
	p, err := zeroshot.New(zeroshot.Config{Dir: m.Dir, Runtime: runtime.Path, Threads: settings.Threads})
	if err != nil {
		return loaded{}, fmt.Errorf("%w (`gatebot models list` shows models to download instead)", err)
	}
	warmUp := decision.Request{State: "Is the model ready?", Questions: []decision.Question{
		{ID: "ready", Type: decision.Choice, Options: []decision.Option{{Label: "yes"}, {Label: "no"}}},
	}}
	if _, err := p.Decide(ctx, warmUp); err != nil {
		return loaded{}, errors.Join(err, p.Close())
	}
	return loaded{provider: p, fits: p.Fits, close: p.Close}, nil
}
