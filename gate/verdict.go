package gate

import (
	"time"

	"gatebot/decision"
)

// A Verdict is what happens to a message, and why.
type Verdict struct {
	Action Action `json:"action"`
	Reason Reason `json:"reason"`
	// Agent is who gets the message. It is empty for a drop.
	Agent string `json:"agent,omitempty"`
	// Joined says that the message only continues its sender's last one, and
	// took that one's verdict.
	Joined bool `json:"joined,omitempty"`
	// TakenFrom is the agent that the start of a Joined message's thought went to,
	// if that agent cannot take this part. What it has not started on moves too.
	TakenFrom string `json:"taken_from,omitempty"`
	// HeldUntil is when a pass that waits for a person to answer goes to its agent.
	HeldUntil time.Time `json:"held_until,omitzero"`
	// Outcome is what the agent made of a pass. The gate's caller sets it.
	Outcome Outcome `json:"outcome,omitempty"`

	// Scores is the model's answer, if it was asked and gave one.
	Scores *Scores `json:"scores,omitempty"`
	// Cause and Detail say why a model that was asked gave no answer.
	Cause  decision.Cause `json:"cause,omitempty"`
	Detail string         `json:"detail,omitempty"`
	// Rubric is the version of the questions in force.
	Rubric string `json:"rubric,omitempty"`

	// Shadow is what the gate would have done, in ModeShadow.
	Shadow *Verdict `json:"shadow,omitempty"`
}

// Passed reports whether an agent gets the message.
func (v Verdict) Passed() bool { return v.Action == Forward || v.Action == Route }

// Guess reports whether the message passed although nobody addressed the assistant.
func (v Verdict) Guess() bool {
	return v.Passed() && (v.Reason == ReasonNeedsReply || v.Reason == ReasonUnavailable)
}

// An Outcome is how an agent's turn ended. It is empty until that is known.
type Outcome string

// The outcomes.
const (
	Answered Outcome = "answered"
	Declined Outcome = "declined" // the agent chose to say nothing
	Failed   Outcome = "failed"
)

// An Action is what is done with a message.
type Action string

// The actions.
const (
	Forward Action = "forward" // to the default agent
	Route   Action = "route"   // to the agent set for its label
	Drop    Action = "drop"    // kept only as context
)

// A Reason names the rule that decided.
type Reason string

// The reasons, in the order that their rules are tried.
const (
	ReasonNotAllowed    Reason = "not-allowed"
	ReasonBot           Reason = "bot"
	ReasonControl       Reason = "control"
	ReasonEdit          Reason = "edit"
	ReasonForwarded     Reason = "forwarded"
	ReasonHush          Reason = "hush"
	ReasonDirect        Reason = "direct"
	ReasonMentionOnly   Reason = "mention-only"
	ReasonGateOff       Reason = "gate-off"
	ReasonRule          Reason = "rule"
	ReasonFollowUp      Reason = "follow-up"
	ReasonStale         Reason = "stale"
	ReasonNoText        Reason = "no-text"
	ReasonUnavailable   Reason = "unavailable"
	ReasonNoReplyNeeded Reason = "no-reply-needed"
	ReasonNotForBot     Reason = "not-for-bot"
	ReasonNotConfirmed  Reason = "not-confirmed"
	ReasonCapped        Reason = "capped"
	ReasonNeedsReply    Reason = "needs-reply"
)

// ReasonCorrected is given by no rule. It marks a dropped message that an owner
// has sent on, with the gate's own verdict kept as its Shadow.
const ReasonCorrected Reason = "corrected"

// A Label is a kind of message.
type Label string

// The labels, in the order that the model is offered them.
const (
	QuickFact Label = "quick_fact"
	AgentTeam Label = "agent_team"
	NotForBot Label = "not_for_bot"
)

// Scores is a model's answer to the two questions.
type Scores struct {
	// Model is the key in Config.Models of the model that answered.
	Model     string  `json:"model"`
	Reply     float64 `json:"reply"`
	QuickFact float64 `json:"quick_fact"`
	AgentTeam float64 `json:"agent_team"`
	NotForBot float64 `json:"not_for_bot"`
}

// work returns the likelier of QuickFact and AgentTeam, and its share of the two.
func (s Scores) work() (Label, float64) {
	both := s.QuickFact + s.AgentTeam
	switch {
	case both == 0:
		return QuickFact, 0
	case s.AgentTeam > s.QuickFact:
		return AgentTeam, s.AgentTeam / both
	}
	return QuickFact, s.QuickFact / both
}

// Label returns the model's word for the message: QuickFact or AgentTeam for a
// pass, the likeliest of the three for a drop, and "" if no model answered.
func (v Verdict) Label() Label {
	s := v.Scores
	if s == nil {
		return ""
	}
	if !v.Passed() && s.NotForBot >= max(s.QuickFact, s.AgentTeam) {
		return NotForBot
	}
	label, _ := s.work()
	return label
}
