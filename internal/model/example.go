package model

import (
	"strings"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/model/scene"
	"gatebot/internal/offline/replay"
)

// An Example is a labelled scene.
type Example struct {
	Scene *scene.Scene
	// Label is one of the gate's, or transcript.NeedsReply.
	Label gate.Label
	// Group is shared by examples that cross-validation must not part.
	Group string
	// Ruled says that the gate's rules decide it, whatever a model says.
	Ruled bool

	// The rest matters only to Fit.
	Source Source
	// TextWeight is how much its wording teaches the readers, and SceneWeight how
	// much the whole of it teaches the judge.
	TextWeight, SceneWeight float32
}

// A Source is a kind of training data.
type Source int

// The sources.
const (
	Written Source = iota // invented chats
	Room                  // public channels, where strangers ask for help
	Corpus                // single messages from public sets
	Talk                  // people talking only to one another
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
