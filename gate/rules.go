package gate

import (
	"slices"

	"gatebot/channels"
)

// rules is the verdict table. The first rule that fits decides, and a message
// that fits none goes to the model.
var rules = []func(*trial) (Verdict, bool){
	(*trial).notAllowed,
	(*trial).otherBot,
	(*trial).reaction,
	(*trial).control,
	(*trial).edit,
	(*trial).forwarded,
	(*trial).hush,
	(*trial).direct,
	(*trial).continuation,
	(*trial).mentionOnly,
	(*trial).gateOff,
	(*trial).never,
	(*trial).followUp,
	(*trial).stale,
	(*trial).noText,
}

func drop(r Reason) Verdict { return Verdict{Action: Drop, Reason: r} }

func (t *trial) notAllowed() (Verdict, bool) {
	return drop(ReasonNotAllowed), !t.Policy.Allowed
}

func (t *trial) otherBot() (Verdict, bool) {
	if t.message.Sender.Role == channels.Person {
		return drop(ReasonBot), t.message.Sender.Relayed && !t.message.Reaction && t.History.relayLoops(t.moment())
	}
	admitted := t.message.Sender.Role == channels.Bot && t.Policy.AdmitBots &&
		t.message.Tagged && t.History.botStreak() < maxBotStreak
	return drop(ReasonBot), !admitted
}

func (t *trial) control() (Verdict, bool) {
	c := t.message.Command
	return drop(ReasonControl), c != nil && c.Name == "gate" && !c.Foreign
}

func (t *trial) edit() (Verdict, bool) {
	m := t.message
	if m.Edited.IsZero() {
		return Verdict{}, false
	}
	// Telegram reports edits that change nothing. An old message that we know
	// nothing of may well have been answered.
	spent := t.tooOld()
	if original := t.find(m.ID); original != nil {
		spent = original.Verdict.Passed()
	}
	return drop(ReasonEdit), spent || !t.addressed()
}

// forwarded drops someone else's words, unless they belong to a request that
// their sender has just made. Telegram sends a forward's comment ahead of it.
func (t *trial) forwarded() (Verdict, bool) {
	if !t.isForward() {
		return Verdict{}, false
	}
	if v, ok := t.continuation(); ok && t.Messages[0].Command == nil {
		return v, true
	}
	return drop(ReasonForwarded), !t.Policy.JudgeForwards && !t.gateIsOff()
}

func (t *trial) direct() (Verdict, bool) {
	if !t.addressed() {
		return Verdict{}, false
	}
	if v, ok := t.pickByRule(ReasonDirect); ok {
		return v, true
	}
	if !t.modelCanPick() {
		return t.sendToDefault(ReasonDirect), true
	}
	t.ask()
	return t.withAnswer(t.pickByModel(ReasonDirect)), true
}

// continuation gives the rest of a thought the verdict of its start.
func (t *trial) continuation() (Verdict, bool) {
	i := t.History.lastFrom(t.isSender)
	if i < 0 || !t.History[i].Verdict.Passed() {
		return Verdict{}, false
	}
	last := t.History[i]
	lateAlbumPart := t.message.Album != "" && t.message.Album == last.Message.Album
	if !lateAlbumPart && (t.toSomeoneElse() || !t.withinSettle(i)) {
		return Verdict{}, false
	}
	v := t.sendTo(last.Verdict.Agent, last.Verdict.Reason, last.Verdict.PickedBy)
	switch _, exists := t.Policy.Agents[last.Verdict.Agent]; {
	// A proxied assistant has been told to ignore the start, so the thought cannot move to it.
	case v.Agent == last.Verdict.Agent, exists && t.Policy.Agents[v.Agent].Proxied:
		v.Action, v.Agent, v.PickedBy = last.Verdict.Action, last.Verdict.Agent, last.Verdict.PickedBy
	default:
		v.TakenFrom = last.Verdict.Agent
	}
	if v.Reason == ReasonUnavailable {
		v.Cause = last.Verdict.Cause
	}
	if last.Verdict.HeldUntil.After(t.Arrived) {
		v.HeldUntil = last.Verdict.HeldUntil
	}
	v.Joined = true
	return v, true
}

// withinSettle reports whether the message is close enough to the sender's
// last, at History[i], and to the one that began that thought.
func (t *trial) withinSettle(i int) bool {
	now, settle := t.moment(), t.Policy.Settle
	if settle <= 0 || now.IsZero() || now.Sub(t.History[i].moment()).Abs() > settle {
		return false
	}
	for t.History[i].Verdict.Joined {
		before := t.History[:i].lastFrom(t.isSender)
		if before < 0 {
			break
		}
		i = before
	}
	return now.Sub(t.History[i].moment()) <= 3*settle
}

// mentionOnly drops all that is left in ModeMention and during a mute, before
// any model is asked. A mute spares the answer to the assistant's own question.
func (t *trial) mentionOnly() (Verdict, bool) {
	if t.mode == ModeMention {
		return drop(ReasonMentionOnly), true
	}
	if !t.Muted || t.openQuestion() != nil {
		return Verdict{}, false
	}
	limits := &Limits{Mute: MutedByOwner, MuteLeft: max(t.MutedUntil.Sub(t.Arrived), 0)}
	if t.Hushed {
		limits.Mute = MutedByHush
	}
	return Verdict{Action: Drop, Reason: ReasonMentionOnly, Limits: limits}, true
}

func (t *trial) gateOff() (Verdict, bool) {
	if !t.gateIsOff() {
		return Verdict{}, false
	}
	return t.pick(ReasonGateOff), true
}

func (t *trial) never() (Verdict, bool) {
	c := t.message.Command
	return drop(ReasonRule), c != nil && c.Foreign || t.matches(t.Policy.Never)
}

func (t *trial) stale() (Verdict, bool) {
	if !t.tooOld() {
		return Verdict{}, false
	}
	return Verdict{Action: Drop, Reason: ReasonStale, Limits: &Limits{Age: t.Arrived.Sub(t.message.Time), MaxAge: t.Policy.MaxAge}}, true
}

func (t *trial) noText() (Verdict, bool) {
	untranscribed := t.Fault != nil && t.hasMedia(channels.Voice)
	if t.hasWords() || untranscribed {
		return Verdict{}, false
	}
	if slices.ContainsFunc(t.Policy.ForwardMedia, t.hasMedia) {
		return t.sendToDefault(ReasonNoText), true
	}
	return drop(ReasonNoText), true
}
