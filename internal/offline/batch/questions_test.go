package batch

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gatebot/decision"
)

const everyForm = `{
	"z": {"Type": " Noul", "criteria": {"TRUE": "Spam", "false": null}},
	"desk": {"type": "choice", "instructions": {"ask": "Who?"}, "criteria": {"team": "Work", "fact": ["a"]}},
	"bare": {"type": "choice", "criteria": ["red", "blue"]},
	"rush": {"type": "score", "criteria": ["Can wait", "Now"]},
	"a": {"type": "boolean", "instructions": "Spam?", "criteria": null}}`

func TestParseQuestions(t *testing.T) {
	type options = []decision.Option
	want := []decision.Question{
		{ID: "z", Type: decision.Boolean, Options: options{{Label: "true", Description: "Spam"}, {Label: "false"}}},
		{ID: "desk", Type: decision.Choice, Instructions: json.RawMessage(`{"ask": "Who?"}`), Options: options{
			{Label: "team", Description: "Work"}, {Label: "fact", Description: json.RawMessage(`["a"]`)},
		}},
		{ID: "bare", Type: decision.Choice, Options: options{{Label: "red", Description: "red"}, {Label: "blue", Description: "blue"}}},
		{ID: "rush", Type: decision.Score, Options: options{{Description: "Can wait"}, {Description: "Now"}}},
		{ID: "a", Type: decision.Boolean, Instructions: "Spam?"},
	}
	for _, text := range []string{everyForm, `{"questions": ` + everyForm + `}`} {
		got, err := ParseQuestions([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
	got, err := ParseQuestions([]byte(`{"questions": {"type": "boolean", "instructions": "Does it ask any?"}}`))
	if err != nil || got[0].ID != "questions" {
		t.Errorf("got %v, %v", got, err)
	}
}

const spam = `{"type": "boolean", "instructions": "Spam?"}`

var badQuestions = map[string]string{
	"":                                    "it is empty",
	"{}":                                  "there are no questions",
	"[" + spam + "]":                      "an id for each question",
	spam:                                  `question "type": it is not an object`,
	"{\n“a”: 1}":                          "line 2 is not valid JSON; retype its curly quotes",
	"{\"a\": " + spam + ",\n}":            "line 2 is not valid JSON; remove the comma",
	"{\n\n\"a\": {":                       "line 3 is not valid JSON: unexpected end",
	`{"a":` + spam + `,"a":` + spam + `}`: `two questions have the id "a"`,
	`{"questions":{"a":` + spam + `},"state":"x"}`:  "give the state and the model on the command line",
	`{"a": {"type": "boolean"}}`:                    "add instructions",
	`{"a": {"type": "yesno"}}`:                      "use boolean, choice or score",
	`{"a": {"type": "score", "Type": "score"}}`:     "appears twice",
	`{"a": {"type": "choice", "options": []}}`:      `"options" is not a known key`,
	`{"a": {"type": "choice", "criteria": "x, y"}}`: `{"label": "description"`,
	`{"a": {"type": "choice", "criteria": ["x"]}}`:  "at least two options",
	`{"a": {"type": "score", "criteria": {}}}`:      "lowest first",
	`{"a": {"type": "score", "criteria": [1, 2]}}`:  "must be a JSON string",
	`{"a": {"type": "boolean", "criteria": []}}`:    `{"true":`,
}

func TestBadQuestions(t *testing.T) {
	for text, want := range badQuestions {
		if _, err := ParseQuestions([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}

func FuzzParseQuestions(f *testing.F) {
	f.Add(everyForm)
	for text := range badQuestions {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if questions, err := ParseQuestions([]byte(text)); err == nil && (len(questions) == 0 || !json.Valid([]byte(text))) {
			t.Errorf("accepted %q", text)
		}
	})
}
