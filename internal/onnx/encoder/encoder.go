// Package encoder turns a text into a vector, with a sentence encoder that runs
// on this machine.
package encoder

import (
	"context"
	"path/filepath"
	"slices"

	"gatebot/internal/onnx/convert"
	"gatebot/internal/onnx/ort"
	"gatebot/internal/onnx/tokenizer"
)

// maxTokens is the length that the model was trained on, less its two frame tokens.
const maxTokens = 126

// An Encoder is safe for concurrent use, and runs one text at a time.
type Encoder struct {
	tokenizer *tokenizer.Tokenizer
	session   *ort.Session
}

// Open loads the model in dir. Call ort.Load first.
func Open(dir string, threads int) (*Encoder, error) {
	t, err := tokenizer.Load(filepath.Join(dir, "tokenizer.json"))
	if err != nil {
		return nil, err
	}
	session, err := ort.Open(filepath.Join(dir, convert.GraphFile), "embedding", threads)
	if err != nil {
		return nil, err
	}
	return &Encoder{t, session}, nil
}

// Embed returns a vector of length 1 from every third layer, joined. A long text
// loses its middle, since a request tends to open or close a message.
func (e *Encoder) Embed(ctx context.Context, text string) ([]float32, error) {
	ids := slices.DeleteFunc(e.tokenizer.Encode(text), e.tokenizer.Special)
	if len(ids) > maxTokens {
		ids = slices.Delete(ids, maxTokens/2, len(ids)-maxTokens/2)
	}
	input := e.tokenizer.Frame(ids)
	return e.session.Run(ctx, input.IDs, input.Types)
}

// Close frees the model.
func (e *Encoder) Close() error { return e.session.Close() }
