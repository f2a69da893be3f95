package botapi

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-telegram/bot/models"

	"gatebot/channels"
)

// message is the part of a Message that gatebot reads. The library's own type
// would lose a message to a surprise in any of a hundred other fields.
type message struct {
	place
	content
	ID               int64        `json:"message_id"`
	Date             int64        `json:"date"`
	EditDate         int64        `json:"edit_date"`
	From             *models.User `json:"from"`
	SenderChat       *models.Chat `json:"sender_chat"`
	Signature        string       `json:"author_signature"`
	Album            string       `json:"media_group_id"`
	ForwardOrigin    *struct{}    `json:"forward_origin"`
	AutomaticForward bool         `json:"is_automatic_forward"`
	TopicCreated     *struct{}    `json:"forum_topic_created"`
	MigrateTo        int64        `json:"migrate_to_chat_id"`
	MigrateFrom      int64        `json:"migrate_from_chat_id"`
	ReplyTo          *message     `json:"reply_to_message"`
	// External is a reply's target in another chat or topic.
	External *struct {
		content
		Chat   models.Chat `json:"chat"`
		ID     int64       `json:"message_id"`
		Origin struct {
			User *models.User `json:"sender_user"`
		} `json:"origin"`
	} `json:"external_reply"`
	Quote struct {
		Text   string `json:"text"`
		Manual bool   `json:"is_manual"`
	} `json:"quote"`
}

// A place is the fields that say where something happened.
type place struct {
	Chat    models.Chat `json:"chat"`
	Thread  int64       `json:"message_thread_id"`
	InTopic bool        `json:"is_topic_message"`
}

func (p place) convert() channels.Chat {
	c := channels.Chat{
		Platform: Platform, ID: decimal(p.Chat.ID), Title: p.Chat.Title,
		Private: p.Chat.Type == models.ChatTypePrivate,
	}
	// A chain of replies has a thread id too.
	if p.InTopic && p.Thread != 0 {
		c.Topic = decimal(p.Thread)
	}
	return c
}

func (m *message) convert(me channels.Identity) channels.Message {
	said := channels.Message{
		Chat: m.place.convert(), ID: decimal(m.ID), Time: unixTime(m.Date), Sender: m.sender(me),
		Media: m.media(), Album: m.Album, ReplyTo: m.quote(me),
		Forwarded: m.ForwardOrigin != nil || m.AutomaticForward,
	}
	m.readText(&said, me)
	return said
}

func (m *message) sender(me channels.Identity) channels.Sender {
	// With sender_chat, from is a stand-in that claims to be a bot.
	if c := m.SenderChat; c != nil {
		return channels.Sender{ID: decimal(c.ID), Name: cmp.Or(m.Signature, c.Title), Handle: c.Username}
	}
	return convertUser(m.From, me)
}

func convertUser(u *models.User, me channels.Identity) channels.Sender {
	if u == nil {
		return channels.Sender{}
	}
	s := channels.Sender{ID: decimal(u.ID), Name: strings.TrimSpace(u.FirstName + " " + u.LastName), Handle: u.Username}
	switch {
	case s.ID == me.ID:
		s.Role = channels.Assistant
	case u.IsBot:
		s.Role = channels.Bot
	}
	return s
}

// quote returns what the sender chose to reply to.
func (m *message) quote(me channels.Identity) *channels.Quote {
	if x := m.External; x != nil {
		q := &channels.Quote{Sender: convertUser(x.Origin.User, me), Text: m.Quote.Text, Media: x.media()}
		if x.Chat.ID == m.Chat.ID {
			q.ID = decimal(x.ID)
		}
		return q
	}
	target := m.ReplyTo
	if target == nil || m.pointsAtRoot() {
		return nil
	}
	var quoted channels.Message
	target.readText(&quoted, me)
	if m.Quote.Manual {
		quoted.Text = m.Quote.Text
	}
	return &channels.Quote{ID: decimal(target.ID), Sender: target.sender(me), Text: quoted.Text, Media: target.media()}
}

// pointsAtRoot reports whether the reply's target is only the start of a topic
// or of a channel post's comments, which Telegram fills in by itself.
func (m *message) pointsAtRoot() bool {
	target := m.ReplyTo
	return target.TopicCreated != nil || target.ID == m.Thread && (m.InTopic || target.AutomaticForward)
}

func (m *message) move() *channels.Move {
	if m.MigrateTo == 0 && m.MigrateFrom == 0 {
		return nil
	}
	move := channels.Move{From: m.place.convert(), To: m.place.convert()}
	move.From.ID = decimal(cmp.Or(m.MigrateFrom, m.Chat.ID))
	move.To.ID = decimal(cmp.Or(m.MigrateTo, m.Chat.ID))
	return &move
}

// unixTime takes zero, or a date that JSON could not carry, for no date.
func unixTime(seconds int64) time.Time {
	const year10000 = 253402300800
	if seconds <= 0 || seconds >= year10000 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}
