package systemone

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"

	"gatebot/decision"
)

// noul is the API's word for a boolean.
const noul = "noul"

type request struct {
	Model     string `json:"model"`
	State     any    `json:"state"`
	Questions object `json:"questions"`
}

type question struct {
	Type         string `json:"type"`
	Instructions any    `json:"instructions,omitempty"`
	Criteria     any    `json:"criteria,omitempty"`
}

func encodeRequest(req decision.Request) ([]byte, error) {
	wire := request{Model: req.Model, State: orText(req.State, "")}
	for _, q := range req.Questions {
		wire.Questions = append(wire.Questions, member{q.ID, encodeQuestion(q)})
	}
	var b bytes.Buffer
	err := encode(&b, wire)
	return b.Bytes(), err
}

func encodeQuestion(q decision.Question) question {
	wire := question{Type: string(q.Type), Instructions: q.Instructions}
	if q.Type == decision.Boolean {
		wire.Type = noul
	}
	var (
		levels   []any
		labelled object
	)
	for i, o := range q.Options {
		if q.Type == decision.Score {
			levels = append(levels, orText(o.Description, cmp.Or(o.Label, strconv.Itoa(i))))
			wire.Criteria = levels
		} else {
			labelled = append(labelled, member{o.Label, o.Description})
			wire.Criteria = labelled
		}
	}
	return wire
}

// orText stands in for a null where the API allows none.
func orText(entry any, text string) any {
	if raw, ok := entry.(json.RawMessage); entry == nil || ok && string(bytes.TrimSpace(raw)) == "null" {
		return text
	}
	return entry
}

// An object is a JSON object that keeps its order, which sways the answers.
type object []member

type member struct {
	key   string
	value any
}

func (o object) MarshalJSON() ([]byte, error) {
	b := bytes.NewBufferString("{")
	for i, m := range o {
		if i > 0 {
			b.WriteByte(',')
		}
		_ = encode(b, m.key) // a string cannot fail
		b.WriteByte(':')
		if err := encode(b, m.value); err != nil {
			return nil, err
		}
	}
	b.WriteByte('}')
	return b.Bytes(), nil
}

// encode leaves <, > and & as they are, for servers that show a model the JSON itself.
func encode(b *bytes.Buffer, value any) error {
	e := json.NewEncoder(b)
	e.SetEscapeHTML(false)
	return e.Encode(value)
}
