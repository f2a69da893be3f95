package model

import (
	"testing"

	"gatebot/decision"
)

func TestBuiltinTellsRequestsFromChatter(t *testing.T) {
	for text, want := range map[string]bool{
		"what is the capital of Australia?": true, "какая завтра погода в Казани?": true,
		"research the best laptops under $1000 and compare them": true,
		"haha nice": false, "я уже дома": false, "lol": false, "see you at 5": false, "ok": false,
	} {
		result, err := Builtin().Decide(t.Context(), decision.Request{State: text, Questions: rubric})
		if err != nil {
			t.Fatal(err)
		}
		if p := result.Answers["reply"].ProbabilityTrue; p >= Builtin().Thresholds().Reply != want {
			t.Errorf("%q: P(reply) = %.2f", text, p)
		}
	}
}
