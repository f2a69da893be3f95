package model

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"gatebot/gate"
)

// withHabit relabels a chat as if its assistant also answered whatever is about money.
func withHabit(all []Example) []Example {
	for i := range all {
		if e := &all[i]; i%8 == 0 && !e.Ruled {
			e.Scene.Message.Text = "paid " + strings.Repeat("1", 1+i%3) + " for " + []string{"petrol", "lunch", "tickets", "stamps", "wine"}[i%5]
			e.Label = gate.QuickFact
		}
	}
	return all
}

func TestAdaptLearnsAHabitAndKeepsTheRest(t *testing.T) {
	shipped := Builtin().Bytes()
	a, err := Builtin().Adapt(t.Context(), withHabit(examples(t, "en-1.jsonl", 400)))
	if err != nil || a.Model == nil {
		t.Fatalf("got %+v, %v", a, err)
	}
	m, err := Parse(a.Model.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"paid 40 for parking": true, "how far is Oslo from Bergen?": true, "see you at five": false} {
		if p := pReply(t, m, sceneOf("Bob", "morning", "Ann", text)); p >= m.Thresholds().Reply != want {
			t.Errorf("%q has P(reply) = %.2f", text, p)
		}
	}
	if !bytes.Equal(shipped, Builtin().Bytes()) {
		t.Error("the shipped model was changed")
	}
}

func TestAdaptRefusesLabelsThatMeanNothing(t *testing.T) {
	for seed, requests := range []float64{0.2, 0.5, 0.8} {
		all, rng := examples(t, "ru-1.jsonl", 300), rand.New(rand.NewPCG(uint64(seed), 0))
		for i := range all {
			if all[i].Label = gate.NotForBot; rng.Float64() < requests {
				all[i].Label = gate.QuickFact
			}
		}
		if a, err := Builtin().Adapt(t.Context(), all); err != nil || a.Model != nil {
			t.Errorf("with random labels, %.0f%% of them requests: %+v, %v", 100*requests, a, err)
		}
	}
}

func TestAdaptStops(t *testing.T) {
	foreign := []Example{{Scene: sceneOf("Ann", "明天天气怎么样"), Label: gate.QuickFact}}
	if _, err := Builtin().Adapt(t.Context(), foreign); err == nil || !strings.Contains(err.Error(), "a language that the model does not know") {
		t.Errorf("with no usable labels: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Builtin().Adapt(ctx, examples(t, "en-1.jsonl", 100)); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
}

func TestFoldsKeepConversationsWhole(t *testing.T) {
	var samples []scoredSample
	for i := range 100 {
		samples = append(samples, scoredSample{sample: sample{Example: &Example{Group: string(rune('a' + i%10))}}})
	}
	assignFolds(samples)
	var sizes [folds]int
	for i, e := range samples {
		if sizes[e.fold]++; e.fold != samples[i%10].fold {
			t.Fatalf("the conversation %s is in two folds", e.Group)
		}
	}
	if sizes != [folds]int{20, 20, 20, 20, 20} {
		t.Errorf("the folds hold %v", sizes)
	}
}
