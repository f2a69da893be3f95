package decision_test

import (
	"context"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gatebot/decision"
)

func TestMalformedRequests(t *testing.T) {
	for want, spoil := range map[string]func(*decision.Request){
		"purpose":                  func(r *decision.Request) { r.Purpose = " " },
		"1 to 128":                 func(r *decision.Request) { r.Rubric = strings.Repeat("я", 129) },
		"no questions":             func(r *decision.Request) { r.Questions = nil },
		"question 2 has no id":     func(r *decision.Request) { r.Questions[1].ID = "" },
		`the id "spam"`:            func(r *decision.Request) { r.Questions[2].ID = "spam" },
		`the type is "noul"`:       func(r *decision.Request) { r.Questions[0].Type = "noul" },
		"choice needs at least":    func(r *decision.Request) { r.Questions[1].Options = r.Questions[1].Options[:1] },
		"score needs at least":     func(r *decision.Request) { r.Questions[2].Options = nil },
		`not "yes"`:                func(r *decision.Request) { r.Questions[0].Options = []decision.Option{{Label: "yes"}} },
		"has no label":             func(r *decision.Request) { r.Questions[1].Options[0].Label = " " },
		`the label "sales"`:        func(r *decision.Request) { r.Questions[1].Options[1].Label = "sales" },
		"the state must be":        func(r *decision.Request) { r.State = 42 },
		"state must be a JSON":     func(r *decision.Request) { r.State = json.RawMessage(`{"` + private) },
		"the instructions must be": func(r *decision.Request) { r.Questions[0].Instructions = true },
		"each description must be": func(r *decision.Request) { r.Questions[2].Options[0].Description = func() {} },
	} {
		t.Run(want, func(t *testing.T) {
			req := request()
			spoil(&req)
			_, err := decision.Guard(neverCalled(t), decision.GuardOptions{}).Decide(t.Context(), req)
			if causeOf(err) != "error" || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), private) {
				t.Errorf("got %v, want a plain error with %q", err, want)
			}
		})
	}
}

func neverCalled(t *testing.T) providerFunc {
	return func(context.Context, decision.Request) (decision.Result, error) {
		t.Error("the provider was called")
		return result(), nil
	}
}

func TestLimits(t *testing.T) {
	nested := func(n int) json.RawMessage { return json.RawMessage(strings.Repeat("[", n) + strings.Repeat("]", n)) }
	for name, c := range map[string]struct {
		state any
		want  decision.Cause
	}{
		"null":               {nil, ""},
		"nil pointer":        {(*struct{})(nil), ""},
		"struct":             {&struct{ Text string }{"hi"}, ""},
		"long text":          {strings.Repeat("a", 1<<20-100), ""},
		"too long text":      {strings.Repeat("a", 1<<20), decision.UnsupportedInput},
		"long markup":        {[]string{strings.Repeat("<", 1<<19)}, ""},
		"too long object":    {map[string]string{"a": strings.Repeat("я", 1<<19)}, decision.UnsupportedInput},
		"many values":        {make([]int, 19_900), ""},
		"too many values":    {make([]int, 20_000), decision.UnsupportedInput},
		"deep":               {nested(32), ""},
		"too deep":           {nested(33), decision.UnsupportedInput},
		"brackets in a text": {[]string{strings.Repeat(`\"[{,`, 30_000)}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			req := request()
			req.State = c.state
			wantCause(t, req.Validate(), c.want)
		})
	}

	req := request()
	for len(req.Questions) < 256 {
		req.Questions = append(req.Questions, decision.Question{ID: strconv.Itoa(len(req.Questions)), Type: decision.Boolean})
	}
	wantCause(t, req.Validate(), "")
	req.Questions = append(req.Questions, decision.Question{ID: "one more", Type: decision.Boolean})
	wantCause(t, req.Validate(), decision.UnsupportedInput)
}

func guarded(t *testing.T, r decision.Result) (decision.Result, error) {
	p := providerFunc(func(context.Context, decision.Request) (decision.Result, error) { return r, nil })
	return decision.Guard(p, decision.GuardOptions{}).Decide(t.Context(), request())
}

func TestUnsoundAnswers(t *testing.T) {
	answer := func(id string, spoil func(*decision.Answer)) func(*decision.Result) {
		return func(r *decision.Result) {
			a := r.Answers[id]
			spoil(&a)
			r.Answers[id] = a
		}
	}
	for name, spoil := range map[string]func(*decision.Result){
		"no model":         func(r *decision.Result) { r.Model = "" },
		"endless model":    func(r *decision.Result) { r.Model = strings.Repeat(private, 20) },
		"negative usage":   func(r *decision.Result) { r.Usage.OutputTokens = -1 },
		"missing":          func(r *decision.Result) { delete(r.Answers, "rush") },
		"extra":            func(r *decision.Result) { r.Answers[private] = r.Answers["spam"] },
		"other type":       answer("spam", func(a *decision.Answer) { a.Type = decision.Score }),
		"above one":        answer("spam", func(a *decision.Answer) { a.ProbabilityTrue = 1.01 }),
		"NaN":              answer("spam", func(a *decision.Answer) { a.ProbabilityTrue = math.NaN() }),
		"negative":         answer("desk", func(a *decision.Answer) { a.Probabilities[0] = -0.1 }),
		"too few":          answer("desk", func(a *decision.Answer) { a.Probabilities = []float64{1} }),
		"all zero":         answer("desk", func(a *decision.Answer) { a.Probabilities = []float64{0, 0} }),
		"not offered":      answer("desk", func(a *decision.Answer) { a.Choice = private }),
		"infinite":         answer("desk", func(a *decision.Answer) { a.Confidence = new(math.Inf(1)) }),
		"score over top":   answer("rush", func(a *decision.Answer) { a.Score = 2.01 }),
		"score under zero": answer("rush", func(a *decision.Answer) { a.Score = -0.01 }),
	} {
		t.Run(name, func(t *testing.T) {
			r := result()
			spoil(&r)
			got, err := guarded(t, r)
			wantCause(t, err, decision.InvalidResponse)
			if got.Answers != nil || err != nil && strings.Contains(err.Error(), private) {
				t.Errorf("part of the answer came through: %v, %v", got, err)
			}
		})
	}
}

func TestRoundedAnswersPassUnchanged(t *testing.T) {
	want := result()
	want.Answers["desk"] = decision.Answer{Type: decision.Choice, Choice: "sales", Probabilities: []float64{0.48, 0.49}, Confidence: new(-3.0)}
	want.Answers["rush"] = decision.Answer{Type: decision.Score, Score: 2, Probabilities: []float64{0, 0.01, 1}}
	got, err := guarded(t, want)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
