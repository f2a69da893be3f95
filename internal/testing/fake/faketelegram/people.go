package faketelegram

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"
	"time"
)

// An Option changes a message before it is sent.
type Option func(*Message)

// Say has a user write in a chat. Tags and commands in the text get their
// entities. With media, the text is the caption.
func (s *Server) Say(chat Chat, from User, text string, options ...Option) Message {
	m := Message{Chat: chat, From: from, Date: time.Now().Unix(), Text: text, Entities: detect(text)}
	for _, option := range options {
		option(&m)
	}
	defer s.change()()
	s.post(&m)
	m.UpdateID = s.push("message", m)
	return m
}

// Edit has a message's author change its text.
func (s *Server) Edit(m Message, text string) Message {
	m.Text, m.Entities = text, detect(text)
	Field("edit_date", time.Now().Unix())(&m)
	defer s.change()()
	s.keep(m)
	m.UpdateID = s.push("edited_message", m)
	return m
}

// Topic has a user, who may be Bot, create a forum topic. As on Telegram, a
// message there that is no reply points at the notice of its creation.
func (s *Server) Topic(chat Chat, creator User, name string) Chat {
	defer s.change()()
	chat.IsForum, chat.Topic = true, s.lastID[chat.ID]+1
	m := Message{Chat: chat, From: creator, Date: time.Now().Unix()}
	Field("forum_topic_created", object{"name": name, "icon_color": 7322096})(&m)
	s.post(&m)
	if creator != Bot {
		s.push("message", m)
	}
	return chat
}

// Migrate has a user turn a group into the supergroup with the given id. Both
// chats get a notice, and posts to the old one are refused.
func (s *Server) Migrate(chat Chat, by User, id int64) Chat {
	chat.Type = "group"
	s.Say(chat, by, "", Field("migrate_to_chat_id", id))
	s.Say(Group(id), by, "", Field("migrate_from_chat_id", chat.ID))
	defer s.change()()
	s.moved[chat.ID] = id
	return Group(id)
}

// Press has a user press a button under one of the bot's messages.
func (s *Server) Press(m Message, by User, data string) int64 {
	id := fmt.Sprint(time.Now().UnixNano())
	return s.Push("callback_query", object{"id": id, "from": by, "message": m, "chat_instance": "1", "data": data})
}

// post gives a message its place in its chat.
func (s *Server) post(m *Message) {
	s.lastID[m.Chat.ID]++
	m.ID = s.lastID[m.Chat.ID]
	if m.reply == nil && m.Chat.Topic != 0 && !m.Chat.IsDirectMessages {
		if root, ok := s.messages[messageKey{m.Chat.ID, m.Chat.Topic}]; ok {
			m.reply = &root
		}
	}
	s.chats[m.Chat.ID] = m.Chat
	maps.Copy(s.files, m.files)
	s.keep(*m)
}

func (s *Server) keep(m Message) {
	if s.stream == nil {
		s.messages[messageKey{m.Chat.ID, m.ID}] = m
	}
}

// ReplyTo makes the message a reply.
func ReplyTo(target Message) Option {
	return func(m *Message) { m.reply = &target }
}

// At dates the message.
func At(t time.Time) Option {
	return func(m *Message) { m.Date = t.Unix() }
}

// Mention turns words of the text into a tag of a user, with no @name.
func Mention(words string, u User) Option {
	return func(m *Message) {
		before, _, _ := strings.Cut(m.Text, words)
		m.Entities = append(m.Entities, Entity{Type: "text_mention", Offset: units(before), Length: units(words), User: &u})
	}
}

// Link puts an address behind words of the text.
func Link(words, url string) Option {
	return func(m *Message) {
		before, _, _ := strings.Cut(m.Text, words)
		m.Entities = append(m.Entities, Entity{Type: "text_link", Offset: units(before), Length: units(words), URL: url})
	}
}

// Sticker attaches a sticker that stands for an emoji.
func Sticker(emoji string) Option {
	return func(m *Message) {
		Field("sticker", m.attach([]byte(emoji), object{"type": "regular", "emoji": emoji}))(m)
	}
}

// Album makes the message part of the album with this id.
func Album(id string) Option {
	return Field("media_group_id", id)
}

// Field adds any other field to the message's JSON.
func Field(name string, value any) Option {
	return func(m *Message) {
		fields := object{}
		maps.Copy(fields, m.fields) // copies of the message share the old map
		fields[name] = value
		m.fields = fields
	}
}

// Photo attaches a photo, of which data is the largest size.
func Photo(data []byte) Option {
	return func(m *Message) {
		Field("photo", []object{
			m.attach([]byte("thumbnail"), object{"width": 90, "height": 60}),
			m.attach(data, object{"width": 1280, "height": 853}),
		})(m)
	}
}

// Voice attaches a voice note.
func Voice(data []byte) Option {
	return func(m *Message) {
		Field("voice", m.attach(data, object{"duration": 3, "mime_type": "audio/ogg"}))(m)
	}
}

// Document attaches a file.
func Document(name, mime string, data []byte) Option {
	return func(m *Message) {
		Field("document", m.attach(data, object{"file_name": name, "mime_type": mime}))(m)
	}
}

// attach makes data downloadable, and adds its id and size to file.
func (m *Message) attach(data []byte, file object) object {
	id := fmt.Sprintf("%.8x", sha256.Sum256(data))
	if m.files == nil {
		m.files = map[string][]byte{}
	}
	m.media, m.files[id] = true, data
	file["file_id"], file["file_unique_id"], file["file_size"] = id, "u"+id, len(data)
	return file
}
