package gate

import (
	"slices"

	"gatebot/decision"
	"gatebot/gate/internal/phrase"
)

const (
	defaultSubjectThreshold = 0.5
	// plainSubject is the probability from which a subject makes a request of a command.
	plainSubject = 0.8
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

// commandsOnSubject finds "turn off the office lights", which a model may take
// for talk between people.
func (t *trial) commandsOnSubject() bool {
	return t.scores.PSubject >= max(plainSubject, t.subjectThreshold()) && !t.toSomeoneElse() && !t.isForward() &&
		phrase.IsCommand(t.message.Words(), t.History.members())
}
