// Package channels says what a chat platform looks like to the rest of
// gatebot. Each subpackage receives and sends on one platform.
package channels

import (
	"context"
	"io"
)

// A Channel is one bot account on one platform. Its methods may be called
// concurrently, and its errors never hold the token.
type Channel interface {
	// Identify checks the token and says whose it is. It comes before any
	// other call, and waits out an outage until ctx ends.
	Identify(ctx context.Context) (Identity, error)

	// Receive hands events to accept, one batch at a time and in order. The
	// platform learns that a batch arrived only after accept returns nil, so an
	// event may come twice. cursor is the last Batch.Cursor that was accepted.
	// Receive waits out outages. It returns when ctx ends, when accept fails, or
	// on a fault that only the owner can fix.
	Receive(ctx context.Context, cursor string, accept func(context.Context, Batch) error) error

	// Split cuts Markdown into pieces that each fit one Post.
	Split(markdown string) []string

	// Send posts one message, pinging nobody, and returns its id. It waits out
	// rate limits, and an outage of up to an hour.
	Send(ctx context.Context, p Post) (id string, err error)

	// Typing shows the typing sign for at least five seconds.
	Typing(ctx context.Context, chat Chat) error

	// Open downloads an attachment.
	Open(ctx context.Context, m Media) (io.ReadCloser, error)
}

// A Monitor is a Channel that knows when it is receiving nothing.
type Monitor interface {
	// Problem says why Receive gets no events, or is nil.
	Problem() error
}

// A Reactor is a Channel that can react to a message.
type Reactor interface {
	// React puts an emoji on a message, as the bot. Telegram takes only those of
	// a fixed list, which has 👌, 👍, 👀 and 🙊.
	React(ctx context.Context, chat Chat, messageID, emoji string) error
}

// A ThreadReader is a Channel that can look up how a thread began.
type ThreadReader interface {
	// ThreadStart returns the message that chat's thread was started from, or nil
	// if there is none.
	ThreadStart(ctx context.Context, chat Chat) (*Quote, error)
}

// Identity is the bot's own account.
type Identity struct {
	ID     string
	Name   string
	Handle string // without the "@"
}

// A Batch is what arrived together.
type Batch struct {
	Events []Event
	// Cursor is whatever the channel needs to catch up after a restart. Empty
	// keeps the last one.
	Cursor string
}

// An Event is one thing that the platform reported.
type Event struct {
	// Key is the same each time the platform delivers this event, and differs
	// between events of one platform.
	Key string
	// Kind is the platform's own name for it: "message", "MESSAGE_CREATE".
	Kind string
	// Raw is the platform's JSON, untouched.
	Raw []byte
	// Chat and UserID say where it happened and who did it, when known.
	Chat   Chat
	UserID string
	// Message is set when someone wrote or edited something. It is nil for
	// service notices and for the bot's own messages.
	Message *Message
	// About is the id of the message in Chat that a reaction, a button press or a
	// vote concerns.
	About string
	// Move is set when a chat has changed its id.
	Move *Move
	// Reaction is set when someone other than the bot added a reaction.
	Reaction *Reaction
	// Deleted holds the ids of the messages in Chat that were deleted. Telegram
	// does not tell a bot of deletions.
	Deleted []string
	// Updated is set when a message has changed with no edit: Discord adds a link's
	// preview later, and fills in a bot's deferred answer.
	Updated *Message
}

// A Reaction is an emoji that someone put on a message. Telegram does not say
// which topic that message is in.
type Reaction struct {
	MessageID string
	Emoji     string
	Sender    Sender
}

// A Move says that a chat lives on under another id.
type Move struct {
	From, To Chat
}

// A Post is a message to send.
type Post struct {
	// Chat is where it goes. A private chat with no ID means the one with UserID.
	Chat   Chat
	UserID string
	// ReplyTo is the id of the message that it answers, if any.
	ReplyTo string
	// Text is Markdown, unless Plain is set.
	Text  string
	Plain bool
	// Ephemeral says that only the member with UserID is to see it.
	Ephemeral bool
	// Key is the same for each attempt at this post, so that a platform that can
	// do so drops a repeat.
	Key string
	// Picture, if set, is posted as an attachment, with Text as its caption.
	Picture *Picture
}

// A Picture is an image file to post.
type Picture struct {
	MIME string
	Data []byte
}
