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

const (
	messageDelete     = "MESSAGE_DELETE"
	messageDeleteBulk = "MESSAGE_DELETE_BULK"
	reactionAdd       = "MESSAGE_REACTION_ADD"
)

// errMalformed says no more, as a decoder's own error may quote the text.
var errMalformed = errors.New("a field is missing or has the wrong type")

// A message is the JSON of a stored event. Deletes, reactions and votes fill
// only a few fields.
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
	Reference   origin                `json:"message_reference"`
	Parent      *message              `json:"referenced_message"`
	Forwards    []struct {
		Message body `json:"message"`
	} `json:"message_snapshots"`
	body

	Deleted []string                  `json:"ids"`        // in bulk
	About   string                    `json:"message_id"` // of a reaction or a vote
	Emoji   struct{ ID, Name string } `json:"emoji"`
}

// An origin is the message that another replies to or forwards.
type origin struct {
	ID      string `json:"message_id"`
	Channel string `json:"channel_id"`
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

// crosspost reports whether m is a copy from a channel that this one follows.
func (m *message) crosspost() bool { return m.Flags&discordgo.MessageFlagsIsCrossPosted != 0 }

// event describes a stored event. dispatch names its delivery within a
// session, which is all that tells a second reaction from the first.
func (d *directory) event(kind string, m *message, raw []byte, dispatch string) (channels.Event, error) {
	e := channels.Event{
		Key:    kind + ":" + dispatch,
		Kind:   kind,
		Raw:    raw,
		Chat:   d.chat(m.Channel, m.Guild),
		UserID: cmp.Or(m.Author.ID, m.UserID),
		About:  m.About,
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
	case kind == MessageUpdate && m.spoken() && d.sender(m).Role != channels.Assistant:
		e.Updated = d.message(m)
		return e, nil
	case kind == messageDelete && m.ID != "":
		e.Deleted = []string{m.ID}
		return e, nil
	case kind == messageDeleteBulk:
		e.Deleted = m.Deleted
		return e, nil
	case kind == reactionAdd:
		e.Reaction = d.reaction(m)
		return e, nil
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
		Chat:      d.chat(m.Channel, m.Guild),
		ID:        m.ID,
		Time:      cmp.Or(m.Time.UTC(), parseSnowflake(m.ID).time()),
		Sender:    d.sender(m),
		Text:      w.text,
		Media:     w.media,
		Tagged:    w.tagged,
		Mentions:  w.mentions,
		Links:     w.links,
		Embeds:    w.embeds,
		Ephemeral: m.Flags&discordgo.MessageFlagsEphemeral != 0,
	}
	if m.Content != "" {
		out.Command = d.command(w.text)
	}
	// The tags and commands in a forward were meant for another chat.
	for _, forward := range m.Forwards {
		w := d.read(forward.Message)
		out.Text, out.Media = joinLines(out.Text, w.text), append(out.Media, w.media...)
		out.Links, out.Embeds = append(out.Links, w.links...), append(out.Embeds, w.embeds...)
		out.Forwarded, out.ForwardedFrom = true, d.source(m.Reference)
	}
	if m.crosspost() {
		// Its author has the name of the server and the channel that it is from.
		out.Forwarded, out.ForwardedFrom = true, out.Sender.Name
	}
	// Forwards and crossposts have a reference too.
	if m.Type == discordgo.MessageTypeReply && m.Reference.ID != "" {
		out.ReplyTo = &channels.Quote{Sender: d.pinged(m)}
		if m.Parent != nil {
			m.Parent.Parent = nil
			out.ReplyTo = d.message(m.Parent).Quote()
		}
		out.ReplyTo.ID = m.Reference.ID
	}
	return out
}

// source names where a forward is from. Discord does not say who wrote it.
func (d *directory) source(from origin) string {
	if p, _ := d.place(from.Channel); p.Name != "" {
		return "#" + p.Name
	}
	return ""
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
