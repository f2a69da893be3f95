package gate

import (
	"cmp"
	"slices"

	"gatebot/channels"
	"gatebot/gate/internal/phrase"
)

// Corrected returns the verdict on a dropped message that an owner has given a
// label and wants answered.
func (g *Gate) Corrected(e *Entry, label Label, p Policy) Verdict {
	t := &trial{gate: g, Input: Input{Policy: p}, message: e.Message, scores: e.Verdict.Scores}
	v, ok := t.firstOf(ReasonCorrected,
		choice{t.matchedAgent(), ByMatch}, choice{t.subjectAgent(), BySubject}, choice{p.Routes[label], ByLabel})
	if !ok {
		v = t.sendToDefault(ReasonCorrected)
	}
	return overriding(v, e)
}

// CorrectedTo returns the verdict on a message that an owner wants the named
// agent to answer. If there is no such agent, the default one gets it.
func (g *Gate) CorrectedTo(e *Entry, agent string, p Policy) Verdict {
	v := Verdict{Action: Forward, Reason: ReasonCorrected, Agent: p.Default}
	if _, exists := p.Agents[agent]; exists && agent != p.Default {
		v.Action, v.Agent = Route, agent
	}
	return overriding(v, e)
}

// overriding keeps the gate's own verdict on e as v's Shadow.
func overriding(v Verdict, e *Entry) Verdict {
	v.Shadow = cmp.Or(e.Verdict.Shadow, new(e.Verdict))
	return v
}

// A choice is the agent that one way of picking gives, or "".
type choice struct {
	agent string
	by    Pick
}

// pick passes the message to its agent. It uses the model's answer if there is one.
func (t *trial) pick(reason Reason) Verdict {
	if v, ok := t.pickByRule(reason); ok {
		return v
	}
	if reason == ReasonGateOff { // in shadow mode the model has been asked, and must change nothing
		return t.sendToDefault(reason)
	}
	return t.pickByModel(reason)
}

// pickByRule tries the ways that need no model.
func (t *trial) pickByRule(reason Reason) (Verdict, bool) {
	if t.repliesToAssistant() {
		return t.sendBack(t.parentAgent(), reason), true
	}
	return t.firstOf(reason, choice{t.naming.agent, ByName}, choice{t.matchedAgent(), ByMatch})
}

// modelCanPick reports whether the model's answer could change the agent.
func (t *trial) modelCanPick() bool {
	bySubject := t.gate.config.Models[t.Policy.Model].ReadsSubjects && len(t.subjects()) > 0
	return (bySubject || len(t.Policy.Routes) > 0) && !t.isPrivateOrCommand() && !phrase.OnlyNames(t.message.Words(), t.allNames())
}

func (t *trial) pickByModel(reason Reason) Verdict {
	if v, ok := t.firstOf(reason, choice{t.subjectAgent(), BySubject}, choice{t.continuedAgent(), ByReply}); ok {
		return v
	}
	if t.scores != nil {
		label, share := t.scores.work()
		if agent := t.Policy.Routes[label]; share >= t.thresholds().Route && t.canTake(choice{agent, ByLabel}) {
			return Verdict{Action: Route, Reason: reason, Agent: agent, PickedBy: ByLabel}
		}
	}
	return t.sendToDefault(reason)
}

// sendBack passes a reply to the agent that it answers, unless it names another.
func (t *trial) sendBack(agent string, reason Reason) Verdict {
	if v, ok := t.firstOf(reason, choice{t.naming.agent, ByName}); ok {
		return v
	}
	if agent == t.Policy.Default {
		return t.sendToDefault(reason)
	}
	return t.sendTo(agent, reason, ByReply)
}

// sendTo passes the message to agent if it can take it, and otherwise to the default agent.
func (t *trial) sendTo(agent string, reason Reason, by Pick) Verdict {
	if v, ok := t.firstOf(reason, choice{agent, by}); ok {
		return v
	}
	return t.sendToDefault(reason)
}

func (t *trial) sendToDefault(reason Reason) Verdict {
	return Verdict{Action: Forward, Reason: reason, Agent: t.Policy.Default}
}

// firstOf passes the message to the first choice that can take it.
func (t *trial) firstOf(reason Reason, choices ...choice) (Verdict, bool) {
	for _, c := range choices {
		switch {
		case c.agent == "":
		case c.agent == t.Policy.Default:
			return Verdict{Action: Forward, Reason: reason, Agent: c.agent, PickedBy: c.by}, true
		case t.canTake(c):
			return Verdict{Action: Route, Reason: reason, Agent: c.agent, PickedBy: c.by}, true
		}
	}
	return Verdict{}, false
}

func (t *trial) isPrivateOrCommand() bool { return t.message.Chat.Private || t.message.Command != nil }

// canTake reports whether the message may be routed as chosen.
func (t *trial) canTake(c choice) bool {
	agent, exists := t.Policy.Agents[c.agent]
	switch {
	case !exists, slices.Contains(t.Down, c.agent):
		return false
	case c.by == BySubject || c.by == ByLabel:
		if t.isPrivateOrCommand() { // no model routes these
			return false
		}
	case c.by == ByReply && t.message.Command != nil && !agent.Proxied: // only an assistant has commands
		return false
	}
	media := t.message.Media
	if q := t.message.ReplyTo; q != nil && !t.repliesToAssistant() {
		media = slices.Concat(media, q.Media) // "what is this?" is about the quoted photo
	}
	return !slices.ContainsFunc(media, func(m channels.Media) bool {
		transcribed := m.Kind == channels.Voice && t.message.Transcript != ""
		asPhoto := m.IsImage() && slices.Contains(agent.Media, channels.Photo)
		return !transcribed && !asPhoto && !m.IsText() && !slices.Contains(agent.Media, m.Kind)
	})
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

// matchedAgent returns the first agent with a pattern that matches, or "".
func (t *trial) matchedAgent() string {
	for _, name := range t.Policy.Specialists {
		if t.matches(t.Policy.Agents[name].Match) {
			return name
		}
	}
	return ""
}

// continuedAgent returns the specialist whose answer the message goes on from,
// as "and in Python?" does, or "".
func (t *trial) continuedAgent() string {
	x := t.ongoing()
	if x == nil || !slices.Contains(t.Policy.Specialists, x.agent) {
		return ""
	}
	if a := t.Policy.Agents[x.agent]; (a.HasSubject() || len(a.Names)+len(a.Match) > 0) && phrase.Continues(t.message.Words()) {
		return x.agent
	}
	return ""
}
