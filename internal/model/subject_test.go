package model

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"gatebot/decision"
	"gatebot/internal/model/scene"
)

// wordCounter embeds a text as how often it has each of a few words, and counts its calls.
type wordCounter struct{ calls int }

func (w *wordCounter) Embed(ctx context.Context, text string) ([]float32, error) {
	w.calls++
	var vector []float32
	for _, word := range []string{"light", "heat", "bug", "test", "deploy", "football", "jarvis"} {
		vector = append(vector, float32(strings.Count(text, word)))
	}
	return vector, ctx.Err()
}

func askSubject(ctx context.Context, p *SubjectPicker, text string, options ...decision.Option) (decision.Result, error) {
	question := decision.Question{ID: decision.SubjectQuestion, Type: decision.Choice, Options: append(options, decision.Option{Label: "none"})}
	return decision.Guard(p, decision.GuardOptions{}).Decide(ctx, decision.Request{
		Model: TunedID, Purpose: "test", Rubric: "1", Questions: append(slices.Clip(rubric), question),
		State: &scene.Scene{Message: scene.Turn{Text: text}, Assistant: []string{"Jarvis"}},
	})
}

var (
	homeAgent = decision.Option{Label: "home", Description: decision.Subject{About: "Lights and heating", Examples: []string{"Jarvis, lights off"}}}
	codeAgent = decision.Option{Label: "code", Description: decision.Subject{Examples: []string{"fix the bug", "run the tests"}}}
)

func TestSubjectIsPickedByDescriptionOrExamples(t *testing.T) {
	p := NewSubjectPicker(withOpinion(0), new(wordCounter))
	plain := decision.Option{Label: "ops", Description: "Deployments"}
	for text, want := range map[string]string{
		"turn the heat up": "home", "a failing test": "code", "deploy it": "ops", "football tonight": "none", "Jarvis": "none",
	} {
		result, err := askSubject(t.Context(), p, text, homeAgent, codeAgent, plain)
		if a := result.Answers[decision.SubjectQuestion]; err != nil || a.Choice != want || slices.Max(a.Probabilities) < 0.5 {
			t.Errorf("%q: got %+v, %v; want %s", text, a, err, want)
		}
	}
}

func TestAMessagePlainlyOnASubjectIsLikelierARequest(t *testing.T) {
	m := withOpinion(-3)
	for text, want := range map[string]bool{"the tests are red": true, "the football is on": false} {
		result, err := askSubject(t.Context(), NewSubjectPicker(m, new(wordCounter)), text, homeAgent, codeAgent)
		alone := pReply(t, m, &scene.Scene{Message: scene.Turn{Text: text}, Assistant: []string{"Jarvis"}})
		if got := result.Answers["reply"].ProbabilityTrue; err != nil || got < alone || (got > alone) != want {
			t.Errorf("%q: got %v, %v, and %v with no subjects", text, got, err, alone)
		}
	}
}

func TestOneExampleDecidesItsOwnText(t *testing.T) {
	p := NewSubjectPicker(withOpinion(0), new(wordCounter))
	corrected := decision.Option{Label: "code", Description: decision.Subject{Examples: append(slices.Repeat([]string{"bug"}, 30), "test the light")}}
	result, err := askSubject(t.Context(), p, "test the light", homeAgent, corrected)
	if a := result.Answers[decision.SubjectQuestion]; err != nil || a.Choice != "code" {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestExamplesAreEmbeddedOnce(t *testing.T) {
	e := new(wordCounter)
	p := NewSubjectPicker(withOpinion(0), e)
	for _, want := range []int{5, 6, 7} { // four texts, then one call a message
		if _, err := askSubject(t.Context(), p, "hello", homeAgent, codeAgent); err != nil || e.calls != want {
			t.Fatalf("got %d calls and %v, want %d", e.calls, err, want)
		}
	}
}

func TestAFailedSubjectEncoderGivesNoDecision(t *testing.T) {
	failing := embedderFunc(func(string) ([]float32, error) { return nil, errors.New("closed") })
	if result, err := askSubject(t.Context(), NewSubjectPicker(withOpinion(0), failing), "hello", homeAgent); err == nil {
		t.Errorf("got %+v", result)
	}
}
