package discord

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"gatebot/channels"
	"gatebot/internal/platform/discordapi"
	"gatebot/internal/proxy"
)

// pump moves the feed into a session until ctx ends with its socket. Without one,
// events stay in the feed, where a deletion or "forget" still reaches them.
func (p *Proxy) pump(ctx context.Context, s *session) {
	s.pumping.Lock()
	defer s.pumping.Unlock()
	for ctx.Err() == nil {
		pr := presenter{Proxy: p, to: s, members: map[[2]string]json.RawMessage{}}
		for _, item := range p.Feed.Next(ctx, s.pumped, window) {
			if ctx.Err() != nil {
				return
			}
			if kind, data := pr.present(item); data != nil {
				s.push(frame{kind: kind, data: p.localLinks(data, s.base), item: item.Seq})
			} else {
				s.skip(item.Seq)
			}
			s.pumped = item.Seq
		}
		s.await(ctx, math.MaxInt64, window)
	}
}

// A form is how a message was given to the assistant.
type form int

const (
	unchanged form = iota
	unpinged       // chatter, with the mentions taken out that could wake it
	marked         // with a mention of the bot
	noted          // a guess, with the note and under "mark" a mention
)

// A presenter prepares one batch of the feed for a session.
type presenter struct {
	*Proxy
	to      *session
	members map[[2]string]json.RawMessage // by server and user
}

// present returns an item as the assistant is to get it, or no data if it is not to.
func (p presenter) present(item proxy.Item) (kind string, data []byte) {
	e, wake := item.Event, item.Wake
	if item.Resend != nil {
		e, wake = *item.Resend, true
	}
	if !covers(p.to.intents, e.Kind, e.Chat.Private) {
		return "", nil
	}
	if e.Kind != discordapi.MessageCreate && e.Kind != discordapi.MessageUpdate {
		return e.Kind, e.Raw
	}
	message, own := parseObject(e.Raw), e.UserID == p.Me.ID
	id, marking := message.text("id"), p.Mark != proxy.MarkNone && !own && !e.Chat.Private
	if e.Kind == discordapi.MessageUpdate && !wake && !own && p.withholdsUpdate(id, e) {
		return "", nil
	}
	as := unchanged
	switch {
	case item.Guess:
		as = noted
	case marking && wake:
		as = marked
	case marking:
		as = unpinged
	}
	p.shown.Put(id, as)
	p.guesses.Served(item)

	if kind = e.Kind; wake && (item.Resend != nil || kind == discordapi.MessageUpdate) {
		kind, message["edited_timestamp"] = discordapi.MessageCreate, marshal(nil)
		if p.Mark != proxy.MarkNone {
			message["id"] = marshal(p.aliases.add(message.text("channel_id"), id))
		}
	}
	if !e.Chat.Private && !message.has("guild_id") {
		p.locate(message, e)
	}
	if !e.Chat.Private && !wake && p.to.intents&discordgo.IntentMessageContent == 0 {
		p.blank(message)
	}
	switch {
	case marking && wake:
		p.addMark(message, e.Message)
	case marking:
		unping(message)
	}
	if item.Guess {
		addNote(message, e.Message)
	}
	return kind, marshal(message)
}

// withholdsUpdate reports whether the assistant must not get e, an edit or a
// link preview of the message with this id.
func (p presenter) withholdsUpdate(id string, e channels.Event) bool {
	as, shown := p.shown.Get(id)
	if !shown {
		// A link preview has no verdict, and repeats the whole of a message that may
		// have been withheld.
		return e.Message == nil
	}
	// Client libraries apply an update to their copy of the message. That would take
	// the mark or the note off, in discord.py even before the assistant's handler has run.
	return as == marked || as == noted
}

// unping keeps chatter from waking assistants that take "@everyone", or a role
// that they hold, for a mention.
func unping(message object) object {
	message["mention_everyone"], message["mention_roles"] = marshal(false), emptyList
	return message
}

// locate adds what a message fetched from the history lacks. Assistants check
// the roles in member against their allow-lists.
func (p presenter) locate(message object, e channels.Event) {
	message["guild_id"] = marshal(e.Chat.Guild)
	if e.Message == nil || message.has("webhook_id") {
		return
	}
	key := [2]string{e.Chat.Guild, e.UserID}
	member, asked := p.members[key]
	if !asked {
		var err error
		if member, err = p.Client.Member(p.to.alive, e.Chat.Guild, e.UserID); err != nil {
			p.Log.Debug("could not look up the roles of a missed message's author", "error", err)
		}
		p.members[key] = member
	}
	if member != nil {
		message["member"] = member
	}
}

// blank hides what Discord hides from a session without the content intent.
func (p presenter) blank(message object) {
	if message.text("author", "id") == p.Me.ID || p.mentioned(message) {
		return
	}
	message["content"] = marshal("")
	message["embeds"], message["attachments"], message["components"] = emptyList, emptyList, emptyList
	delete(message, "poll")
	delete(message, "message_snapshots")
	if message.has("referenced_message") {
		parent := parseObject(message["referenced_message"])
		p.blank(parent)
		message["referenced_message"] = marshal(parent)
	}
}

func (p presenter) mentioned(message object) bool {
	return slices.ContainsFunc(message.list("mentions"), func(user json.RawMessage) bool {
		return parseObject(user).text("id") == p.Me.ID
	})
}

// addNote lets the assistant decline message. m, which may be nil, is what the gate read in it.
func addNote(message object, m *channels.Message) object {
	text := message.text("content")
	if text == "" && m != nil {
		text = m.Words() // assistants look elsewhere for the words only if there is no content
	}
	message["content"] = marshal(proxy.WithNote(text))
	return message
}

// addMark makes message mention the bot. m is what the gate read in it.
func (p presenter) addMark(message object, m *channels.Message) {
	if !p.mentioned(message) {
		message["mentions"] = marshal(append(message.list("mentions"), p.to.self))
	}
	text, tag := message.text("content"), "<@"+p.Me.ID+">"
	if m != nil && m.Transcript != "" {
		text = strings.TrimSpace(text + "\n" + m.Transcript)
	}
	typed := strings.Contains(text, tag) || strings.Contains(text, "<@!"+p.Me.ID+">")
	command := m != nil && m.Command != nil // which must stay at the start
	// OpenClaw fetches a message with no text again, and would lose a hidden mark.
	if text == "" || p.Mark == proxy.MarkTyped && !typed && !command {
		text = strings.TrimSuffix(tag+" "+text, " ")
	}
	message["content"] = marshal(text)
}
