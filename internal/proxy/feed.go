// Package proxy lets an assistant keep its own Telegram or Discord code, pointed
// at gatebot instead of the platform. Each subpackage speaks one platform's
// protocol to it. This package holds what they share.
package proxy

import (
	"context"

	"gatebot/channels"
)

// A Feed is one platform's event log as the proxied assistant may see it: in
// order, with what is withheld already left out. It survives restarts.
type Feed interface {
	// Next returns up to limit unconfirmed items whose Seq is above after. It
	// waits until there is one, and returns nil when ctx ends. With a ctx that has
	// already ended it returns what is ready.
	Next(ctx context.Context, after int64, limit int) []Item

	// Confirm says that the assistant has every item up to seq, which are then
	// never offered again.
	Confirm(seq int64)

	// Said records a message that the assistant sent, or edited if m.Edited is
	// set, as context for the gate.
	Said(m channels.Message)
}

// An Item is an event to deliver.
type Item struct {
	// Seq rises, with gaps.
	Seq   int64
	Event channels.Event
	// Wake says that the message passed the gate for this assistant. It is to be
	// marked, if the assistant is in mention-only mode, and an edit is to arrive
	// as a new message.
	Wake bool
	// Resend, if set, is an earlier message's event, which an owner has said was
	// wrongly dropped. It is to be delivered as a new message in Event's place.
	Resend *channels.Event
}

// A Mark is how a message that passed is made to wake the assistant.
type Mark string

// The ways to mark.
const (
	// MarkNone changes nothing: the assistant answers all that it gets.
	MarkNone Mark = "none"
	// MarkHidden adds a mention that leaves the text as it is.
	MarkHidden Mark = "hidden"
	// MarkTyped also puts the bot's tag at the start of the text, for clients
	// that read nothing else.
	MarkTyped Mark = "typed"
)
