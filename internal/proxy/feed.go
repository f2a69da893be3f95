// Package proxy lets an assistant keep its own Telegram or Discord code, pointed
// at gatebot instead of the platform. Each subpackage speaks one platform's
// protocol to it. This package holds what they share.
package proxy

import (
	"context"
	"time"

	"gatebot/channels"
)

// A Feed is what one proxied assistant may see of one platform's events. They
// come in the order that they were decided on, which within a conversation is
// the order of their arrival. It survives restarts.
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

	// Number stores the ids under which items are handed out, by their Seq, and
	// returns once they are on disk. LastNumber returns the last of them, or 0.
	Number(ids map[int64]int64)
	LastNumber() int64

	// Subscribe stores the kinds of event that the assistant asks for. Subscribed
	// returns them, or nil if it never said.
	Subscribe(kinds []string)
	Subscribed() []string

	// Requests returns the recent messages of a conversation that the assistant
	// was woken for, oldest first.
	Requests(chat channels.Chat) []Request

	// Declined records that the assistant had nothing to add to a message.
	Declined(chat channels.Chat, messageID string)
}

// A Request is a message that woke the assistant.
type Request struct {
	ID string
	// Time is when it reached gatebot.
	Time time.Time
	// Guess is as in Item.
	Guess bool
	// Answered says that the assistant has replied to it, or has since posted
	// something that is no reply.
	Answered, Declined bool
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
	// Guess says that nobody addressed the assistant, and that it may decline.
	Guess bool
	// Overtook counts the earlier events that were still undecided when this one
	// was queued. Number is the id that it was handed out under, or 0.
	Overtook int
	Number   int64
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
