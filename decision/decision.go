// Package decision asks a small model typed questions about a JSON state. The
// outcome is an answer to every question, or Unavailable with a cause.
package decision

import "context"

// A Provider answers questions with one or more models. Wrap it with Guard,
// which does all that is the same for every provider.
type Provider interface {
	// Decide returns promptly once ctx ends. When there is no answer to be had
	// the error is an *Unavailable. No error holds the state or a secret.
	Decide(ctx context.Context, req Request) (Result, error)
}

// A Request is a state and the questions about it. The questions cannot see
// each other's answers.
//
// State, instructions and descriptions are entries: values that marshal to a
// JSON string, object, array or null. A json.RawMessage keeps its key order.
type Request struct {
	// Model is the provider's own name for the model.
	Model     string
	State     any
	Questions []Question
	// Purpose says who is asking, and Rubric is the version of the questions'
	// wording. Each has 1 to 128 characters.
	Purpose string
	Rubric  string
}

// A Type is a kind of question.
type Type string

// The kinds of question.
const (
	Boolean Type = "boolean"
	Choice  Type = "choice"
	Score   Type = "score"
)

// A Question is one check.
type Question struct {
	ID           string
	Type         Type
	Instructions any
	// Options keep their order, which sways some models. A boolean may describe
	// the labels "true" and "false". A choice has two or more labels. A score has
	// two or more levels, lowest first, and needs no labels.
	Options []Option
}

// An Option is a possible answer, described in words.
type Option struct {
	Label       string
	Description any
}

// A Result holds an answer for each question id.
type Result struct {
	// Model is the model that answered, which may be more exact than the one asked for.
	Model   string
	Answers map[string]Answer
	Usage   Usage
}

// An Answer is the model's reply to one question.
type Answer struct {
	Type Type
	// ProbabilityTrue answers a boolean.
	ProbabilityTrue float64
	// Choice is the label picked.
	Choice string
	// Score is a zero-based position among the levels, not a confidence.
	Score float64
	// Probabilities has one value for each option of a choice or score, in their
	// order. Rounding may keep the sum from being 1.
	Probabilities []float64
	// Confidence means something different on each server. Set thresholds on
	// probabilities instead.
	Confidence *float64
}

// Usage counts tokens, where the provider reports them.
type Usage struct {
	InputTokens, OutputTokens int
}
