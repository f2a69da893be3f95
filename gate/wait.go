package gate

import (
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate/internal/phrase"
)

// PickedUp returns the verdict on a held message that no longer needs the agent.
func (v Verdict) PickedUp() Verdict { return v.droppedAs(ReasonPickedUp) }

func (v Verdict) droppedAs(reason Reason) Verdict {
	v.Action, v.Reason, v.Agent, v.PickedBy, v.HeldUntil = Drop, reason, "", "", time.Time{}
	return v
}

// Review returns the verdict on a held message after a later one of its
// conversation has been judged. If the message stays held, the verdict is
// unchanged. If it is released at once, HeldUntil is the later one's arrival.
// Otherwise it is a drop.
//
// The parts of one thought all get the same answer. h may hold later or not.
func (h History) Review(held, later *Entry) Verdict {
	v, m := held.Verdict, later.Message
	if !v.Passed() || v.HeldUntil.IsZero() || later.Arrived.After(v.HeldUntil) || m.Sender.Role != channels.Person {
		return v
	}
	if later.Verdict.Reason == ReasonHush {
		v = v.droppedAs(ReasonMentionOnly)
		v.Limits = later.Verdict.Limits
		return v
	}
	if m.Reaction || later.Verdict.Reason == ReasonControl || m.Ephemeral {
		return v
	}
	q := h.heldQuestion(held, later)
	switch byAsker := sameSender(m.Sender, q.asker); {
	case byAsker && q.isWithdrawnBy(m):
		return v.PickedUp()
	case byAsker && (later.Verdict.Reason == ReasonDirect || m.Tagged && q.isPart(m.ID)):
		v.HeldUntil = later.Arrived
	case !byAsker && q.isAnsweredBy(later):
		return v.PickedUp()
	}
	return v
}

// A heldQuestion is a held thought, and the talk since.
type heldQuestion struct {
	asker channels.Sender
	parts History
	// since holds other people's messages between it and the one under review.
	since History
}

func (h History) heldQuestion(held, later *Entry) heldQuestion {
	q := heldQuestion{asker: held.Message.Sender}
	start := h.index(held.Message.Chat, held.Message.ID)
	if start < 0 {
		q.parts, q.since = History{held}, h // it is older than all of these
		return q
	}
	for h[start].Verdict.Joined {
		before := h[:start].lastFrom(func(s channels.Sender) bool { return sameSender(s, q.asker) })
		if before < 0 {
			break
		}
		start = before
	}
	for i, e := range h[start:] {
		switch own := sameSender(e.Message.Sender, q.asker); {
		case own && (i == 0 || e.Verdict.Joined):
			q.parts = append(q.parts, e)
		case !own && e.Message.Sender.Role == channels.Person && e.Message.ID != later.Message.ID:
			q.since = append(q.since, e)
		}
	}
	return q
}

func (q heldQuestion) isPart(id string) bool {
	return slices.ContainsFunc(q.parts, func(e *Entry) bool { return e.Message.ID == id })
}

func (q heldQuestion) text() string {
	texts := make([]string, len(q.parts))
	for i, e := range q.parts {
		texts[i] = e.Message.Words()
	}
	return strings.Join(texts, "\n")
}

func (q heldQuestion) isWithdrawnBy(m channels.Message) bool {
	if m.Forwarded || !m.Edited.IsZero() && !q.isPart(m.ID) {
		return false
	}
	// Thanks show that an answer came, even one that the rules did not see.
	helped := slices.ContainsFunc(q.since, func(e *Entry) bool { return q.mayBeHelpedBy(e.Message.Words()) })
	return phrase.Withdraws(m.Words()) || helped && phrase.Thanks(m.Words())
}

func (q heldQuestion) mayBeHelpedBy(text string) bool {
	return !phrase.IsNoHelp(text) && !phrase.Sidesteps(q.text(), text)
}

// maxTalkBetween is how many other messages may come before a plain answer.
const maxTalkBetween = 3

func (q heldQuestion) isAnsweredBy(e *Entry) bool {
	m, text := e.Message, e.Message.Words()
	// A photo or a voice note sent to the asker is help, and a sticker is not.
	attaches := slices.ContainsFunc(m.Media, func(m channels.Media) bool { return m.Kind != channels.Sticker && m.Kind != channels.GIF })
	helps := attaches || q.mayBeHelpedBy(text)
	switch {
	case !m.Edited.IsZero():
		return false
	case m.ReplyTo != nil && q.isPart(m.ReplyTo.ID):
		return helps
	case e.Verdict.Reason == ReasonDirect || e.Verdict.Reason == ReasonFollowUp || m.ReplyTo != nil || m.Command != nil:
		return false
	case !m.Forwarded && phrase.CallsMember(text, []string{q.asker.Name, q.asker.Handle}), q.isTaggedIn(m):
		return helps
	case len(m.Mentions) > 0 || len(q.since) > maxTalkBetween:
		return false
	}
	next := !slices.ContainsFunc(q.since, func(e *Entry) bool { return !phrase.IsNoHelp(e.Message.Words()) })
	return phrase.Answers(q.text(), text, next)
}

func (q heldQuestion) isTaggedIn(m channels.Message) bool {
	return !m.Forwarded && slices.ContainsFunc(m.Mentions, func(name string) bool {
		return strings.EqualFold(name, q.asker.Name) || strings.EqualFold(name, q.asker.Handle)
	})
}
