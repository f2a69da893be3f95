package discordapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"gatebot/channels"
)

// The events that carry a message.
const (
	MessageCreate = "MESSAGE_CREATE"
	MessageUpdate = "MESSAGE_UPDATE"
)

// errMalformed says no more, as a decoder's own error may quote the text.
var errMalformed = errors.New("a field is missing or has the wrong type")

// A message is the JSON of a stored event. Deletes and reactions fill only the ids.
type message struct {
	ID          string                `json:"id"`
	Channel     string                `json:"channel_id"`
	Guild       string                `json:"guild_id"`
	UserID      string                `json:"user_id"`
	Type        discordgo.MessageType `json:"type"`
	Author      user                  `json:"author"`
	Member      member                `json:"member"`
	Webhook     string                `json:"webhook_id"`
	Application string                `json:"application_id"`
	Time        time.Time             `json:"timestamp"`
	Edited      time.Time             `json:"edited_timestamp"`
	Reference   reference             `json:"message_reference"`
	Parent      *message              `json:"referenced_message"`
	Forwards    []struct {
		Message body `json:"message"`
	} `json:"message_snapshots"`
	body
}

func decodeMessage(data []byte) (*message, error) {
	var m message
	if json.Unmarshal(data, &m) != nil || m.Channel == "" {
		return nil, errMalformed
	}
	return &m, nil
}

// spoken tells what someone wrote from Discord's notices of pins, joins and the like.
func (m *message) spoken() bool {
	switch m.Type {
	case discordgo.MessageTypeDefault, discordgo.MessageTypeReply,
		discordgo.MessageTypeChatInputCommand, discordgo.MessageTypeContextMenuCommand:
		return m.ID != "" && m.Author.ID != ""
	}
	return false
}

// event describes a stored event. dispatch names its delivery within a
// session, which is all that tells a second reaction from the first.
func (d *directory) event(kind string, m *message, raw []byte, dispatch string) (channels.Event, error) {
	e := channels.Event{
		Key:    kind + ":" + dispatch,
		Kind:   kind,
		Raw:    raw,
		Chat:   d.chat(m.Channel, m.Guild),
		UserID: cmp.Or(m.Author.ID, m.UserID),
	}
	var edited time.Time
	switch {
	case kind == MessageCreate && (m.ID == "" || m.Author.ID == ""):
		return channels.Event{}, errMalformed
	case kind == MessageCreate:
		e.Key = kind + ":" + m.ID
	case kind == MessageUpdate && !m.Edited.IsZero():
		// A link preview or a pin leaves the time of the last edit as it was, so
		// it counts as that edit again.
		edited = m.Edited.UTC()
		e.Key = kind + ":" + m.ID + ":" + edited.Format(time.RFC3339Nano)
	default:
		return e, nil
	}
	if m.spoken() && d.sender(m).Role != channels.Assistant {
		e.Message = d.message(m)
		e.Message.Edited = edited
	}
	return e, nil
}

// Own reads a message object as something that the assistant said. It reports
// false for anyone else's, and for one that the chat does not see.
func (c *Client) Own(ctx context.Context, data []byte) (channels.Message, bool) {
	m, err := decodeMessage(data)
	if err != nil || !m.spoken() || m.Flags&discordgo.MessageFlagsEphemeral != 0 || c.directory.sender(m).Role != channels.Assistant {
		return channels.Message{}, false
	}
	c.lookUp(ctx, m.Channel)
	said := c.directory.message(m)
	said.Edited = m.Edited.UTC()
	return *said, said.Text != "" || len(said.Media) > 0
}

func (d *directory) message(m *message) *channels.Message {
	w := d.read(m.body)
	out := &channels.Message{
		Chat:     d.chat(m.Channel, m.Guild),
		ID:       m.ID,
		Time:     cmp.Or(m.Time.UTC(), parseSnowflake(m.ID).time()),
		Sender:   d.sender(m),
		Text:     w.text,
		Media:    w.media,
		Tagged:   w.tagged,
		Mentions: w.mentions,
	}
	if m.Content != "" {
		out.Command = d.command(w.text)
	}
	// The tags and commands in a forward were meant for another chat.
	for _, forward := range m.Forwards {
		w := d.read(forward.Message)
		out.Forwarded, out.Text, out.Media = true, joinLines(out.Text, w.text), append(out.Media, w.media...)
	}
	// Forwards and crossposts have a reference too.
	if m.Type == discordgo.MessageTypeReply && m.Reference.ID != "" {
		out.ReplyTo = &channels.Quote{ID: m.Reference.ID}
		if m.Parent != nil {
			m.Parent.Parent = nil
			parent := d.message(m.Parent)
			out.ReplyTo.Sender, out.ReplyTo.Text, out.ReplyTo.Media = parent.Sender, parent.Text, parent.Media
		} else {
			out.ReplyTo.Sender = d.pinged(m)
		}
	}
	return out
}

// pinged returns whom a reply mentions without a tag. That is its parent's
// author, and all that is known of a parent that was deleted or not fetched.
func (d *directory) pinged(m *message) channels.Sender {
	for _, u := range m.Mentions {
		if !strings.Contains(m.Content, u.ID+">") {
			return d.sender(&message{Author: u, Member: u.Member})
		}
	}
	return channels.Sender{}
}

func (d *directory) sender(m *message) channels.Sender {
	self, application := d.identity()
	author := m.Author
	author.Member = m.Member
	s := channels.Sender{ID: author.ID, Name: author.name(), Handle: author.Username}
	switch {
	case author.ID == "":
	case author.ID == self.ID, m.Webhook != "" && m.Application == application:
		// An assistant may speak through a webhook of its own, under any name.
		s.ID, s.Role = self.ID, channels.Assistant
	case m.Webhook != "" && m.Webhook != m.Application:
		// Bridges relay many people through one webhook. The webhook that has an
		// application's id is instead that bot, answering a slash command.
		s.ID, s.Handle = m.Webhook+":"+author.Username, ""
	case author.Bot:
		s.Role = channels.Bot
	}
	return s
}
