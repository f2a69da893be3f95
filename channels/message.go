package channels

import (
	"cmp"
	"time"
)

// A Chat is where a conversation takes place: a chat, or a topic or thread in
// one. Ids are the platform's own.
type Chat struct {
	Platform string `json:"platform,omitempty"` // "telegram" or "discord"
	Guild    string `json:"guild,omitempty"`    // the server, on Discord
	ID       string `json:"id"`                 // the chat or channel; for a thread, its parent
	Topic    string `json:"topic,omitempty"`    // the forum topic or thread
	Title    string `json:"title,omitempty"`
	Private  bool   `json:"private,omitempty"`
	// Category is the Discord category that the channel is in.
	Category string `json:"category,omitempty"`
	// DirectMessages says that the chat holds a Telegram channel's direct
	// messages. Each person who writes to the channel has a Topic in it.
	DirectMessages bool `json:"direct_messages,omitempty"`
}

// Key names the conversation as the config does: "telegram:-100123/7".
func (c Chat) Key() string {
	key := c.ID
	if c.Platform != "" {
		key = c.Platform + ":" + key
	}
	if c.Topic != "" {
		key += "/" + c.Topic
	}
	return key
}

// A Message is something that someone wrote.
type Message struct {
	Chat Chat   `json:"chat"`
	ID   string `json:"id"`
	// Time is when it was first sent, also for an edit.
	Time   time.Time `json:"time,omitzero"`
	Sender Sender    `json:"sender"`
	// Text is the text or caption as a person sees it, with tags as "@name".
	Text string `json:"text,omitempty"`
	// Transcript is what a voice note says.
	Transcript string  `json:"transcript,omitempty"`
	Media      []Media `json:"media,omitempty"`
	// Links holds the addresses that Text does not spell out.
	Links []Link `json:"links,omitempty"`
	// Embeds holds the words of each embed, link preview or poll shown under Text.
	Embeds []string `json:"embeds,omitempty"`
	// Album is shared by messages that were sent as one.
	Album string `json:"album,omitempty"`
	// ReplyTo is set only when the sender chose to reply.
	ReplyTo *Quote `json:"reply_to,omitempty"`
	// ThreadStart is the channel post that this comments on, or the first message
	// of its chain of replies. For Discord's threads see ThreadReader.
	ThreadStart *Quote `json:"thread_start,omitempty"`
	// Tagged says that the sender typed a tag of the assistant. The ping that
	// comes with a reply is not one.
	Tagged bool `json:"tagged,omitempty"`
	// Mentions names the other people and roles tagged, without the "@".
	// "@everyone" and "@here" are not among them.
	Mentions []string `json:"mentions,omitempty"`
	// Command is the slash command that opens the text.
	Command *Command `json:"command,omitempty"`
	// Forwarded says that the words are someone else's, and ForwardedFrom whose
	// or from where, if the platform tells.
	Forwarded     bool   `json:"forwarded,omitempty"`
	ForwardedFrom string `json:"forwarded_from,omitempty"`
	// Ephemeral says that only the bot and one member of the chat see it.
	Ephemeral bool `json:"ephemeral,omitempty"`
	// Reaction says that Text is an emoji that the sender put on ReplyTo.
	Reaction bool `json:"reaction,omitempty"`
	// Edited is when the message was changed. It is zero unless this is an edit.
	Edited time.Time `json:"edited,omitzero"`
}

// Words returns all that the message says, typed or spoken.
func (m Message) Words() string {
	if m.Text == "" || m.Transcript == "" {
		return m.Text + m.Transcript
	}
	return m.Text + "\n" + m.Transcript
}

// Quote returns the message as a reply to it shows it.
func (m Message) Quote() *Quote {
	return &Quote{
		ID: m.ID, Sender: m.Sender, Text: m.Text, Transcript: m.Transcript, Media: m.Media,
		Links: m.Links, Embeds: m.Embeds, Forwarded: m.Forwarded, ForwardedFrom: m.ForwardedFrom,
	}
}

// A Link is an address behind some words or a button.
type Link struct {
	Text string `json:"text,omitempty"`
	URL  string `json:"url"`
}

// A Sender is a message's author.
type Sender struct {
	ID     string `json:"id"`
	Name   string `json:"name,omitempty"`
	Handle string `json:"handle,omitempty"` // without the "@"
	Role   Role   `json:"role,omitempty"`
	// Relayed says that a webhook posted under this name. That is how a bridge
	// relays a person, but a program can look just the same.
	Relayed bool `json:"relayed,omitempty"`
}

// A Role tells people from programs.
type Role string

// The roles. Anonymous admins and people relayed from elsewhere are people.
const (
	Person    Role = ""
	Assistant Role = "assistant" // our own account
	Bot       Role = "bot"       // any other bot
)

// A Quote is the message that another replies to. Only ID is sure to be known.
type Quote struct {
	ID     string  `json:"id"`
	Sender Sender  `json:"sender,omitzero"`
	Text   string  `json:"text,omitempty"`
	Media  []Media `json:"media,omitempty"`
	// WholeText is set when Text is only the part that the sender picked out.
	WholeText string `json:"whole_text,omitempty"`

	// These are as in a Message.
	Transcript    string   `json:"transcript,omitempty"`
	Links         []Link   `json:"links,omitempty"`
	Embeds        []string `json:"embeds,omitempty"`
	Forwarded     bool     `json:"forwarded,omitempty"`
	ForwardedFrom string   `json:"forwarded_from,omitempty"`
}

// Complete returns q with what it lacks taken from a kept copy of its message.
func (q Quote) Complete(kept Message) *Quote {
	if q.Text == "" && len(q.Media) == 0 {
		return kept.Quote()
	}
	q.Sender = cmp.Or(q.Sender, kept.Sender)
	q.Transcript = cmp.Or(q.Transcript, kept.Transcript)
	return &q
}

// A Command is a slash command.
type Command struct {
	Name string `json:"name"` // lower case, without the "/"
	Args string `json:"args,omitempty"`
	// Foreign says that it names another bot, as in "/start@other_bot".
	Foreign bool `json:"foreign,omitempty"`
}
