package gate

import "gatebot/decision"

// A Rubric is the wording of the two questions.
type Rubric struct {
	// Version is stored with every verdict.
	Version string
	// Reply asks whether a reply is needed, and Yes and No describe the answers.
	Reply, Yes, No string
	// Route asks what kind of message it is, and the rest describe the labels.
	Route, QuickFact, AgentTeam, NotForBot string
}

// DefaultRubric returns the wording that the shipped models were trained for.
func DefaultRubric() Rubric {
	return Rubric{
		Version: "1",
		Reply:   "An AI assistant sits in this group chat. Should it reply to `message`?",
		Yes:     "The message is addressed to the assistant, continues an exchange with it, or is an open question or request that it could help with.",
		No:      "The message is chatter, a reaction, thanks, or meant for the people in the chat.",

		Route:     "What kind of message is `message`?",
		QuickFact: "A request that takes one short step: a fact, conversion, translation, the weather or a reminder.",
		AgentTeam: "A request that takes several steps or long work: research, comparing, planning, booking, writing or code.",
		NotForBot: "Talk between people, or a question that only they can answer.",
	}
}

// The ids of the two questions.
const (
	replyID = "reply"
	routeID = "route"
)

// Questions returns the rubric as it is put to a model.
func (r Rubric) Questions() []decision.Question {
	return []decision.Question{
		{ID: replyID, Type: decision.Boolean, Instructions: r.Reply, Options: []decision.Option{
			{Label: "true", Description: r.Yes},
			{Label: "false", Description: r.No},
		}},
		{ID: routeID, Type: decision.Choice, Instructions: r.Route, Options: []decision.Option{
			{Label: string(QuickFact), Description: r.QuickFact},
			{Label: string(AgentTeam), Description: r.AgentTeam},
			{Label: string(NotForBot), Description: r.NotForBot},
		}},
	}
}
