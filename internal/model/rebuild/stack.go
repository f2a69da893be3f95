package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/onnx/convert"
	"gatebot/internal/onnx/encoder"
	"gatebot/internal/onnx/ort"
)

var (
	published = flag.String("published", "", "fit "+model.TunedID+", and not builtin, on the publisher's files in this `folder`")
	tuning    = flag.String("tuning", "internal/onnx/catalog/"+model.TunedID+".safetensors.gz", "the tuning's `file`, for -published")
	library   = flag.String("runtime", "", "the ONNX Runtime `library`, for -published")
)

// stackedThresholds come from the report that fitStacked prints.
var stackedThresholds = gate.Thresholds{Reply: 0.06, NotForBot: 1, Route: 0.6}

// fitStacked fits a model like builtin on every language, and stacks it with the tuned encoder.
func fitStacked(ctx context.Context) error {
	dir, err := os.MkdirTemp("", model.TunedID)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	e, err := openTuned(dir)
	if err != nil {
		return err
	}
	defer e.Close()

	items, err := gatherAll(ctx)
	if err != nil {
		return err
	}
	recipe, err := builtinRecipe(slices.DeleteFunc(slices.Clone(items), func(it item) bool { return !isNative(it.language) }))
	if err != nil {
		return err
	}
	recipe.Thresholds = stackedThresholds
	examples := make([]model.Example, len(items))
	for i, it := range items {
		examples[i] = it.Example
	}
	m, guesses := recipe.Fit(examples)

	// The stack learns from the fold that the encoder never saw.
	var unseen []item
	var unseenExamples []model.Example
	var unseenGuesses []model.Guess
	for i, it := range items {
		if isValidation := it.TextWeight == 0 && it.SceneWeight == 0; isValidation || it.Fold() == stackFold && it.SceneWeight > 0 {
			unseen, unseenExamples, unseenGuesses = append(unseen, it), append(unseenExamples, it.Example), append(unseenGuesses, guesses[i])
		}
	}
	m, stackedGuesses, err := m.Stack(ctx, cachedEncoder{e, map[string][]float32{}}, unseenExamples, unseenGuesses, *seed)
	if err != nil {
		return err
	}
	for _, guesses := range [][]model.Guess{unseenGuesses, stackedGuesses} {
		for i := range unseen {
			unseen[i].guess = guesses[i]
		}
		fmt.Println(report(unseen, recipe.Thresholds.Reply))
	}
	fmt.Println("The first table is without the encoder, and the second with it.")
	if *export != "" {
		if err := writeExamples(*export, unseen); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(*out, model.TunedID+".model"), m.Bytes(), 0o644)
}

// openTuned makes the gate's graph in dir, as `gatebot models download` does. It
// prints the sizes and hashes for the catalogue to pin.
func openTuned(dir string) (*encoder.Encoder, error) {
	config, err1 := os.ReadFile(filepath.Join(*published, "config.json"))
	tokenizer, err2 := os.ReadFile(filepath.Join(*published, "tokenizer.json"))
	source, err3 := os.ReadFile(filepath.Join(*published, "model.safetensors"))
	changes, err4 := os.ReadFile(*tuning)
	_, err5 := ort.Load(*library)
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return nil, err
	}
	var weights bytes.Buffer
	graph, subjectsGraph, err := convert.Tuned(config, bytes.NewReader(source), changes, &weights)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{
		convert.GraphFile: graph, convert.SubjectsFile: subjectsGraph, convert.WeightsFile: weights.Bytes(), "tokenizer.json": tokenizer,
	}
	for name, content := range files {
		fmt.Printf("{Name: %q, Size: %d, SHA256: \"%x\"}\n", name, len(content), sha256.Sum256(content))
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return nil, err
		}
	}
	e, subjects, err := encoder.OpenTuned(dir, 1)
	if err != nil {
		return nil, err
	}
	return e, subjects.Close()
}

// A cachedEncoder runs once for a text that several examples share.
type cachedEncoder struct {
	encoder *encoder.Encoder
	outputs map[string][]float32
}

func (c cachedEncoder) Embed(ctx context.Context, text string) (_ []float32, err error) {
	if c.outputs[text] == nil {
		c.outputs[text], err = c.encoder.Embed(ctx, text)
	}
	return c.outputs[text], err
}
