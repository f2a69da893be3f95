// Package zeroshot answers any boolean, choice or score question on this
// machine, with a GLiClass or an NLI model under ONNX Runtime.
//
// It needs cgo. Before it loads the runtime it sets ORT_DISABLE_TELEMETRY=1 in
// the process, since official builds otherwise upload telemetry.
package zeroshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"gatebot/decision"
	"gatebot/internal/onnx/ort"
	"gatebot/internal/onnx/tokenizer"
)

// maxTokens bounds each input to the model, the question's own words included.
const maxTokens = 512

// Config says which model to load.
type Config struct {
	// Dir holds model.onnx and tokenizer.json, itself or under onnx/. An NLI
	// model needs its config.json too.
	Dir string
	// Runtime is the path of ONNX Runtime's shared library, version 1.24 or
	// newer. The first to load serves the whole process.
	Runtime string
	// Threads is how many cores an inference uses. Zero means up to four.
	Threads int
}

// A Provider is one loaded model. It is safe for concurrent use, and runs one
// inference at a time.
type Provider struct {
	name    string
	layout  layout
	session interface {
		Run(ctx context.Context, ids, types []int64) ([]float32, error)
		Close() error
	}
}

// New loads a model, which may take seconds.
func New(cfg Config) (*Provider, error) {
	folder, err := readFolder(cfg.Dir)
	if err != nil {
		return nil, err
	}
	if _, err := ort.Load(cfg.Runtime); err != nil {
		return nil, err
	}
	session, err := ort.Open(folder.graph, "logits", cmp.Or(cfg.Threads, min(4, runtime.GOMAXPROCS(0))))
	if err != nil {
		return nil, err
	}
	return &Provider{folder.name, folder.layout, session}, nil
}

// Close frees the model, once the inference under way has ended.
func (p *Provider) Close() error { return p.session.Close() }

// Fits reports whether a request is short enough to be answered.
func (p *Provider) Fits(req decision.Request) bool {
	_, tokens, err := p.compile(req)
	return err != nil || tokens.longest <= maxTokens // no shorter state cures an error
}

// Decide answers each question in turn. Nothing is cut to fit: if one question
// and the state come to over 512 tokens, the whole request is refused.
func (p *Provider) Decide(ctx context.Context, req decision.Request) (decision.Result, error) {
	inputs, tokens, err := p.compile(req)
	if err != nil {
		return decision.Result{}, err
	}
	if tokens.longest > maxTokens {
		return decision.Result{}, unsupported("the state and a question come to %d tokens, and the model takes %d", tokens.longest, maxTokens)
	}
	result := decision.Result{
		Model:   cmp.Or(req.Model, p.name),
		Answers: make(map[string]decision.Answer, len(req.Questions)),
		Usage:   decision.Usage{InputTokens: tokens.total},
	}
	for i, q := range req.Questions {
		logits, err := p.logits(ctx, inputs[i])
		if err == nil && len(logits) < len(q.Options) {
			err = fmt.Errorf("the model scored %d of %d options", len(logits), len(q.Options))
		}
		if ctx.Err() != nil {
			return decision.Result{}, ctx.Err()
		} else if err != nil {
			return decision.Result{}, &decision.Unavailable{Cause: decision.Transport, Detail: err.Error()}
		}
		// Some GLiClass exports pad their output to a fixed number of classes.
		result.Answers[q.ID] = answer(q, softmax(logits[:len(q.Options)]))
	}
	return result, nil
}

// A count measures a request's inputs in tokens.
type count struct{ total, longest int }

// compile returns the model's inputs for each question. It stops at the first
// that is too long, since each holds a copy of the state, which may be huge.
func (p *Provider) compile(req decision.Request) (inputs [][]tokenizer.Input, tokens count, err error) {
	state, err := text(req.State)
	if err != nil {
		return nil, count{}, errors.New("the state cannot be written as JSON")
	}
	for _, q := range req.Questions {
		premise, descriptions, err := wording(q)
		if err != nil {
			return nil, count{}, err
		}
		if premise != "" {
			premise += "\n"
		}
		var rows []tokenizer.Input
		for row := range p.layout.inputs(premise+state, descriptions) {
			tokens = count{tokens.total + len(row.IDs), max(tokens.longest, len(row.IDs))}
			if tokens.longest > maxTokens {
				return nil, tokens, nil
			}
			rows = append(rows, row)
		}
		inputs = append(inputs, rows)
	}
	return inputs, tokens, nil
}

// logits runs one question's inputs. They go one at a time and unpadded, since
// batching moves an int8 model's answers.
func (p *Provider) logits(ctx context.Context, inputs []tokenizer.Input) ([]float32, error) {
	var logits []float32
	for _, input := range inputs {
		output, err := p.session.Run(ctx, input.IDs, input.Types)
		if err != nil {
			return nil, err
		}
		logits = append(logits, p.layout.logits(output)...)
	}
	return logits, nil
}

func unsupported(format string, args ...any) error {
	return &decision.Unavailable{Cause: decision.UnsupportedInput, Detail: fmt.Sprintf(format, args...)}
}
