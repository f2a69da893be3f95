// Package encoder turns a text into a vector, with a sentence encoder that runs
// on this machine.
package encoder

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"gatebot/internal/onnx/convert"
	"gatebot/internal/onnx/ort"
	"gatebot/internal/onnx/tokenizer"
)

// The lengths that the models were trained on, less the two frame tokens.
const (
	publishedTokens = 126
	tunedTokens     = 46
)

// An Encoder is safe for concurrent use, and runs one text at a time.
type Encoder struct {
	tokenizer *tokenizer.Tokenizer
	session   *ort.Session
	maxTokens int
}

// Open loads the published model in dir, whose embedding joins a vector of length
// 1 from every third layer. Call ort.Load first.
func Open(dir string, threads int) (*Encoder, error) {
	t, err := tokenizer.Load(filepath.Join(dir, "tokenizer.json"))
	if err != nil {
		return nil, err
	}
	session, err := ort.Open(filepath.Join(dir, convert.GraphFile), convert.Output, threads)
	if err != nil {
		return nil, err
	}
	return &Encoder{t, session, publishedTokens}, nil
}

// OpenTuned loads the two graphs that convert.Tuned made in dir. Call ort.Load first.
func OpenTuned(dir string, threads int) (gate, subjects *Encoder, err error) {
	if gate, err = Open(dir, threads); err != nil {
		return nil, nil, err
	}
	gate.maxTokens = tunedTokens
	session, err := ort.Open(filepath.Join(dir, convert.SubjectsFile), convert.Output, threads)
	if err != nil {
		return nil, nil, errors.Join(err, gate.Close())
	}
	return gate, &Encoder{gate.tokenizer, session, tunedTokens}, nil
}

// Embed returns the graph's output. A long text loses its middle, since a request
// tends to open or close a message.
func (e *Encoder) Embed(ctx context.Context, text string) ([]float32, error) {
	ids := slices.DeleteFunc(e.tokenizer.Encode(text), e.tokenizer.Special)
	if len(ids) > e.maxTokens {
		ids = slices.Delete(ids, e.maxTokens/2, len(ids)-e.maxTokens/2)
	}
	input := e.tokenizer.Frame(ids)
	return e.session.Run(ctx, input.IDs, input.Types)
}

// Close frees the model.
func (e *Encoder) Close() error { return e.session.Close() }
