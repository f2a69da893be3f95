package gate

import (
	"cmp"
	"slices"

	"gatebot/channels"
)

// Corrected returns the verdict on a dropped message that an owner has given a
// label and wants answered.
func (g *Gate) Corrected(e *Entry, label Label, p Policy) Verdict {
	t := &trial{gate: g, Input: Input{Policy: p}, message: e.Message}
	v := t.sendTo(p.Routes[label], ReasonCorrected)
	v.Shadow = cmp.Or(e.Verdict.Shadow, new(e.Verdict))
	return v
}

// sendByLabel passes the message to the agent for the model's label, if the
// model is sure enough, and otherwise to the default agent.
func (t *trial) sendByLabel(reason Reason) Verdict {
	if s := t.scores; s != nil {
		label, share := s.work()
		agent := t.Policy.Routes[label]
		if share >= t.gate.Thresholds(s.Model, t.Policy).Route && t.canTake(agent) {
			return Verdict{Action: Route, Reason: reason, Agent: agent}
		}
	}
	return t.sendTo(t.Policy.Default, reason)
}

// sendTo passes the message to agent if it can take it, and otherwise to the
// default agent.
func (t *trial) sendTo(agent string, reason Reason) Verdict {
	if agent != t.Policy.Default && t.canTake(agent) {
		return Verdict{Action: Route, Reason: reason, Agent: agent}
	}
	return Verdict{Action: Forward, Reason: reason, Agent: t.Policy.Default}
}

// needsDefault reports whether the message is of a kind that is never routed.
func (t *trial) needsDefault() bool {
	return t.message.Chat.Private || t.message.Command != nil
}

// canTake reports whether the message may be routed to the named agent.
func (t *trial) canTake(name string) bool {
	agent, exists := t.Policy.Agents[name]
	if !exists || t.needsDefault() || slices.Contains(t.Down, name) {
		return false
	}
	media := t.message.Media
	if q := t.message.ReplyTo; q != nil && !t.repliesToAssistant() {
		media = slices.Concat(media, q.Media) // "what is this?" is about the quoted photo
	}
	for _, m := range media {
		transcribed := m.Kind == channels.Voice && t.message.Transcript != ""
		if !transcribed && !slices.Contains(agent.Media, m.Kind) {
			return false
		}
	}
	return true
}

// parentAgent returns the agent whose message this one replies to, or "".
func (t *trial) parentAgent() string {
	id := t.message.ReplyTo.ID
	if i := t.History.index(t.message.Chat, id); i >= 0 {
		return t.History.author(i)
	}
	if e := t.find(id); e != nil {
		return e.Verdict.Agent
	}
	return ""
}
