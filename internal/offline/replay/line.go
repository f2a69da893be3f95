package replay

import (
	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
)

// A Line is a verdict as programs get it in JSON.
type Line struct {
	Chat   string      `json:"chat"`
	ID     string      `json:"id"`
	Action gate.Action `json:"action"`
	Reason gate.Reason `json:"reason"`
	Agent  string      `json:"agent"`
	PReply *float64    `json:"p_reply,omitempty"`
	Label  gate.Label  `json:"label,omitempty"`
	// Subject is the agent whose subject fits, if any does. PSubject is for the likeliest.
	Subject  string         `json:"subject,omitempty"`
	PSubject *float64       `json:"p_subject,omitempty"`
	PickedBy gate.Pick      `json:"picked_by,omitempty"`
	Model    string         `json:"model,omitempty"`
	Rubric   string         `json:"rubric,omitempty"`
	Cause    decision.Cause `json:"cause,omitempty"`
}

// NewLine returns the line for a message's verdict.
func NewLine(m channels.Message, v gate.Verdict) Line {
	line := Line{
		Chat: m.Chat.Key(), ID: m.ID,
		Action: v.Action, Reason: v.Reason, Agent: v.Agent, Label: v.Label(), PickedBy: v.PickedBy, Rubric: v.Rubric,
	}
	if v.Reason == gate.ReasonUnavailable {
		line.Cause = v.Cause
	}
	if s := v.Scores; s != nil {
		line.PReply, line.Model = &s.Reply, s.Model
		if s.Subject != "" {
			line.PSubject = &s.PSubject
		}
		if v.Limits != nil && s.PSubject >= v.Limits.Subject {
			line.Subject = s.Subject
		}
	}
	return line
}
