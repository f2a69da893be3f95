package transcript

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"gatebot/channels"
)

type telegramChat struct{ id, name, kind scalar }

func (c telegramChat) chat() channels.Chat {
	chat := channels.Chat{Platform: "telegram", ID: string(c.id), Title: string(c.name)}
	switch c.kind {
	case "private_group":
		chat.ID = botAPIID("chat" + chat.ID)
	case "private_supergroup", "public_supergroup", "private_channel", "public_channel":
		chat.ID = botAPIID("channel" + chat.ID)
	case "personal_chat", "bot_chat", "saved_messages":
		chat.Private = true
	}
	return chat
}

// botAPIID turns "user1", "chat2" or "channel3" into the id that a bot sees,
// which is the one in the config.
func botAPIID(peer string) string {
	digits := strings.TrimLeft(peer, "abcdefghijklmnopqrstuvwxyz")
	n, err := strconv.ParseInt(digits, 10, 64)
	switch {
	case err != nil || n < 0:
	case strings.HasPrefix(peer, "channel"):
		return strconv.FormatInt(-1_000_000_000_000-n, 10)
	case strings.HasPrefix(peer, "chat"):
		return "-" + digits
	}
	return digits
}

type telegramMessage struct {
	ID        scalar          `json:"id"`
	Type      string          `json:"type"`
	Action    string          `json:"action"`
	Date      string          `json:"date"`
	UnixTime  scalar          `json:"date_unixtime"`
	From      string          `json:"from"`
	FromID    scalar          `json:"from_id"`
	Text      telegramText    `json:"text"`
	Rich      richMessage     `json:"rich_message"`
	ReplyTo   scalar          `json:"reply_to_message_id"`
	ReplyPeer scalar          `json:"reply_to_peer_id"`
	Forwarded json.RawMessage `json:"forwarded_from"` // null when the author is hidden
	Photo     scalar          `json:"photo"`
	File      scalar          `json:"file"`
	MediaType string          `json:"media_type"`
	telegramExtras
}

var telegramMedia = map[string]channels.MediaKind{
	"sticker":       channels.Sticker,
	"voice_message": channels.Voice,
	"video_message": channels.Video,
	"video_file":    channels.Video,
	"animation":     channels.GIF,
}

func (t *telegramMessage) media() []channels.Media {
	switch {
	case t.Photo != "":
		return []channels.Media{{Kind: channels.Photo}}
	case t.File != "" || t.MediaType != "":
		return []channels.Media{{Kind: cmp.Or(telegramMedia[t.MediaType], channels.File)}}
	}
	return nil
}

// A telegramReader holds what one chat's messages tell of the next.
type telegramReader struct {
	*export
	where  channels.Chat
	topics map[string]bool
	last   channels.Message
}

func (e *export) telegramMessages(chat channels.Chat) error {
	r := telegramReader{export: e, where: chat, topics: map[string]bool{}}
	return e.list(func() error {
		var t telegramMessage
		if err := e.decode(&t); err != nil {
			return err
		}
		if t.Type != "message" && t.Type != "service" && t.Type != "unsupported" {
			return atLine(e.line(), badValue(`the message's "type"`, t.Type, "give an export as Telegram or DiscordChatExporter saved it, or a transcript with one message a line"))
		}
		if t.Action == "topic_created" {
			r.topics[string(t.ID)] = true
		}
		if t.Type != "message" {
			return nil
		}
		m, err := r.message(&t)
		if err != nil {
			return atLine(e.line(), err)
		}
		r.last = m
		e.quotes.add(m)
		return e.out(Record{Message: m})
	})
}

func (r *telegramReader) message(t *telegramMessage) (m channels.Message, err error) {
	if t.Rich != "" {
		t.Text = telegramText{{Text: string(t.Rich)}}
	}
	m = t.Text.message(r.who)
	m.Text = cmp.Or(m.Text, unixLines(t.describe()))
	m.Chat, m.ID, m.Media, m.Forwarded = r.where, string(t.ID), t.media(), t.Forwarded != nil
	m.Sender = channels.Sender{ID: cmp.Or(botAPIID(string(t.FromID)), t.From), Name: t.From}
	if r.who.is(m.Sender) {
		m.Sender.Role = channels.Assistant
	}
	if m.Time, err = r.time(t); err != nil {
		return m, err
	}
	r.placeReply(&m, t)
	m.Album = r.album(m)
	return m, nil
}

func (r *telegramReader) time(t *telegramMessage) (time.Time, error) {
	if seconds, err := strconv.ParseInt(string(t.UnixTime), 10, 64); err == nil {
		return time.Unix(seconds, 0).UTC(), nil
	}
	// Old exports have only the local clock, which goes back an hour in autumn.
	local, err := parseTime("date", t.Date)
	if back := r.last.Time.Sub(local); back > time.Minute && back <= time.Hour {
		local = local.Add(time.Hour)
	}
	return local, err
}

// placeReply sets what m replies to, and its forum topic. A post in a topic is
// exported as a reply to the notice that opened the topic.
func (r *telegramReader) placeReply(m *channels.Message, t *telegramMessage) {
	switch id := string(t.ReplyTo); {
	case id == "":
	case t.ReplyPeer != "" && botAPIID(string(t.ReplyPeer)) != m.Chat.ID:
		// Another chat's id must not be taken for one of this chat's.
		m.ReplyTo = &channels.Quote{ID: string(t.ReplyPeer) + "/" + id}
	case r.topics[id]:
		m.Chat.Topic = id
	default:
		found := r.quotes.find(m.Chat, id)
		m.ReplyTo, m.Chat.Topic = found.quote, found.topic
	}
}

// album stands in for the album id, which is not exported: one sender's photos,
// videos or files within a second of each other were sent as one.
func (r *telegramReader) album(m channels.Message) string {
	if len(m.Media) == 0 {
		return ""
	}
	if kind := m.Media[0].Kind; kind != channels.Photo && kind != channels.Video && kind != channels.File {
		return ""
	}
	if last := r.last; last.Album != "" && last.Sender == m.Sender && !m.Time.IsZero() && m.Time.Sub(last.Time).Abs() <= time.Second {
		return last.Album
	}
	return m.ID
}
