package rig

import "time"

// A Platform is a stand-in for Telegram or Discord with one group chat, in
// words that fit both.
type Platform interface {
	// Name is "telegram" or "discord".
	Name() string
	// Config returns the platform's section of config.toml.
	Config() string
	// Key names the group chat as the config does, and KeyOf a person.
	Key() string
	KeyOf(Person) string
	// WaitListening waits until what is posted is sure to reach the bot.
	WaitListening()

	// Post has someone write, and returns the message's id.
	Post(Message) string
	Edit(id, text string)
	Redeliver(id string)
	// NewTopic has the bot make a forum topic or a thread, and returns its id.
	NewTopic() string

	// Sent lists what the bot has posted.
	Sent() []Sent
	// Signs counts the bot's typing signs and reactions.
	Signs() int

	// connect runs a's own client for this platform against a proxy's URL.
	connect(a *Assistant, url string)
}

// Tag stands for a tag of the bot in a message's text, on either platform.
const Tag = "@asya_bot"

// A Person is a member of the chat.
type Person struct {
	Number int64
	Name   string
	Bot    bool
}

// The members.
var (
	Lera     = Person{Number: 101, Name: "Lera"}
	Boris    = Person{Number: 102, Name: "Boris"}
	Vera     = Person{Number: 103, Name: "Vera"}
	OtherBot = Person{Number: 104, Name: "Quiz", Bot: true}
)

// A Message is what someone writes. Only From is required.
type Message struct {
	From    Person
	Text    string
	ReplyTo string
	Topic   string
	Private bool
	Time    time.Time

	Photo, Voice []byte
	// Album groups messages on Telegram. Discord has no albums.
	Album string
}

// Sent is a message from the bot.
type Sent struct {
	ID, Text, ReplyTo, Topic string
	Private, Pings           bool
}
