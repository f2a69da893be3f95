package model

import (
	"testing"

	"gatebot/decision"
)

// tunedOutput is a tuned encoder's output with the same log-odds for every question.
func tunedOutput(z float32) []float32 {
	return append([]float32{z, z, z, z}, ForTuned().weights.Scaler.Means...)
}

func withOpinion(z float32) *Model {
	return ForTuned().With(embedderFunc(func(string) ([]float32, error) { return tunedOutput(z), nil }))
}

func TestStackWeighsTheEncoderAndTheWording(t *testing.T) {
	const factor = 20 // on the odds
	odds := func(opinion float32, text string) float64 {
		p := pReply(t, withOpinion(opinion), text)
		return p / (1 - p)
	}
	for _, text := range []string{"how long do I boil an egg?", "¿qué es un huevo poché?", "鸡蛋要煮多久"} {
		if no, yes := odds(-5, text), odds(5, text); yes < factor*no {
			t.Errorf("%q: the encoder moves the odds from %.2f to %.2f", text, no, yes)
		}
	}
	if no, yes := odds(0, "haha see you there"), odds(0, "how long do I boil an egg?"); yes < factor*no {
		t.Errorf("the wording moves the odds from %.2f to %.2f", no, yes)
	}
}

func TestStackGivesNoDecisionInOtherScripts(t *testing.T) {
	for text, want := range map[string]bool{
		"卵は何分ゆでますか": true, "كم الساعة الآن": true, "오늘 날씨 어때": true, "τι ώρα είναι": true,
		"what is π": false, "what does καλημέρα mean in this old letter": false, "今天天气": false, "👍 123": false,
	} {
		_, err := decide(withOpinion(0), text)
		if got := err != nil && causeOf(err) == decision.UnsupportedInput; got != want {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestStackGivesTheEncoderRussianInCyrillic(t *testing.T) {
	var got string
	m := ForTuned().With(embedderFunc(func(text string) ([]float32, error) {
		got = text
		return tunedOutput(0), nil
	}))
	if pReply(t, m, "kakaya zavtra pogoda"); got != "какая завтра погода" {
		t.Errorf("got %q", got)
	}
}

func TestADamagedStackIsRefused(t *testing.T) {
	w := *ForTuned().weights
	w.Stack = &stack{}
	w.Stack.Outputs[needsReply].Weights = []float32{1}
	if _, err := Parse((&Model{weights: &w}).Bytes()); err == nil {
		t.Error("it opened")
	}
}
