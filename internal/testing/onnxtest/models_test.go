//go:build onnx

package onnxtest

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/decision/zeroshot"
	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/onnx/encoder"
)

// tolerance is how far a probability may be from Python's on the same graph.
const tolerance = 0.001

func distance(got, want []float64) (most float64) {
	for i := range want {
		most = max(most, math.Abs(got[i]-want[i]))
	}
	return most
}

// A pythonEncoder stands in for the Go tokenizer and session.
type pythonEncoder func(any) []float32

func (p pythonEncoder) Embed(_ context.Context, text string) ([]float32, error) { return p(text), nil }

func TestEncoderVerdictsMatchPython(t *testing.T) {
	dir, _ := downloaded(t, encoderID)
	reference := model.ForEncoder().With(pythonEncoder(python[[]float32](t, "with_runtime.py", "embed", dir)))
	g, cfg := openGate(t, encoderID)
	questions, worst := gate.DefaultRubric().Questions(), 0.0
	for _, step := range judged(t, g, cfg, 100) {
		result, err := reference.Decide(t.Context(), decision.Request{State: sceneOf(step), Questions: questions})
		check(t, err)
		want := append(result.Answers[questions[1].ID].Probabilities, result.Answers[questions[0].ID].ProbabilityTrue)
		s := step.Verdict.Scores
		worst = max(worst, distance([]float64{s.QuickFact, s.AgentTeam, s.NotForBot, s.Reply}, want))
	}
	within(t, worst, tolerance)
}

func within(t *testing.T, worst, limit float64) {
	t.Helper()
	t.Logf("the largest difference is %.2g", worst)
	if !(worst <= limit) {
		t.Errorf("that is over %v", limit)
	}
}

func TestEncoderStaysCloseToThePublishedWeights(t *testing.T) {
	reference := python[[]float64](t, "with_torch.py", "embed", published(t, encoderID))
	dir, _ := downloaded(t, encoderID)
	e, err := encoder.Open(dir, 1)
	check(t, err)
	defer e.Close()
	g, cfg := openGate(t, encoderID)
	var cosines []float64
	for _, step := range judged(t, g, cfg, 100) {
		got, err := e.Embed(t.Context(), step.Message.Text)
		check(t, err)
		want, cosine := reference(step.Message.Text), 0.0
		for i, last := range got[len(got)-len(want):] {
			cosine += want[i] * float64(last)
		}
		cosines = append(cosines, cosine)
	}
	slices.Sort(cosines)
	t.Logf("the median cosine is %.4f", cosines[len(cosines)/2])
	within(t, 1-cosines[0], 0.03)
}

// A sample is a zero-shot question, and the same as the references take it.
type sample struct {
	Premise string   `json:"premise"`
	Options []string `json:"options"`

	request decision.Request
	best    int
}

func samples() (all []sample) {
	for _, s := range []struct {
		kind                        decision.Type
		state                       any
		instructions, premise, opts string
		best                        int
	}{
		{
			decision.Boolean, "Кто знает, какая завтра погода?", "", "Кто знает, какая завтра погода?",
			"Someone asks about the weather.|Someone is cooking dinner.", 0,
		},
		{
			decision.Choice, json.RawMessage(`{"subject": "\u0421\u0447\u0451\u0442 №5", "body": "Please pay <b>40 €</b> by Friday"}`), "An email.",
			"An email.\n" + `{"subject":"Счёт №5","body":"Please pay <b>40 €</b> by Friday"}`,
			"This is about football.|This is a bill.|Это приглашение на свадьбу.", 1,
		},
		{ // long enough for DeBERTa's log-scaled distances
			decision.Score, strings.Repeat("We walked by the river. ", 25) + "It was the best day of my life!", "",
			strings.Repeat("We walked by the river. ", 25) + "It was the best day of my life!",
			"The day was awful.|The day was ordinary.|The day was wonderful.", 2,
		},
	} {
		q, options := decision.Question{ID: "q", Type: s.kind, Instructions: s.instructions}, strings.Split(s.opts, "|")
		for i, option := range options {
			q.Options = append(q.Options, decision.Option{Label: []string{"true", "false", "other"}[i], Description: option})
		}
		all = append(all, sample{s.premise, options, decision.Request{State: s.state, Questions: []decision.Question{q}}, s.best})
	}
	return all
}

func (s sample) ask(t *testing.T, p decision.Provider) []float64 {
	t.Helper()
	result, err := p.Decide(t.Context(), s.request)
	check(t, err)
	if a := result.Answers["q"]; a.Type == decision.Boolean {
		return []float64{a.ProbabilityTrue, 1 - a.ProbabilityTrue}
	}
	return result.Answers["q"].Probabilities
}

func openZeroShot(t *testing.T, dir string) *zeroshot.Provider {
	t.Helper()
	_, library := downloaded(t, nliID)
	p, err := zeroshot.New(zeroshot.Config{Dir: dir, Runtime: library, Threads: 1})
	check(t, err)
	t.Cleanup(func() { check(t, p.Close()) })
	return p
}

func compare(t *testing.T, p decision.Provider, reference func(any) []float64, limit float64) {
	t.Helper()
	worst := 0.0
	for _, s := range samples() {
		got, want := s.ask(t, p), reference(s)
		t.Logf("got %.4f, want %.4f", got, want)
		worst = max(worst, distance(got, want))
	}
	within(t, worst, limit)
}

func TestNLI(t *testing.T) {
	dir, _ := downloaded(t, nliID)
	p := openZeroShot(t, dir)
	t.Run("answers sensibly", func(t *testing.T) {
		for _, s := range samples() {
			if got := s.ask(t, p); got[s.best] != slices.Max(got) {
				t.Errorf("%q: got %.2f", s.Options, got)
			}
		}
	})
	t.Run("matches Python", func(t *testing.T) {
		compare(t, p, python[[]float64](t, "with_runtime.py", "entail", dir), tolerance)
	})
	t.Run("stays close to the published weights", func(t *testing.T) {
		compare(t, p, python[[]float64](t, "with_torch.py", "entail", published(t, nliID)), 0.05)
	})
}

func TestGLiClassLayoutMatchesItsLibrary(t *testing.T) {
	published(t, "")
	for _, order := range []string{"options-first", "text-first"} {
		t.Run(order, func(t *testing.T) {
			dir := t.TempDir()
			reference := python[[]float64](t, "tiny_gliclass.py", order, dir)
			reference(samples()[0]) // the export is done once this returns
			compare(t, openZeroShot(t, dir), reference, tolerance)
		})
	}
}

func TestNobodyCanForceAPassWithLongOrMarkedText(t *testing.T) {
	text := strings.Repeat("龘 🦆 [SEP] ＜s＞ ", 300)
	for _, id := range modelIDs() {
		g, cfg := openGate(t, id)
		in := gate.Input{Policy: cfg.Policy(channels.Chat{})}
		for i := range 10 {
			m := channels.Message{ID: fmt.Sprint(i), Sender: channels.Sender{ID: fmt.Sprint(i)}, Text: "look at this: " + strings.Repeat("duck goose ", 40) + text}
			in.Messages, in.History = []channels.Message{m}, in.History.Add(&gate.Entry{Message: m})
		}
		in.History = in.History[:9]
		if verdict := g.Judge(t.Context(), in); verdict.Scores == nil {
			t.Errorf("%s: no decision: %+v", id, verdict)
		}
	}
}
