package decision_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"gatebot/decision"
)

type providerFunc func(context.Context, decision.Request) (decision.Result, error)

func (f providerFunc) Decide(ctx context.Context, req decision.Request) (decision.Result, error) {
	return f(ctx, req)
}

// private stands for text that no error may quote.
const private = "the door code is 4711"

func request() decision.Request {
	return decision.Request{Model: "m", State: private, Purpose: "test", Rubric: "1", Questions: []decision.Question{
		{ID: "spam", Type: decision.Boolean, Instructions: "Is it spam?"},
		{ID: "desk", Type: decision.Choice, Options: []decision.Option{{Label: "sales"}, {Label: "support"}}},
		{ID: "rush", Type: decision.Score, Options: []decision.Option{{Description: "never"}, {Description: "soon"}, {Description: "now"}}},
	}}
}

func result() decision.Result {
	return decision.Result{Model: "m-1", Answers: map[string]decision.Answer{
		"spam": {Type: decision.Boolean, ProbabilityTrue: 0.1},
		"desk": {Type: decision.Choice, Choice: "support", Probabilities: []float64{0.2, 0.8}},
		"rush": {Type: decision.Score, Score: 1.5, Probabilities: []float64{0, 0.5, 0.5}},
	}}
}

// causeOf returns "" for success, and "error" for an error that is no outcome.
func causeOf(err error) decision.Cause {
	if u, ok := errors.AsType[*decision.Unavailable](err); ok {
		return u.Cause
	} else if err != nil {
		return "error"
	}
	return ""
}

func wantCause(t *testing.T, err error, want decision.Cause) {
	t.Helper()
	if got := causeOf(err); got != want {
		t.Errorf("the cause is %q (%v), want %q", got, err, want)
	}
}

func ExampleGuard() {
	broken := providerFunc(func(context.Context, decision.Request) (decision.Result, error) {
		return decision.Result{Model: "m"}, nil
	})
	_, err := decision.Guard(broken, decision.GuardOptions{}).Decide(context.Background(), decision.Request{
		State:     "Win a cruise!",
		Questions: []decision.Question{{ID: "spam", Type: decision.Boolean, Instructions: "Is this spam?"}},
		Purpose:   "inbox", Rubric: "1",
	})
	fmt.Println(err)
	// Output: no decision: invalid-response: question "spam" has no answer
}
