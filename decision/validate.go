package decision

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Validate returns a plain error if r is malformed, and an *Unavailable if it
// is too big for any provider. Guard calls it. A state of a struct type is its
// program's own and is not measured, which would cost more than a small model does.
func (r Request) Validate() error {
	if !hasLength(r.Purpose, 128) || !hasLength(r.Rubric, 128) {
		return errors.New("the purpose and the rubric version must each have 1 to 128 characters")
	}
	if len(r.Questions) == 0 {
		return errors.New("there are no questions")
	}
	if len(r.Questions) > maxQuestions {
		return tooBig("%d questions", maxQuestions)
	}
	var total size
	if err := total.add(r.State); err != nil {
		return fmt.Errorf("the state %w", err)
	}
	for i, q := range r.Questions {
		if q.ID == "" {
			return fmt.Errorf("question %d has no id", i+1)
		}
		if slices.ContainsFunc(r.Questions[:i], func(other Question) bool { return other.ID == q.ID }) {
			return fmt.Errorf("two questions have the id %q", q.ID)
		}
		if err := q.validate(&total); err != nil {
			return fmt.Errorf("question %q: %w", q.ID, err)
		}
	}
	return total.check()
}

func (q Question) validate(total *size) error {
	switch {
	case q.Type != Boolean && q.Type != Choice && q.Type != Score:
		return fmt.Errorf("the type is %q; use boolean, choice or score", q.Type)
	case q.Type != Boolean && len(q.Options) < 2:
		return fmt.Errorf("a %s needs at least two options", q.Type)
	}
	if err := total.add(q.Instructions); err != nil {
		return fmt.Errorf("the instructions %w", err)
	}
	total.bytes += len(q.ID)
	labels := make(map[string]bool)
	for _, o := range q.Options {
		switch {
		case q.Type == Score:
		case q.Type == Boolean && o.Label != "true" && o.Label != "false":
			return fmt.Errorf(`a boolean describes only "true" and "false", not %q`, o.Label)
		case strings.TrimSpace(o.Label) == "":
			return errors.New("an option has no label")
		case labels[o.Label]:
			return fmt.Errorf("two options have the label %q", o.Label)
		}
		labels[o.Label] = true
		total.bytes += len(o.Label)
		if err := total.add(o.Description); err != nil {
			return fmt.Errorf("each description %w", err)
		}
	}
	return nil
}

// fault says what is wrong with r as the answer to questions, or "". It quotes
// nothing from r. Sums, and whether a choice is the likeliest option, are left
// alone: servers round.
func (r Result) fault(questions []Question) string {
	switch {
	case !hasLength(r.Model, 256):
		return "the answer does not name its model"
	case r.Usage.InputTokens < 0 || r.Usage.OutputTokens < 0:
		return "a token count is negative"
	case len(r.Answers) > len(questions):
		return "there are more answers than questions"
	}
	for _, q := range questions {
		answer, ok := r.Answers[q.ID]
		if !ok {
			return fmt.Sprintf("question %q has no answer", q.ID)
		}
		if fault := answer.fault(q); fault != "" {
			return fmt.Sprintf("the answer to %q %s", q.ID, fault)
		}
	}
	return ""
}

func (a Answer) fault(q Question) string {
	switch {
	case a.Type != q.Type:
		return "is of another type"
	case a.Confidence != nil && (math.IsNaN(*a.Confidence) || math.IsInf(*a.Confidence, 0)):
		return "has a confidence that is not a number"
	case improbable(a.ProbabilityTrue) || slices.ContainsFunc(a.Probabilities, improbable):
		return "has a probability outside 0 to 1"
	case q.Type == Boolean:
		return ""
	case len(a.Probabilities) != len(q.Options):
		return "does not have one probability for each option"
	case slices.Max(a.Probabilities) == 0:
		return "gives every option a probability of 0"
	case q.Type == Choice && !slices.ContainsFunc(q.Options, func(o Option) bool { return o.Label == a.Choice }):
		return "picks an option that was not offered"
	case q.Type == Score && improbable(a.Score/float64(len(q.Options)-1)):
		return "has a score outside the levels"
	}
	return ""
}

// improbable is true of NaN too.
func improbable(p float64) bool { return !(p >= 0 && p <= 1) }

func hasLength(s string, most int) bool {
	return strings.TrimSpace(s) != "" && utf8.RuneCountInString(s) <= most
}
