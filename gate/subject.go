package gate

import (
	"slices"

	"gatebot/decision"
	"gatebot/gate/internal/phrase"
)

const (
	defaultSubjectThreshold = 0.5
	// The probabilities from which a subject makes a request of an order, and of a question.
	orderOnSubject = 0.6
	queryOnSubject = 0.9
)

// subjects returns an option for each agent that may be picked by subject.
func (t *trial) subjects() []decision.Option {
	var options []decision.Option
	for _, name := range t.Policy.Specialists {
		if a := t.Policy.Agents[name]; a.HasSubject() {
			options = append(options, decision.Option{Label: name, Description: decision.Subject{About: a.Subject, Examples: a.Examples}})
		}
	}
	return options
}

func subjectQuestion(subjects []decision.Option) decision.Question {
	// No agent's name has a space in it.
	none := decision.Option{Label: "none of these", Description: "Anything else, or talk that is on no subject."}
	return decision.Question{
		ID: decision.SubjectQuestion, Type: decision.Choice,
		Instructions: "Which subject does `message` belong to?", Options: append(slices.Clip(subjects), none),
	}
}

func (t *trial) subjectThreshold() float64 {
	if p := t.Policy.SubjectThreshold; p != nil {
		return *p
	}
	return defaultSubjectThreshold
}

// subjectAgent returns the agent whose subject fits, or "".
func (t *trial) subjectAgent() string {
	if s := t.scores; s != nil && s.PSubject >= t.subjectThreshold() {
		return s.Subject
	}
	return ""
}

// offSubject reports whether the message is known to be no specialist's. One
// that the model splits between two subjects is on one of them.
func (t *trial) offSubject() bool {
	s := t.scores
	return s.Subject != "" && 1-s.NoSubject < t.subjectThreshold() && t.subjectAgent() == "" &&
		t.naming.agent == "" && t.matchedAgent() == "" && t.continuedAgent() == ""
}

// requestsOnSubject finds "turn off the office lights" and "is the door
// locked?". They are talk between people, unless there is an agent for them.
func (t *trial) requestsOnSubject() bool {
	p := t.scores.PSubject
	if t.subjectAgent() == "" || p < orderOnSubject || t.toSomeoneElse() || t.isForward() {
		return false
	}
	request := phrase.Requests(t.message.Words(), t.History.members())
	return request == phrase.Order || request == phrase.Query && p >= queryOnSubject
}
