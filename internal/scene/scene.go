// Package scene builds the state that a decision model judges, and draws
// features from it.
package scene

import "gatebot/channels"

// A Scene is a message in its setting.
type Scene struct {
	Message   Turn     `json:"message"`
	Assistant []string `json:"assistant_names,omitempty"`
	Recent    []Turn   `json:"recent,omitempty"`
}

// A Turn is one message.
type Turn struct {
	Sender string `json:"sender"`
	Text   string `json:"text"`
}

// New returns the scene of m. earlier is the conversation so far, oldest
// first, and names are what people call the assistant.
func New(m channels.Message, earlier []*channels.Message, names []string) *Scene {
	s := &Scene{Message: Turn{m.Sender.Name, m.Words()}, Assistant: names}
	for _, e := range earlier[max(0, len(earlier)-8):] {
		s.Recent = append(s.Recent, Turn{e.Sender.Name, e.Words()})
	}
	return s
}

// Shorter returns a copy of s with less text, or nil if nothing more can go.
func (s *Scene) Shorter() *Scene {
	if len(s.Recent) == 0 {
		return nil
	}
	short := *s
	short.Recent = s.Recent[1:]
	return &short
}
