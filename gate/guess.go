package gate

import (
	"cmp"

	"gatebot/decision"
	"gatebot/gate/internal/phrase"
)

// byModel is the end of the table: the rows that need the model's answer.
func (t *trial) byModel() Verdict {
	if t.ask(); t.scores == nil {
		return t.withAnswer(t.pick(ReasonUnavailable))
	}
	var limits Limits
	v := t.guess(&limits)
	v.Limits = &limits
	return t.withAnswer(v)
}

// guess turns the model's scores into a verdict, and notes in limits the
// settings that bore on it.
func (t *trial) guess(limits *Limits) Verdict {
	if reason := refusal(t.scores.Reply, t.scores.NotForBot, t.thresholds()); reason != "" {
		if limits.Lowered = t.lowering(); limits.Lowered == "" {
			return drop(reason)
		}
	}
	if t.Policy.OnlyOnSubject && t.offSubject() {
		return drop(ReasonOffSubject)
	}
	if hourly := t.Policy.UninvitedPerHour; hourly > 0 && t.Uninvited >= hourly {
		limits.PerHour = hourly
		return drop(ReasonCapped)
	}
	c := t.confirm()
	if c != nil && c.Cause == "" && refusal(c.Reply, c.NotForBot, c.Thresholds) != "" {
		return Verdict{Action: Drop, Reason: ReasonNotConfirmed, Confirmation: c}
	}
	v := t.pick(ReasonNeedsReply)
	v.Confirmation = c
	// A message with no time has no later ones to wait for.
	if t.Policy.Wait > 0 && !t.Arrived.IsZero() {
		v.HeldUntil, limits.Wait = t.Arrived.Add(t.Policy.Wait), t.Policy.Wait
	}
	return v
}

// refusal returns the reason to drop a message with these probabilities, or "".
func refusal(reply, notForBot float64, limits Thresholds) Reason {
	switch {
	case reply < limits.Reply:
		return ReasonNoReplyNeeded
	case notForBot >= limits.NotForBot:
		return ReasonNotForBot
	}
	return ""
}

// lowering says why the message passes although the model would drop it, or "".
func (t *trial) lowering() Lowering {
	switch {
	case t.naming.address == phrase.Likely:
		return MayAddress
	case t.requestsOnSubject():
		return SubjectCommand
	}
	return ""
}

// confirm asks the second model, if there is one.
func (t *trial) confirm() *Confirmation {
	name := t.gate.config.Confirm
	if name == "" || name == t.scores.Model {
		return nil
	}
	s, failure := t.gate.score(t.ctx, name, t.scene(), nil, t.gate.config.ConfirmTimeout)
	if s == nil {
		return &Confirmation{Model: name, Cause: cmp.Or(failure.Cause, decision.Transport), Detail: failure.Detail}
	}
	return &Confirmation{Model: name, Reply: s.Reply, NotForBot: s.NotForBot, Thresholds: t.gate.Thresholds(name, t.Policy)}
}
