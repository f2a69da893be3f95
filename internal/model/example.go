package model

import (
	"strings"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/replay"
	"gatebot/internal/scene"
)

// ExampleOf returns the example in a replayed message, if a person wrote it and
// it has words and a label.
func ExampleOf(step replay.Step) (Example, bool) {
	m := step.Message
	if step.Label == "" || m.Sender.Role != channels.Person || strings.TrimSpace(m.Words()) == "" {
		return Example{}, false
	}
	earlier := make([]*channels.Message, len(step.Input.History))
	for i, e := range step.Input.History {
		earlier[i] = &e.Message
	}
	e := Example{Scene: scene.New(m, earlier, step.Input.Policy.Names), Label: step.Label, Group: m.Chat.Key()}
	switch step.Verdict.Reason {
	case gate.ReasonNeedsReply, gate.ReasonNoReplyNeeded, gate.ReasonNotForBot, gate.ReasonUnavailable, gate.ReasonCapped:
	default:
		e.Ruled = true
	}
	return e, true
}
