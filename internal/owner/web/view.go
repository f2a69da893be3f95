package web

import (
	"cmp"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/offline/measure"
	"gatebot/internal/owner/explain"
)

type messageView struct {
	Seq      int64         `json:"seq"`
	Chat     string        `json:"chat"`
	Time     time.Time     `json:"time"`
	Sender   string        `json:"sender"`
	SenderID string        `json:"sender_id"`
	Role     channels.Role `json:"role,omitempty"`
	Text     string        `json:"text"`
	// Marks are such words as "photo" and "edited".
	Marks []string `json:"marks,omitempty"`
	Quote string   `json:"quote,omitempty"`
	// Verdict is nil for the assistant's own message.
	Verdict *verdictView `json:"verdict,omitempty"`
	Label   gate.Label   `json:"label,omitempty"`
	// Agent is the one that the owner says should have had it.
	Agent string `json:"agent,omitempty"`
	// Silence says why a message that passed has no answer.
	Silence string `json:"silence,omitempty"`
}

type verdictView struct {
	Action gate.Action `json:"action"`
	Reason gate.Reason `json:"reason"`
	Agent  string      `json:"agent,omitempty"`
	Kind   gate.Label  `json:"kind,omitempty"`
	PReply *float64    `json:"p_reply,omitempty"`
	// Threshold is set where it decided.
	Threshold float64 `json:"threshold,omitempty"`
	Why       string  `json:"why"`
	Detail    string  `json:"detail,omitempty"`
	// Guess says that it passed although nobody addressed the assistant.
	Guess     bool         `json:"guess,omitempty"`
	PickedBy  gate.Pick    `json:"picked_by,omitempty"`
	HeldUntil time.Time    `json:"held_until,omitzero"`
	Outcome   gate.Outcome `json:"outcome,omitempty"`
	Hushed    bool         `json:"hushed,omitempty"`
	// Ending is Outcome and Hushed as a sentence.
	Ending string `json:"ending,omitempty"`
	// Own is the gate's own verdict, where shadow mode or an owner overrode it.
	Own *verdictView `json:"own,omitempty"`
}

func (s *server) viewMessage(conversation string, e *gate.Entry) messageView {
	m := e.Message
	view := messageView{
		Seq: e.Seq, Chat: conversation, Time: cmp.Or(m.Time, e.Arrived), Text: m.Words(),
		Sender: senderName(m.Sender), SenderID: m.Sender.ID, Role: m.Sender.Role,
	}
	for _, media := range m.Media {
		view.Marks = append(view.Marks, string(media.Kind))
	}
	if m.Forwarded {
		view.Marks = append(view.Marks, "forwarded")
	}
	if m.Reaction {
		view.Marks = append(view.Marks, "reaction")
	}
	if !m.Edited.IsZero() {
		view.Marks = append(view.Marks, "edited")
	}
	if q := m.ReplyTo; q != nil {
		view.Quote = "In reply to " + senderName(q.Sender)
		if q.Text != "" {
			view.Quote = explain.OneLine(senderName(q.Sender)+": "+q.Text, 120)
		}
	}
	if e.Verdict.Action != "" {
		view.Verdict = s.viewVerdict(e.Verdict, s.Pipeline.Policy(m.Chat))
	}
	return view
}

func senderName(s channels.Sender) string { return cmp.Or(s.Name, s.Handle, s.ID, "someone") }

func (s *server) viewVerdict(v gate.Verdict, policy gate.Policy) *verdictView {
	view := &verdictView{
		Action: v.Action, Reason: v.Reason, Agent: v.Agent, Kind: v.Label(), Detail: v.Detail,
		Guess: v.Guess(), PickedBy: v.PickedBy, HeldUntil: v.HeldUntil, Outcome: v.Outcome, Hushed: v.Hushed, Ending: explain.Ending(v),
	}
	if v.Scores != nil {
		view.PReply = &v.Scores.Reply
	}
	var limits gate.Thresholds
	switch {
	case v.Limits != nil && (measure.ByThresholds(v) || v.Limits.Remark):
		limits = v.Limits.Thresholds
	case measure.ByThresholds(v):
		// An old verdict does not hold its thresholds, and today's must not be blamed for one that they would not give.
		if now := s.Pipeline.Settings().Gate.Thresholds(v.Scores.Model, policy); reasonUnder(now, v.Scores) == v.Reason {
			limits = now
		}
	}
	view.Threshold = limits.Reply
	view.Why = explain.Why(v, limits)
	if v.Shadow != nil {
		view.Own = s.viewVerdict(*v.Shadow, policy)
	}
	return view
}

func reasonUnder(t gate.Thresholds, s *gate.Scores) gate.Reason {
	switch {
	case s.Reply < t.Reply:
		return gate.ReasonNoReplyNeeded
	case s.NotForBot >= t.NotForBot:
		return gate.ReasonNotForBot
	}
	return gate.ReasonNeedsReply
}
