package systemone

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"gatebot/decision"
)

type response struct {
	Model   string            `json:"model"`
	Answers map[string]answer `json:"answers"`
	Usage   struct {
		Input  float64 `json:"input_tokens"` // some servers write 310.0
		Output float64 `json:"output_tokens"`
	} `json:"usage"`
}

// An answer holds pointers, so that a missing number is not read as a firm "no".
type answer struct {
	Type          string              `json:"type"`
	Noul          *float64            `json:"noul"`
	Choice        string              `json:"choice"`
	Score         *float64            `json:"score"`
	Probabilities map[string]*float64 `json:"probabilities"`
	Confidence    *float64            `json:"confidence"`
}

// decodeResult checks the shape of an answer, and leaves its values to
// decision.Guard. Its errors quote nothing from body.
func decodeResult(body []byte, questions []decision.Question) (decision.Result, error) {
	var wire response
	if json.Unmarshal(body, &wire) != nil || wire.Answers == nil {
		return decision.Result{}, errors.New("the answer is not in System One's format; check the provider's url")
	}
	result := decision.Result{Model: wire.Model, Answers: map[string]decision.Answer{}}
	result.Usage = decision.Usage{InputTokens: int(wire.Usage.Input), OutputTokens: int(wire.Usage.Output)}
	for _, q := range questions {
		a, ok := wire.Answers[q.ID]
		if !ok {
			return decision.Result{}, fmt.Errorf("question %q has no answer", q.ID)
		}
		var err error
		if result.Answers[q.ID], err = a.decode(q); err != nil {
			return decision.Result{}, fmt.Errorf("the answer to %q %w", q.ID, err)
		}
	}
	if len(wire.Answers) > len(questions) {
		return decision.Result{}, errors.New("there are more answers than questions")
	}
	return result, nil
}

func (a answer) decode(q decision.Question) (decision.Answer, error) {
	out := decision.Answer{Type: q.Type, Confidence: a.Confidence}
	switch {
	case q.Type == decision.Boolean && a.Type == noul && a.Noul != nil:
		out.ProbabilityTrue = *a.Noul
		return out, nil
	case q.Type == decision.Score && a.Type == string(q.Type) && a.Score != nil:
		out.Score = *a.Score
	case q.Type == decision.Choice && a.Type == string(q.Type):
		out.Choice = a.Choice
	default:
		return out, errors.New("is of another type, or lacks its value")
	}
	for i, o := range q.Options {
		key := o.Label
		if q.Type == decision.Score {
			key = strconv.Itoa(i)
		}
		p := a.Probabilities[key]
		if p == nil || len(a.Probabilities) != len(q.Options) {
			return out, errors.New("does not have one probability for each option")
		}
		out.Probabilities = append(out.Probabilities, *p)
	}
	return out, nil
}
