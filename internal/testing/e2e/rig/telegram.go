package rig

import (
	"fmt"
	"strconv"
	"sync"
	"testing"

	fake "gatebot/internal/testing/fake/faketelegram"
)

// Telegram is a Platform. Server reaches what only Telegram has.
type Telegram struct {
	Server *fake.Server
	Group  fake.Chat

	posted sync.Map // a fake.Message by its id
}

// NewTelegram starts a stand-in for Telegram.
func NewTelegram(t testing.TB) *Telegram {
	return &Telegram{Server: fake.New(t), Group: fake.Group(-1001)}
}

// Name implements Platform.
func (*Telegram) Name() string { return "telegram" }

// Config implements Platform.
func (tg *Telegram) Config() string {
	return fmt.Sprintf("\n[telegram]\ntoken = %q\napi_url = %q\n", fake.Token, tg.Server.URL)
}

// Key implements Platform.
func (tg *Telegram) Key() string { return fmt.Sprint("telegram:", tg.Group.ID) }

// KeyOf implements Platform.
func (*Telegram) KeyOf(p Person) string { return fmt.Sprint("telegram:", p.Number) }

// WaitListening implements Platform. Telegram keeps what is not yet fetched.
func (*Telegram) WaitListening() {}

// Post implements Platform.
func (tg *Telegram) Post(m Message) string {
	chat, from := tg.Group, fake.User{ID: m.From.Number, FirstName: m.From.Name, IsBot: m.From.Bot}
	if m.Private {
		chat = fake.Private(from)
	}
	if m.Topic != "" {
		chat.IsForum = true
		chat.Topic, _ = strconv.Atoi(m.Topic)
	}
	var options []fake.Option
	add := func(wanted bool, o fake.Option) {
		if wanted {
			options = append(options, o)
		}
	}
	add(m.ReplyTo != "", fake.ReplyTo(tg.find(m.ReplyTo)))
	add(!m.Time.IsZero(), fake.At(m.Time))
	add(m.Photo != nil, fake.Photo(m.Photo))
	add(m.Voice != nil, fake.Voice(m.Voice))
	add(m.Album != "", fake.Album(m.Album))
	said := tg.Server.Say(chat, from, m.Text, options...)
	id := strconv.Itoa(said.ID)
	tg.posted.Store(id, said)
	return id
}

func (tg *Telegram) find(id string) fake.Message {
	if m, ok := tg.posted.Load(id); ok {
		return m.(fake.Message)
	}
	for _, sent := range tg.Server.Sent() {
		if strconv.Itoa(sent.ID) == id && sent.Chat.ID == tg.Group.ID {
			return sent.Message
		}
	}
	return fake.Message{}
}

// Edit implements Platform.
func (tg *Telegram) Edit(id, text string) { tg.Server.Edit(tg.find(id), text) }

// Redeliver implements Platform.
func (tg *Telegram) Redeliver(id string) { tg.Server.Redeliver(tg.find(id)) }

// NewTopic implements Platform.
func (tg *Telegram) NewTopic() string {
	return strconv.Itoa(tg.Server.Topic(tg.Group, fake.Bot, "Plans").Topic)
}

// Sent implements Platform.
func (tg *Telegram) Sent() (sent []Sent) {
	id := func(n int) string {
		if n == 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	for _, m := range tg.Server.Sent() {
		sent = append(sent, Sent{
			ID: id(m.ID), Text: m.Text, ReplyTo: id(m.ReplyTo), Topic: id(m.Chat.Topic),
			Private: m.Chat.ID > 0, Pings: m.Pings != nil,
		})
	}
	return sent
}

// Signs implements Platform.
func (tg *Telegram) Signs() int {
	return len(tg.Server.Calls("sendChatAction")) + len(tg.Server.Calls("setMessageReaction"))
}
