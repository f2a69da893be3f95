package scene

import (
	"encoding/json"
	"errors"
)

// errShape never quotes the state, which may be private.
var errShape = errors.New(`the state must be a string, or an object whose "message" is a string or has a "text"`)

// From returns the scene in a decision's state: a *Scene, or anything that
// marshals to a scene's JSON. A bare string is a message with no context.
func From(state any) (*Scene, error) {
	if s, ok := state.(*Scene); ok && s != nil {
		return s, nil
	}
	data, err := json.Marshal(state)
	if err != nil {
		return nil, errShape
	}
	var s Scene
	if json.Unmarshal(data, &s.Message.Text) != nil && json.Unmarshal(data, &s) != nil {
		return nil, errShape
	}
	s.Message.Text = clean(s.Message.Text, messageLen)
	if s.Message.Text == "" && s.Message.Media == "" {
		return nil, errShape
	}
	if s.ReplyTo != nil {
		s.ReplyTo.Text = clean(s.ReplyTo.Text, turnLen)
	}
	for i := range s.Recent {
		s.Recent[i].Text = clean(s.Recent[i].Text, turnLen)
	}
	return &s, nil
}

// UnmarshalJSON also takes a bare string as the text.
func (t *Turn) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Text)
	}
	type fields Turn
	return json.Unmarshal(data, (*fields)(t))
}
