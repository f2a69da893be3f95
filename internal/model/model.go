// Package model holds the providers that are trained for the gate's rubric,
// and their training.
package model

import (
	"context"
	_ "embed" // the shipped weights
	"slices"
	"sync"

	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/model/learn"
	"gatebot/internal/model/scene"
)

// A Model is a trained decision.Provider. It is safe for concurrent use.
type Model struct {
	weights  *weights
	embedder Embedder
}

// An Embedder is a sentence encoder.
type Embedder interface {
	Embed(ctx context.Context, text string) ([]float32, error)
}

// `go run ./internal/model/rebuild` writes builtin.model. It does not write
// multilingual-minilm.model, which is kept as it was trained.
var (
	//go:embed weights/builtin.model
	builtinFile []byte
	//go:embed weights/multilingual-minilm.model
	headFile []byte

	builtin, head = shipped(builtinFile), shipped(headFile)
)

func shipped(file []byte) func() *Model {
	return sync.OnceValue(func() *Model {
		m, err := Parse(file)
		if err != nil {
			panic("the shipped weights are unusable: " + err.Error())
		}
		m.weights.keepIn(file)
		return m
	})
}

// Builtin returns the model that needs nothing but the binary.
func Builtin() *Model { return builtin() }

// ForEncoder returns the shipped model that reads the encoder multilingual-minilm.
// It decides only once it has been given that through With.
func ForEncoder() *Model { return head() }

// Encoder returns the id of the encoder that the model needs, or "".
func (m *Model) Encoder() string { return m.weights.Encoder }

// With returns a copy of the model that uses e as its encoder.
func (m *Model) With(e Embedder) *Model { return &Model{m.weights, e} }

// Thresholds returns the thresholds that the model was trained for.
func (m *Model) Thresholds() gate.Thresholds { return m.weights.Thresholds }

var rubric = gate.DefaultRubric().Questions()

// Supports returns an unsupported-input error unless every question is one of
// the gate's default rubric.
func Supports(questions []decision.Question) error {
	for _, q := range questions {
		if !slices.ContainsFunc(rubric, func(r decision.Question) bool { return isSame(q, r) }) {
			return unsupported("a trained model answers only the gate's default questions; for others, choose a zero-shot or remote model")
		}
	}
	return nil
}

// isSame compares q with r. == cannot panic here, as all of r's entries are strings.
func isSame(q, r decision.Question) bool {
	return q.ID == r.ID && q.Type == r.Type && q.Instructions == r.Instructions && slices.Equal(q.Options, r.Options)
}

func unsupported(detail string) error {
	return &decision.Unavailable{Cause: decision.UnsupportedInput, Detail: detail}
}

// UnknownLanguage is the Detail of the unsupported-input error for a message in
// a language that the model does not know. It is written for the owner.
const UnknownLanguage = "this model knows only English and Russian; onnx/gate-minilm also reads Spanish, German, French, Portuguese, Italian, Ukrainian and Chinese"

var errForeign = unsupported(UnknownLanguage)

// Decide implements decision.Provider.
func (m *Model) Decide(ctx context.Context, req decision.Request) (decision.Result, error) {
	if err := Supports(req.Questions); err != nil {
		return decision.Result{}, err
	}
	s, err := scene.From(req.State)
	if err != nil {
		return decision.Result{}, unsupported(err.Error())
	}
	in, err := m.read(ctx, s)
	if err != nil {
		return decision.Result{}, err
	}
	return decision.Result{Model: req.Model, Answers: answer(req.Questions, m.weights.score(&in))}, nil
}

func (m *Model) read(ctx context.Context, s *scene.Scene) (input, error) {
	if m.weights.Stack != nil {
		return m.readTuned(ctx, s)
	}
	features, foreign := m.weights.features(s)
	in := input{Features: features}
	if foreign {
		return in, errForeign
	}
	if m.Encoder() == "" {
		return in, nil
	}
	vector, err := m.embed(ctx, s.Gist(), 0)
	if err != nil {
		return in, err
	}
	in.vector = m.weights.Scaler.Apply(vector)
	return in, nil
}

// embed returns the encoder's output, which has extra values before its embedding.
func (m *Model) embed(ctx context.Context, text string, extra int) ([]float32, error) {
	if m.embedder == nil {
		return nil, &decision.Unavailable{Cause: decision.Loading, Detail: "the encoder " + m.Encoder() + " is not loaded"}
	}
	output, err := m.embedder.Embed(ctx, text)
	if err == nil && len(output) != extra+len(m.weights.Scaler.Means) {
		return nil, &decision.Unavailable{Cause: decision.InvalidResponse, Detail: "the encoder is not the one that the model was trained on; run gatebot models download " + m.Encoder()}
	}
	return output, err
}

func answer(questions []decision.Question, z logOdds) map[string]decision.Answer {
	reply, long := float64(learn.Sigmoid(z[needsReply])), float64(learn.Sigmoid(z[isLongJob]))
	answers := make(map[string]decision.Answer, len(questions))
	for _, q := range questions {
		a := decision.Answer{Type: q.Type}
		if q.Type == decision.Boolean {
			a.ProbabilityTrue = reply
		} else {
			a.Probabilities = []float64{reply * (1 - long), reply * long, 1 - reply}
			a.Choice = q.Options[slices.Index(a.Probabilities, slices.Max(a.Probabilities))].Label
		}
		answers[q.ID] = a
	}
	return answers
}
