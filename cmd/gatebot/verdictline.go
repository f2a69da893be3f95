package main

import (
	"encoding/json"
	"io"

	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/offline/replay"
)

// A verdictLine is what replay and try write with --json.
type verdictLine struct {
	Chat   string         `json:"chat"`
	ID     string         `json:"id"`
	Action gate.Action    `json:"action"`
	Reason gate.Reason    `json:"reason"`
	Agent  string         `json:"agent"`
	PReply *float64       `json:"p_reply,omitempty"`
	Label  gate.Label     `json:"label,omitempty"`
	Model  string         `json:"model,omitempty"`
	Rubric string         `json:"rubric,omitempty"`
	Cause  decision.Cause `json:"cause,omitempty"`
}

func writeVerdictLine(w io.Writer, step replay.Step) error {
	if step.Own() {
		return nil
	}
	v := step.Verdict
	line := verdictLine{
		Chat: step.Message.Chat.Key(), ID: step.Message.ID,
		Action: v.Action, Reason: v.Reason, Agent: v.Agent, Label: v.Label(), Rubric: v.Rubric,
	}
	if v.Reason == gate.ReasonUnavailable {
		line.Cause = v.Cause
	}
	if s := v.Scores; s != nil {
		line.PReply, line.Model = &s.Reply, s.Model
	}
	return json.NewEncoder(w).Encode(line)
}
