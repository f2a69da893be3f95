package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatebot/decision"
)

const questionExample = `{"spam": {"type": "boolean", "instructions": "Is this spam?"}}`

// ParseQuestions reads a JSON object of questions by id, in System One's or
// OpenClaw's words. Questions and options keep their order.
func ParseQuestions(data []byte) ([]decision.Question, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("it is empty; write questions like " + questionExample)
	}
	if err := checkSyntax(data); err != nil {
		return nil, err
	}
	byID, ok := readObject(data)
	if !ok {
		return nil, errors.New("it must be an object with an id for each question, like " + questionExample)
	}
	if i := slices.IndexFunc(byID, wrapsQuestions); i >= 0 {
		if len(byID) > 1 {
			return nil, errors.New(`keep only "questions" in it, and give the state and the model on the command line`)
		}
		byID, _ = readObject(byID[i].value)
	}
	var questions []decision.Question
	for _, m := range byID {
		q, err := parseQuestion(m.value)
		if err != nil {
			return nil, fmt.Errorf("question %q: %w", m.key, err)
		}
		q.ID = m.key
		questions = append(questions, q)
	}
	err := request("", nil, questions).Validate()
	if tooBig, ok := errors.AsType[*decision.Unavailable](err); ok {
		return nil, errors.New(tooBig.Detail)
	}
	return questions, err
}

// wrapsQuestions tells a request's "questions" from a question with that id.
func wrapsQuestions(m member) bool {
	inner, ok := readObject(m.value)
	return ok && word(m.key) == "questions" && !slices.ContainsFunc(inner, func(m member) bool { return m.value[0] != '{' })
}

func word(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

func parseQuestion(data []byte) (q decision.Question, err error) {
	fields, ok := readObject(data)
	if !ok {
		return q, errors.New("it is not an object; write questions like " + questionExample)
	}
	var criteria json.RawMessage
	seen := map[string]bool{}
	for _, field := range fields {
		key := word(field.key)
		switch {
		case seen[key]:
			return q, fmt.Errorf("%q appears twice; keep one", key)
		case key == "type":
			name, _ := entry(field.value).(string)
			if q.Type = decision.Type(word(name)); q.Type == "noul" {
				q.Type = decision.Boolean
			}
		case key == "instructions":
			q.Instructions = entry(field.value)
		case key == "criteria":
			criteria = field.value
		default:
			return q, fmt.Errorf("%q is not a known key; use type, instructions and criteria", field.key)
		}
		seen[key] = true
	}
	switch {
	case criteria != nil && entry(criteria) != nil:
		q.Options, err = parseOptions(q.Type, criteria)
	case q.Type == decision.Boolean && (q.Instructions == nil || q.Instructions == ""):
		err = errors.New("it asks nothing, as models do not see the id; add instructions")
	}
	return q, err
}

func parseOptions(kind decision.Type, criteria json.RawMessage) (options []decision.Option, err error) {
	var list []json.RawMessage
	labelled, isObject := readObject(criteria)
	isList := json.Unmarshal(criteria, &list) == nil
	switch {
	case kind == decision.Boolean && !isObject:
		return nil, errors.New(`write the criteria like {"true": "...", "false": "..."}`)
	case kind == decision.Score && !isList:
		return nil, errors.New(`write the criteria as a list of levels, lowest first, like ["Can wait", "Needed now"]`)
	case !isObject && !isList:
		return nil, errors.New(`write the criteria like {"label": "description", ...}`)
	}
	for _, m := range labelled {
		if kind == decision.Boolean {
			m.key = word(m.key)
		}
		options = append(options, decision.Option{Label: m.key, Description: entry(m.value)})
	}
	for _, value := range list {
		o := decision.Option{Description: entry(value)}
		if kind != decision.Score { // a bare label describes itself
			o.Label, _ = o.Description.(string)
		}
		options = append(options, o)
	}
	return options, nil
}
