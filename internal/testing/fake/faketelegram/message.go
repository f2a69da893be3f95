package faketelegram

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode/utf16"
)

type object = map[string]any

// A User is a person or a bot.
type User struct {
	ID        int64  `json:"id"`
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	Username  string `json:"username,omitempty"`
}

// Person returns a user who is no bot.
func Person(id int64, name string) User {
	return User{ID: id, FirstName: name}
}

// A Chat is a chat, or a topic in one.
type Chat struct {
	ID      int64  `json:"id"`
	Type    string `json:"type"`
	Title   string `json:"title,omitempty"`
	IsForum bool   `json:"is_forum,omitempty"`
	Topic   int    `json:"-"`

	IsDirectMessages bool `json:"is_direct_messages,omitempty"`
}

// Group returns a supergroup. Its id should be negative.
func Group(id int64) Chat {
	return Chat{ID: id, Type: "supergroup", Title: "Family"}
}

// Private returns a user's chat with the bot.
func Private(u User) Chat {
	return Chat{ID: u.ID, Type: "private"}
}

// An Entity is a marked span of a text, in UTF-16 units.
type Entity struct {
	Type     string `json:"type"`
	Offset   int    `json:"offset"`
	Length   int    `json:"length"`
	URL      string `json:"url,omitempty"`
	Language string `json:"language,omitempty"`
	User     *User  `json:"user,omitempty"`
}

// A Message is something in a chat, from a person or from the bot.
type Message struct {
	ID   int
	Chat Chat
	From User
	Date int64
	// Text and Entities are sent as a caption if the message has media.
	Text     string
	Entities []Entity
	// UpdateID names the update that brought it. It is zero for the bot's own.
	UpdateID int64
	// OnlyFor is the receiver of an ephemeral message.
	OnlyFor User

	reply  *Message
	media  bool
	fields object
	files  map[string][]byte
}

// MarshalJSON gives the message as the Bot API does.
func (m Message) MarshalJSON() ([]byte, error) {
	type wire struct {
		ID              int      `json:"message_id"`
		From            User     `json:"from"`
		Chat            Chat     `json:"chat"`
		Date            int64    `json:"date"`
		Thread          int      `json:"message_thread_id,omitempty"`
		InTopic         bool     `json:"is_topic_message,omitempty"`
		Reply           *Message `json:"reply_to_message,omitempty"`
		Text            string   `json:"text,omitempty"`
		Entities        []Entity `json:"entities,omitempty"`
		Caption         string   `json:"caption,omitempty"`
		CaptionEntities []Entity `json:"caption_entities,omitempty"`
		DirectTopic     object   `json:"direct_messages_topic,omitempty"`
		EphemeralID     int      `json:"ephemeral_message_id,omitempty"`
		Receiver        User     `json:"receiver_user,omitzero"`
	}
	w := wire{ID: m.ID, From: m.From, Chat: m.Chat, Date: m.Date, Thread: m.Chat.Topic, InTopic: m.Chat.Topic != 0}
	if m.Chat.IsDirectMessages {
		w.Thread, w.InTopic, w.DirectTopic = 0, false, object{"topic_id": m.Chat.Topic}
	}
	if m.OnlyFor.ID != 0 {
		w.ID, w.EphemeralID, w.Receiver = 0, m.ID, m.OnlyFor
	}
	if m.media {
		w.Caption, w.CaptionEntities = m.Text, m.Entities
	} else {
		w.Text, w.Entities = m.Text, m.Entities
	}
	if m.reply != nil {
		target := *m.reply
		target.reply = nil // replies nest one level
		w.Reply = &target
		if !w.InTopic && m.Chat.Type == "supergroup" && !m.Chat.IsDirectMessages {
			w.Thread = m.Thread() // a reply thread, which is no topic
		}
	}
	data, err := json.Marshal(w)
	if err != nil || len(m.fields) == 0 {
		return data, err
	}
	extra, err := json.Marshal(m.fields)
	if err != nil {
		return nil, err
	}
	data[len(data)-1] = ','
	return append(data, extra[1:]...), nil
}

var tagOrCommand = regexp.MustCompile(`(?:^|[^\pL\pN_/])(@\w{3,32}|/\w{1,64}(?:@\w{3,32})?)`)

// detect finds the entities that Telegram adds to a text by itself.
func detect(text string) []Entity {
	if !strings.ContainsAny(text, "@/") {
		return nil
	}
	var entities []Entity
	for _, at := range tagOrCommand.FindAllStringSubmatchIndex(text, -1) {
		e := Entity{Type: "mention", Offset: units(text[:at[2]]), Length: at[3] - at[2]}
		if text[at[2]] == '/' {
			e.Type = "bot_command"
		}
		entities = append(entities, e)
	}
	return entities
}

func units(s string) int {
	n := 0
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// In returns the part of text that the entity covers.
func (e Entity) In(text string) string {
	return string(utf16.Decode(utf16.Encode([]rune(text))[e.Offset : e.Offset+e.Length]))
}
