// Package router takes a turn to the agent that it names and brings back the
// answer. Each subpackage is one kind of HTTP agent.
package router

import (
	"context"
	"time"
)

// An Agent answers turns.
type Agent interface {
	// Answer returns Markdown, or "" to post nothing. It does not wait out a
	// failure, though it may ask again with less history if the request is too
	// long. Its error holds no chat text and no secret.
	Answer(ctx context.Context, t Turn) (string, error)
}

// A Turn is one waking of one agent.
type Turn struct {
	// Key is the same each time this turn is tried, so that the agent can drop a repeat.
	Key   string
	Agent string
	Chat  Chat
	// Addressed says that the sender spoke to the assistant, not to the room.
	Addressed bool
	// Guess says that every message passed on the gate's guess, or for want of a
	// decision. MayDecline says that the agent is to be told so, and to stay silent
	// unless it can help.
	Guess, MayDecline bool
	// Reason is why the gate passed it, and Label the model's word for it, if any.
	Reason string
	Label  string
	// Messages is what the agent is to answer. They have one sender, unless they
	// passed for want of a decision.
	Messages []Message
	// Unseen is what else was said since this agent's last turn here, and Seen
	// what came before that, for agents that keep no history. Both are oldest first.
	Unseen []Message
	Seen   []Message
	// ThreadStart is the message or channel post that the thread began with.
	ThreadStart *Message
}

// Chat is where a turn takes place.
type Chat struct {
	// Key names the conversation for good: "telegram:-100123/7".
	Key      string
	Platform string
	Title    string
	Private  bool
}

// A Message is one line of the conversation.
type Message struct {
	ID     string
	Time   time.Time
	Sender Sender
	Text   string
	// Transcript is what a voice note says.
	Transcript string
	// Forwarded says that the words are not the sender's, and ForwardedFrom whose
	// or from where, if that is known.
	Forwarded     bool
	ForwardedFrom string
	Media         []Media
	// Links holds the addresses that Text does not spell out.
	Links []Link
	// Embeds holds the words of each embed, link preview or poll shown under Text.
	Embeds  []string
	ReplyTo *Message
	// WholeText is set in a ReplyTo whose Text is only the part that the sender picked out.
	WholeText string
	// Agent is the agent that wrote the message or, for a person's, that took it.
	Agent string
}

// A Link is an address behind some words or a button.
type Link struct {
	Text string
	URL  string
}

// A Sender is a message's author.
type Sender struct {
	ID     string
	Name   string
	Handle string
	// Role is "assistant", "bot" for another bot, or empty for a person.
	Role string
}

// Media is an attachment.
type Media struct {
	Kind string
	Name string
	MIME string
	// Data is set for what the agent can use and is likely to need.
	Data []byte
	// Emoji is what a sticker stands for.
	Emoji string
	// Text is what a small text file holds.
	Text string
}
