package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gatebot/decision"
	"gatebot/internal/owner/explain"
)

type outcomeLine struct {
	Line    int               `json:"line"`
	ID      json.RawMessage   `json:"id,omitempty"`
	Status  string            `json:"status"`
	Cause   decision.Cause    `json:"cause,omitempty"`
	Detail  string            `json:"detail,omitempty"`
	Model   string            `json:"model,omitempty"`
	Answers map[string]Answer `json:"answers,omitempty"`
	Usage   usage             `json:"usage,omitzero"`
}

// An Answer is the JSON form of a decision.Answer.
type Answer struct {
	Type            decision.Type `json:"type"`
	ProbabilityTrue *float64      `json:"probability_true,omitempty"`
	Choice          string        `json:"choice,omitempty"`
	Score           *float64      `json:"score,omitempty"`
	Probabilities   any           `json:"probabilities,omitempty"`
	Confidence      *float64      `json:"confidence,omitempty"`
}

type usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// WriteJSON writes o as one line of JSON.
func (b *Batch) WriteJSON(w io.Writer, o Outcome) error {
	line := outcomeLine{Line: o.Line, ID: o.ID}
	if u, ok := errors.AsType[*decision.Unavailable](o.Err); ok {
		line.Status, line.Cause, line.Detail = "unavailable", u.Cause, u.Detail
	} else if o.Err != nil {
		line.Status, line.Detail = "error", o.Err.Error()
	} else {
		line.Status, line.Model, line.Usage = "ok", o.Result.Model, usage(o.Result.Usage)
		line.Answers = map[string]Answer{}
		for _, q := range b.Questions {
			line.Answers[q.ID] = AnswerOf(q, o.Result.Answers[q.ID])
		}
	}
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	return e.Encode(line)
}

// AnswerOf returns the JSON form of a, which answers q.
func AnswerOf(q decision.Question, a decision.Answer) Answer {
	line := Answer{Type: a.Type, Confidence: a.Confidence}
	switch q.Type {
	case decision.Boolean:
		line.ProbabilityTrue = &a.ProbabilityTrue
	case decision.Score:
		line.Score, line.Probabilities = &a.Score, a.Probabilities
	case decision.Choice:
		byLabel := map[string]float64{}
		for i, o := range q.Options {
			byLabel[o.Label] = a.Probabilities[i]
		}
		line.Choice, line.Probabilities = a.Choice, byLabel
	}
	return line
}

// WriteText writes o as one line for people. Like WriteJSON, it shows nothing
// of the state but its id.
func (b *Batch) WriteText(w io.Writer, o Outcome) error {
	parts := []string{fmt.Sprint(o.Line)}
	if id, isText := entry(o.ID).(string); isText {
		parts = append(parts, id)
	} else if o.ID != nil {
		parts = append(parts, string(o.ID))
	}
	if o.Err != nil {
		parts = append(parts, "no answer ("+o.Problem()+")")
	}
	for _, q := range b.Questions {
		if a, ok := o.Result.Answers[q.ID]; ok {
			parts = append(parts, q.ID+": "+InWords(q, a))
		}
	}
	for i := range parts {
		parts[i] = explain.OneLine(parts[i], 500)
	}
	_, err := fmt.Fprintln(w, strings.Join(parts, "\t"))
	return err
}

// InWords returns a, which answers q, for people.
func InWords(q decision.Question, a decision.Answer) string {
	switch q.Type {
	case decision.Choice:
		i := slices.IndexFunc(q.Options, func(o decision.Option) bool { return o.Label == a.Choice })
		return fmt.Sprintf("%s (%.0f%%)", a.Choice, 100*a.Probabilities[i])
	case decision.Score:
		return fmt.Sprintf("%.1f of %d", a.Score, len(q.Options)-1)
	}
	return fmt.Sprintf("%.0f%% yes", 100*a.ProbabilityTrue)
}
