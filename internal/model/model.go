// Package model holds the providers that are trained for the gate's rubric,
// and their training.
package model

import (
	"context"
	_ "embed" // the shipped weights
	"math"
	"reflect"
	"unicode"

	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/scene"
)

//go:embed weights/builtin.bin
var builtinWeights string

const buckets = 1 << 15

// A Model is a trained decision.Provider. It is safe for concurrent use.
type Model struct{ weights string }

// Builtin returns the model that is embedded in the binary.
func Builtin() *Model { return &Model{builtinWeights} }

// Thresholds returns the thresholds that the model was trained with.
func (m *Model) Thresholds() gate.Thresholds {
	return gate.Thresholds{Reply: 0.3, NotForBot: 0.9, Route: 0.6}
}

var rubric = gate.DefaultRubric().Questions()

// Supports returns an unsupported-input error unless every question is one of
// the gate's default rubric.
func Supports(questions []decision.Question) error {
	for _, q := range questions {
		if !reflect.DeepEqual(q, rubric[0]) && !reflect.DeepEqual(q, rubric[1]) {
			return unsupported("a trained model answers only the gate's default questions; for others, choose a zero-shot or remote model")
		}
	}
	return nil
}

func unsupported(detail string) error {
	return &decision.Unavailable{Cause: decision.UnsupportedInput, Detail: detail}
}

// Decide implements decision.Provider.
func (m *Model) Decide(_ context.Context, req decision.Request) (decision.Result, error) {
	if err := Supports(req.Questions); err != nil {
		return decision.Result{}, err
	}
	s, err := scene.From(req.State)
	if err != nil {
		return decision.Result{}, unsupported(err.Error())
	}
	known := 0
	for _, r := range s.Message.Text {
		if unicode.In(r, unicode.Latin, unicode.Cyrillic) {
			known++
		} else if unicode.IsLetter(r) {
			known--
		}
	}
	if known < -1 {
		return decision.Result{}, unsupported("builtin knows only English and Russian")
	}
	var z [2]float64
	for _, f := range s.Features() {
		for k := range z {
			z[k] += float64(int8(m.weights[f%buckets*2+uint32(k)])) / 32
		}
	}
	reply, team := sigmoid(z[0]), sigmoid(z[1])
	p := []float64{reply * (1 - team), reply * team, 1 - reply}
	best := 0
	for i := range p {
		if p[i] > p[best] {
			best = i
		}
	}
	result := decision.Result{Model: req.Model, Answers: map[string]decision.Answer{}}
	for _, q := range req.Questions {
		if q.Type == decision.Boolean {
			result.Answers[q.ID] = decision.Answer{Type: q.Type, ProbabilityTrue: reply}
		} else {
			result.Answers[q.ID] = decision.Answer{Type: q.Type, Choice: q.Options[best].Label, Probabilities: p}
		}
	}
	return result, nil
}

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
