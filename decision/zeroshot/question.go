package zeroshot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gatebot/decision"
)

// Supports says why no zero-shot model can answer the questions, whatever the
// state. A boolean needs both descriptions, and no two options may share one.
func Supports(questions []decision.Question) error {
	for _, q := range questions {
		instructions, descriptions, err := wording(q)
		if err != nil {
			return err
		}
		for _, description := range descriptions {
			// A word is at least one token.
			if len(strings.Fields(instructions))+len(strings.Fields(description)) >= maxTokens {
				return unsupported("question %q is longer than the %d tokens that the model takes", q.ID, maxTokens)
			}
		}
	}
	return nil
}

// wording returns a question as the model reads it: an option's label stands in
// only for a missing description. A boolean has true first.
func wording(q decision.Question) (instructions string, descriptions []string, err error) {
	if instructions, err = text(q.Instructions); err != nil {
		return "", nil, unsupported("the instructions of question %q cannot be written as JSON", q.ID)
	}
	for i, option := range q.Options {
		description, err := text(option.Description)
		if err != nil {
			return "", nil, unsupported("a description of question %q cannot be written as JSON", q.ID)
		}
		if strings.TrimSpace(description) == "" {
			switch q.Type {
			case decision.Boolean:
				continue
			case decision.Choice:
				description = option.Label
			case decision.Score:
				description = cmp.Or(option.Label, "This example is "+strconv.Itoa(i)+".")
			}
		}
		if slices.Contains(descriptions, description) {
			return "", nil, unsupported("two options of question %q have the same description", q.ID)
		}
		descriptions = append(descriptions, description)
	}
	if len(descriptions) < 2 {
		return "", nil, unsupported(`question %q must describe two answers; for a boolean, both "true" and "false"`, q.ID)
	}
	if q.Type == decision.Boolean && q.Options[0].Label != "true" {
		slices.Reverse(descriptions)
	}
	return instructions, descriptions, nil
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// text is an entry as the model reads it: a string as it is, null as nothing,
// and any other as compact JSON.
func text(entry any) (string, error) {
	if s, ok := entry.(string); ok {
		return s, nil
	}
	data, err := marshal(entry)
	if err != nil {
		return "", err
	}
	var s string
	if json.Unmarshal(data, &s) == nil {
		return s, nil
	}
	if bytes.Contains(data, []byte(`\u`)) {
		// Many programs write Russian as escapes, which a model cannot read.
		data = jsonString.ReplaceAllFunc(data, func(quoted []byte) []byte {
			_ = json.Unmarshal(quoted, &s) // marshal has checked it
			quoted, _ = marshal(s)
			return quoted
		})
	}
	return string(data), nil
}

func marshal(v any) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(data.Bytes()), err
}

func softmax(logits []float32) []float64 {
	top, sum := slices.Max(logits), 0.0
	p := make([]float64, len(logits))
	for i, logit := range logits {
		p[i] = math.Exp(float64(logit - top))
		sum += p[i]
	}
	for i := range p {
		p[i] /= sum
	}
	return p
}

// answer reads p, which is in the order of the question's wording.
func answer(q decision.Question, p []float64) decision.Answer {
	if q.Type == decision.Boolean {
		return decision.Answer{Type: q.Type, ProbabilityTrue: p[0]}
	}
	a := decision.Answer{Type: q.Type, Probabilities: p}
	best, mean := 0, 0.0
	for i := range p {
		if p[i] > p[best] {
			best = i
		}
		mean += float64(i) * p[i]
	}
	if q.Type == decision.Choice {
		a.Choice = q.Options[best].Label
	} else {
		a.Score = min(mean, float64(len(p)-1)) // rounding could pass the top
	}
	return a
}
