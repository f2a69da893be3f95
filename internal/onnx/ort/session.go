//go:build cgo

package ort

import (
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	binding "github.com/yalue/onnxruntime_go"
)

// Supported says that this build can run models.
const Supported = true

var loading sync.Mutex

// Load loads the shared library, and returns its version. The first that loads
// serves the process from then on.
func Load(library string) (version string, err error) {
	loading.Lock()
	defer loading.Unlock()
	if binding.IsInitialized() {
		return binding.GetVersion(), nil
	}
	if isTruncated(library) {
		return "", fmt.Errorf("%w: %s is cut short", errUnusable, library)
	}
	// Official builds start to upload as they load, before the API can stop them.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return "", err
	}
	binding.SetSharedLibraryPath(library)
	if err := binding.InitializeEnvironment(binding.WithLogLevelFatal()); err != nil {
		if strings.Contains(err.Error(), "API base") {
			return "", fmt.Errorf("%w: %s is older than version 1.24", errUnusable, library)
		}
		return "", fmt.Errorf("%w: %w", errUnusable, cmp.Or(errors.Unwrap(err), err))
	}
	return binding.GetVersion(), binding.DisableTelemetry()
}

// isTruncated spots a partly copied library, which would kill the process as it loads.
func isTruncated(library string) bool {
	file, err := elf.Open(library)
	if err == nil {
		_ = file.Close()
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// A Session runs one text model, one input at a time.
type Session struct {
	turn    chan struct{} // holds a token while the session is in use
	graph   *binding.DynamicAdvancedSession
	inputs  []string
	options *binding.RunOptions
	output  binding.Value // kept between runs, if its shape never changes
}

// Open loads the graph at path, to compute the named output. Call Load first.
func Open(path, output string, threads int) (*Session, error) {
	inputs, shape, err := signature(path, output)
	if err != nil {
		return nil, err
	}
	s := &Session{turn: make(chan struct{}, 1), inputs: inputs}
	if s.graph, err = openGraph(path, inputs, output, threads); err != nil {
		return nil, err
	}
	if s.options, err = binding.NewRunOptions(); err != nil {
		return nil, errors.Join(err, s.graph.Destroy())
	}
	// Only our own graphs, with their one input, are trusted on this: an exporter
	// may declare the shape that its sample happened to give.
	if len(inputs) == 1 && shape.Validate() == nil {
		if s.output, err = binding.NewEmptyTensor[float32](shape); err != nil {
			return nil, errors.Join(err, s.options.Destroy(), s.graph.Destroy())
		}
	}
	return s, nil
}

func openGraph(path string, inputs []string, output string, threads int) (*binding.DynamicAdvancedSession, error) {
	options, err := binding.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	if err := errors.Join(
		options.SetIntraOpNumThreads(threads),
		options.SetInterOpNumThreads(1),
		// Threads that spin while they wait take the cores from the assistant next door.
		options.AddSessionConfigEntry("session.intra_op.allow_spinning", "0"),
	); err != nil {
		return nil, err
	}
	return binding.NewDynamicAdvancedSession(path, inputs, []string{output}, options)
}

// signature returns a graph's inputs and the shape of its output, having checked
// that Run can feed it.
func signature(path, output string) ([]string, binding.Shape, error) {
	options, err := binding.NewSessionOptions()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = options.Destroy() }()
	if err := errors.Join(
		options.SetIntraOpNumThreads(1),
		options.SetGraphOptimizationLevel(binding.GraphOptimizationLevelDisableAll),
		options.AddSessionConfigEntry("session.disable_prepacking", "1"),
	); err != nil {
		return nil, nil, err
	}
	inputs, outputs, err := binding.GetInputOutputInfoWithOptions(path, options)
	if err != nil {
		return nil, nil, cmp.Or(errors.Unwrap(err), err) // the binding's own words add nothing
	}
	at := slices.IndexFunc(outputs, func(o binding.InputOutputInfo) bool { return o.Name == output })
	if at < 0 {
		return nil, nil, fmt.Errorf("%s has no output called %s", path, output)
	}
	var names []string
	for _, input := range inputs {
		if !slices.Contains([]string{"input_ids", "attention_mask", "token_type_ids"}, input.Name) {
			return nil, nil, fmt.Errorf("%s wants an input called %s; only input_ids, attention_mask and token_type_ids are given", path, input.Name)
		}
		names = append(names, input.Name)
	}
	if !slices.Contains(names, "input_ids") {
		return nil, nil, fmt.Errorf("%s has no input called input_ids", path)
	}
	return names, outputs[at].Dimensions, nil
}

// Run returns the output for one unpadded row of tokens. When ctx ends, the
// runtime stops at the next operator and Run returns ctx's error.
func (s *Session) Run(ctx context.Context, ids, types []int64) ([]float32, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.graph == nil {
		return nil, errors.New("the model is closed")
	}

	inputs, outputs := make([]binding.Value, len(s.inputs)), []binding.Value{s.output}
	defer destroy(inputs)
	if s.output == nil {
		defer destroy(outputs)
	}
	for i, name := range s.inputs {
		row := ids
		switch name {
		case "attention_mask":
			row = slices.Repeat([]int64{1}, len(ids))
		case "token_type_ids":
			row = types
		}
		tensor, err := binding.NewTensor(binding.NewShape(1, int64(len(row))), row)
		if err != nil {
			return nil, err
		}
		inputs[i] = tensor
	}
	if err := s.run(ctx, inputs, outputs); err != nil {
		return nil, err
	}
	tensor, ok := outputs[0].(*binding.Tensor[float32])
	if !ok {
		return nil, errors.New("the model's output is not float32")
	}
	return slices.Clone(tensor.GetData()), nil
}

func (s *Session) run(ctx context.Context, inputs, outputs []binding.Value) error {
	terminated := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = s.options.Terminate() // if this fails, the run only ends later
		close(terminated)
	})
	err := s.graph.RunWithOptions(inputs, outputs, s.options)
	if !stop() {
		<-terminated // or it could stop the next run
		return errors.Join(ctx.Err(), s.options.UnsetTerminate())
	}
	return err
}

func destroy(values []binding.Value) {
	for _, v := range values {
		if v != nil {
			_ = v.Destroy()
		}
	}
}

// Close frees the model, once the run under way has ended.
func (s *Session) Close() error {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	graph := s.graph
	if s.graph = nil; graph == nil {
		return nil
	}
	destroy([]binding.Value{s.output})
	return errors.Join(s.options.Destroy(), graph.Destroy())
}
