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
	// PickedBy says what chose Agent. It is empty if nothing did, and the default has it.
	PickedBy Pick `json:"picked_by,omitempty"`
	// TakenFrom is the agent that the start of a Joined message's thought went to,
	// if that agent cannot take this part. What it has not started on moves too.
	TakenFrom string `json:"taken_from,omitempty"`
	// HeldUntil is when a pass that waits for a person to answer goes to its agent.
	HeldUntil time.Time `json:"held_until,omitzero"`
	// Outcome is what the agent made of a pass. The gate's caller sets it.
	Outcome Outcome `json:"outcome,omitempty"`
	// Hushed says that the agent's answer drew a hush. The gate's caller sets it.
	Hushed bool `json:"hushed,omitempty"`

	// Scores is the model's answer, if it was asked and gave one.
	Scores *Scores `json:"scores,omitempty"`
	// Cause and Detail say why a model that was asked gave no answer.
	Cause  decision.Cause `json:"cause,omitempty"`
	Detail string         `json:"detail,omitempty"`
	// Confirmation is the second model's answer, if it was asked.
	Confirmation *Confirmation `json:"confirmation,omitempty"`
	// Limits holds the settings that bore on the verdict. It is nil if none did.
	Limits *Limits `json:"limits,omitempty"`
	// Rubric is the version of the questions in force.
	Rubric string `json:"rubric,omitempty"`

	// Shadow is the gate's own verdict where that was not acted on: in ModeShadow,
	// and for ReasonCorrected.
	Shadow *Verdict `json:"shadow,omitempty"`
}

// Passed reports whether an agent gets the message.
func (v Verdict) Passed() bool { return v.Action == Forward || v.Action == Route }

// Guess reports whether the message passed although nobody addressed the assistant.
func (v Verdict) Guess() bool {
	return v.Passed() && (v.Reason == ReasonNeedsReply || v.Reason == ReasonUnavailable)
}

// A Pick is what chose an agent.
type Pick string

// The ways to choose an agent, in the order that they are tried.
const (
	ByName    Pick = "name"
	ByReply   Pick = "reply" // the message replies to the agent, or follows it up
	ByMatch   Pick = "match"
	BySubject Pick = "subject"
	ByLabel   Pick = "label"
)

// Limits are settings as they stood when a message was judged.
type Limits struct {
	// Thresholds are those of the model that answered.
	Thresholds Thresholds `json:"thresholds,omitzero"`
	// Subject is the probability from which a subject fitted.
	Subject float64 `json:"subject,omitempty"`
	// Remark says that the message speaks of the assistant, which raises Thresholds.Reply.
	Remark bool `json:"remark,omitempty"`
	// Lowered says why Thresholds were waived for a message that they would drop.
	Lowered Lowering `json:"lowered,omitempty"`

	// Age is how old a stale message was, and MaxAge how old it could have been.
	Age    time.Duration `json:"age,omitempty"`
	MaxAge time.Duration `json:"max_age,omitempty"`
	// PerHour is the cap that was used up.
	PerHour int `json:"per_hour,omitempty"`
	// Wait is how long a pass was to be held.
	Wait time.Duration `json:"wait,omitempty"`
	// Mute says who had muted the conversation, and MuteLeft for how much longer,
	// if that is known. For ReasonHush it is the mute that begins.
	Mute     Mute          `json:"mute,omitempty"`
	MuteLeft time.Duration `json:"mute_left,omitempty"`
}

// A Lowering is a reason to pass a message that the model alone would drop.
type Lowering string

// The lowerings.
const (
	MayAddress     Lowering = "name"    // it holds the assistant's name, perhaps as an address
	SubjectCommand Lowering = "command" // it is an order or a question that plainly fits an agent's subject
)

// A Mute says who asked for quiet.
type Mute string

// The mutes.
const (
	MutedByOwner Mute = "owner"
	MutedByHush  Mute = "hush"
)

// A Confirmation is what the second model made of the first one's pass.
type Confirmation struct {
	Model string `json:"model"`
	// Reply and NotForBot are as in Scores, and were held against Thresholds.
	Reply      float64    `json:"reply"`
	NotForBot  float64    `json:"not_for_bot"`
	Thresholds Thresholds `json:"thresholds,omitzero"`
	// Cause and Detail say why it gave no answer.
	Cause  decision.Cause `json:"cause,omitempty"`
	Detail string         `json:"detail,omitempty"`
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
	Route   Action = "route"   // to an agent that was picked for it
	Drop    Action = "drop"    // kept only as context
)

// A Reason names the rule that decided.
type Reason string

// The reasons, in the order that their rules are tried. ReasonPickedUp comes
// later, from History.Review.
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
	ReasonOffSubject    Reason = "off-subject"
	ReasonCapped        Reason = "capped"
	ReasonNotConfirmed  Reason = "not-confirmed"
	ReasonNeedsReply    Reason = "needs-reply"
	ReasonPickedUp      Reason = "picked-up"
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

// Scores is a model's answer to the questions.
type Scores struct {
	// Model is the key in Config.Models of the model that answered.
	Model     string  `json:"model"`
	Reply     float64 `json:"reply"`
	QuickFact float64 `json:"quick_fact"`
	AgentTeam float64 `json:"agent_team"`
	NotForBot float64 `json:"not_for_bot"`

	// Subject is the agent whose subject is likeliest, and PSubject its
	// probability. It is empty if the question was not asked.
	Subject  string  `json:"subject,omitempty"`
	PSubject float64 `json:"p_subject,omitempty"`
	// NoSubject is the probability that no agent's subject fits.
	NoSubject float64 `json:"no_subject,omitempty"`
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
