package botapi

import (
	"cmp"
	"fmt"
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
	EphemeralID      int64        `json:"ephemeral_message_id"`
	Date             int64        `json:"date"`
	EditDate         int64        `json:"edit_date"`
	From             *models.User `json:"from"`
	SenderChat       *models.Chat `json:"sender_chat"`
	Signature        string       `json:"author_signature"`
	Album            string       `json:"media_group_id"`
	ForwardOrigin    *origin      `json:"forward_origin"`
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
		Origin origin      `json:"origin"`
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
	Direct  struct {
		Topic int64 `json:"topic_id"`
	} `json:"direct_messages_topic"`
}

func (p place) convert() channels.Chat {
	c := channels.Chat{
		Platform: Platform, ID: decimal(p.Chat.ID), Title: p.Chat.Title,
		Private: p.Chat.Type == models.ChatTypePrivate,
	}
	switch {
	case p.Direct.Topic != 0:
		c.Topic, c.DirectMessages = decimal(p.Direct.Topic), true
	case p.InTopic && p.Thread != 0: // a chain of replies has a thread id too
		c.Topic = decimal(p.Thread)
	}
	return c
}

func (m *message) convert(me channels.Identity) channels.Message {
	said := m.alone(me)
	said.ReplyTo, said.ThreadStart = m.quote(me), m.threadStart(me)
	return said
}

// alone converts m without the messages that it points at.
func (m *message) alone(me channels.Identity) channels.Message {
	said := channels.Message{
		Chat: m.place.convert(), ID: decimal(m.ID), Time: unixTime(m.Date), Sender: m.sender(me), Album: m.Album,
	}
	if m.EphemeralID != 0 {
		said.ID, said.Ephemeral = fmt.Sprintf(ephemeralFormat, m.EphemeralID, said.Sender.ID, m.Date), true
	}
	switch {
	case m.ForwardOrigin != nil:
		said.Forwarded, said.ForwardedFrom = true, label(m.ForwardOrigin.sender(me))
	case m.AutomaticForward:
		said.Forwarded, said.ForwardedFrom = true, label(said.Sender)
	case m.Story != nil:
		said.Forwarded, said.ForwardedFrom = true, label(convertChat(&m.Story.Chat, ""))
	}
	m.read(&said, me)
	return said
}

// ephemeralFormat makes an id for an ephemeral message, which has no message_id.
// Its own number may be used again, so its sender and date are added.
const ephemeralFormat = "ephemeral-%d-%s-%d"

// EphemeralID returns Telegram's number for the ephemeral message with this id,
// or zero for any other message.
func EphemeralID(id string) (number int) {
	_, _ = fmt.Sscanf(id, "ephemeral-%d", &number)
	return number
}

// An origin says who wrote a message that is forwarded, or quoted from elsewhere.
type origin struct {
	User       *models.User `json:"sender_user"`
	HiddenUser string       `json:"sender_user_name"`
	Group      *models.Chat `json:"sender_chat"`
	Channel    *models.Chat `json:"chat"`
}

func (o *origin) sender(me channels.Identity) channels.Sender {
	if c := cmp.Or(o.Group, o.Channel); c != nil {
		return convertChat(c, "")
	}
	s := convertUser(o.User, me)
	s.Name = cmp.Or(s.Name, o.HiddenUser)
	return s
}

func label(s channels.Sender) string {
	if s.Handle == "" {
		return s.Name
	}
	return s.Name + " (@" + s.Handle + ")"
}

func convertChat(c *models.Chat, signature string) channels.Sender {
	name := cmp.Or(signature, c.Title, strings.TrimSpace(c.FirstName+" "+c.LastName))
	return channels.Sender{ID: decimal(c.ID), Name: name, Handle: c.Username}
}

func (m *message) sender(me channels.Identity) channels.Sender {
	// With sender_chat, from is a stand-in that claims to be a bot.
	if c := m.SenderChat; c != nil {
		return convertChat(c, m.Signature)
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
	var q *channels.Quote
	switch x := m.External; {
	case x != nil:
		target := channels.Message{Sender: x.Origin.sender(me)}
		x.read(&target, me)
		target.Text = cmp.Or(m.Quote.Text, target.Text)
		if x.Chat.ID == m.Chat.ID {
			target.ID = decimal(x.ID)
		}
		q = target.Quote()
	case m.ReplyTo != nil && !m.pointsAtRoot():
		q = m.ReplyTo.alone(me).Quote()
		if m.Quote.Manual && m.Quote.Text != q.Text {
			q.Text, q.WholeText = m.Quote.Text, q.Text
		}
	}
	return q
}

// pointsAtRoot reports whether the reply's target is only the start of a topic
// or of a channel post's comments, which Telegram fills in by itself.
func (m *message) pointsAtRoot() bool {
	target := m.ReplyTo
	picked := m.Quote.Manual && target.AutomaticForward
	return target.TopicCreated != nil || target.ID == m.Thread && (m.InTopic || target.AutomaticForward) && !picked
}

// threadStart returns the channel post that m comments on. Of a reply further
// down a thread, Telegram tells only the start's id.
func (m *message) threadStart(me channels.Identity) *channels.Quote {
	switch target := m.ReplyTo; {
	case m.Thread == 0 || m.InTopic || target == nil:
		return nil
	case target.ID != m.Thread:
		return &channels.Quote{ID: decimal(m.Thread)}
	case target.AutomaticForward:
		return target.alone(me).Quote()
	}
	return nil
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
