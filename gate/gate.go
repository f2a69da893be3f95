// Package gate decides whether a message wakes an agent, and which one: first
// by rules, then by asking a decision model. It reads no clock and does no
// other I/O. With no decision, the agent gets the message.
package gate

import (
	"context"
	"fmt"
	"time"

	"gatebot/channels"
	"gatebot/decision"
)

// Config is what all conversations share.
type Config struct {
	// Rubric defaults to DefaultRubric.
	Rubric Rubric
	// Models holds every model that a Policy may name.
	Models map[string]Model
	// Fallback names the model to ask when the first gives no answer.
	Fallback string
	// Timeout bounds a decision, fallback included. It defaults to 1.5 s.
	Timeout time.Duration
	// Confirm names a model that is asked about each ReasonNeedsReply pass, and
	// may turn it down. ConfirmTimeout bounds that, and defaults to Timeout.
	Confirm        string
	ConfirmTimeout time.Duration
	// AlwaysAsk has the model label every pass with words, even where no route
	// could apply. It changes no action.
	AlwaysAsk bool
}

// A Model is a decision model as the gate uses it.
type Model struct {
	// Provider should be wrapped by decision.Guard.
	Provider decision.Provider
	// ID is the provider's own name for the model.
	ID string
	// Thresholds default to 0.2, 0.9 and 0.6.
	Thresholds Thresholds
	// Fits reports whether a request is short enough. Nil means that all are.
	Fits func(decision.Request) bool
	// ReadsSubjects says that it can answer the subject question.
	ReadsSubjects bool
}

// Thresholds turn a model's probabilities into a verdict.
type Thresholds struct {
	// Reply is the least P(needs a reply) that passes.
	Reply float64 `json:"reply"`
	// NotForBot is the P(not_for_bot) from which a message is dropped anyway.
	NotForBot float64 `json:"not_for_bot"`
	// Route is the share of quick_fact and agent_team that one needs to be routed.
	Route float64 `json:"route"`
}

// Input is a message and all that bears on its verdict.
type Input struct {
	// Messages is one message, or those of an album.
	Messages []channels.Message
	Arrived  time.Time
	Policy   Policy
	// History is what came before.
	History History
	// Earlier is the message that this one edits or else replies to, if it is
	// too old to be in History.
	Earlier *Entry

	// Muted says that someone has asked for quiet for now: the owner or, if
	// Hushed is set too, anyone by ReasonHush. MutedUntil may say for how long.
	Muted, Hushed bool
	MutedUntil    time.Time
	// Uninvited counts the chat's ReasonNeedsReply passes in the last hour,
	// leaving out the Joined ones.
	Uninvited int
	// Down lists the agents that are failing.
	Down []string
	// Fault says that something needed for a decision could not be had, such as
	// the history or a transcript.
	Fault *decision.Unavailable
}

// A Gate judges messages. It is safe for concurrent use.
type Gate struct {
	config    Config
	questions []decision.Question
}

// New returns a gate.
func New(c Config) *Gate {
	if c.Rubric == (Rubric{}) {
		c.Rubric = DefaultRubric()
	}
	if c.Timeout <= 0 {
		c.Timeout = 1500 * time.Millisecond
	}
	if c.ConfirmTimeout <= 0 {
		c.ConfirmTimeout = c.Timeout
	}
	return &Gate{config: c, questions: c.Rubric.Questions()}
}

// Judge returns the verdict on in.Messages. It cannot fail: whatever goes wrong
// forwards the message as ReasonUnavailable.
func (g *Gate) Judge(ctx context.Context, in Input) (v Verdict) {
	defer func() {
		if r := recover(); r != nil {
			// Only the type: the value could hold chat text.
			v = Verdict{Action: Forward, Reason: ReasonUnavailable, Agent: in.Policy.Default,
				Cause: decision.Panic, Detail: fmt.Sprintf("the gate panicked with a %T", r)}
		}
		v.Rubric = g.config.Rubric.Version
	}()

	t := newTrial(ctx, g, in)
	if in.Policy.Mode != ModeShadow {
		return t.decide(in.Policy.Mode, in.History)
	}
	would := t.decide(ModeGate, in.History.shadows())
	would.Rubric = g.config.Rubric.Version
	mode := ModeMention
	if in.Policy.ShadowAs == ModeOff {
		mode = ModeOff
	}
	v = t.decide(mode, in.History)
	v.Shadow = &would
	return v
}

// Thresholds returns the thresholds in force for the named model under p.
func (g *Gate) Thresholds(model string, p Policy) Thresholds {
	t := g.config.Models[model].Thresholds
	if t == (Thresholds{}) {
		t = Thresholds{Reply: 0.2, NotForBot: 0.9, Route: 0.6}
	}
	if model != p.Model {
		return t // the owner's figures were chosen for the chat's model, not for the fallback
	}
	if p.ReplyThreshold != nil {
		t.Reply = *p.ReplyThreshold
	}
	if p.NotForBotThreshold != nil {
		t.NotForBot = *p.NotForBotThreshold
	}
	if p.RouteThreshold != nil {
		t.Route = *p.RouteThreshold
	}
	return t
}
