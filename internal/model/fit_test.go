package model

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"gatebot/gate"
	"gatebot/internal/model/scene"
)

func TestFitLearnsAndRepeatsItself(t *testing.T) {
	all := examples(t, "en-1.jsonl", 1000)
	for i := range all {
		all[i].TextWeight, all[i].SceneWeight = 1, 1
	}
	recipe := Recipe{Seed: 7, Thresholds: gate.Thresholds{Reply: 0.2, NotForBot: 1, Route: 0.6}}
	recipe.Languages = scene.FitLanguages([]string{"good morning", "доброе утро"}, []string{"buenos días"}, rand.New(rand.NewPCG(7, 0)))
	m, guesses := recipe.Fit(all)
	right := 0
	for i, g := range guesses {
		if g.Reply > 0.5 == (all[i].Label != gate.NotForBot) {
			right++
		}
	}
	if right < 820 { // dropping everything gets about 740
		t.Errorf("%d of %d cross-validated guesses are right", right, len(all))
	}
	if again, _ := recipe.Fit(all); !bytes.Equal(m.Bytes(), again.Bytes()) {
		t.Error("one seed gave two models")
	}
	if opened, err := Parse(m.Bytes()); err != nil || opened.Thresholds() != recipe.Thresholds {
		t.Errorf("its file gave %v", err)
	}
}
