package faketelegram

import (
	"encoding/json"
	"time"
)

// DirectMessages returns a person's topic in the chat that holds a channel's
// direct messages. Its id should be negative.
func DirectMessages(id int64, u User) Chat {
	return Chat{ID: id, Type: "supergroup", Title: "Daily News", IsDirectMessages: true, Topic: int(u.ID)}
}

// ChannelPost has a channel publish a post, which Telegram copies to the
// channel's discussion group. A reply to the copy is a comment on the post.
func (s *Server) ChannelPost(group Chat, text string, options ...Option) Message {
	channel := Chat{ID: -1009, Type: "channel", Title: "Daily News"}
	return s.Say(group, User{ID: 777000, FirstName: "Telegram"}, text, append(options,
		Field("sender_chat", channel), Field("is_automatic_forward", true),
		Field("forward_origin", object{"type": "channel", "chat": channel, "message_id": 1, "date": time.Now().Unix()}),
	)...)
}

// ForwardedFrom makes the message a forward of what a user wrote.
func ForwardedFrom(u User) Option {
	return Field("forward_origin", object{"type": "user", "sender_user": u, "date": time.Now().Unix()})
}

// Ephemeral makes the message one that only its sender and the bot see.
func Ephemeral() Option {
	return func(m *Message) { m.OnlyFor = Bot }
}

// Thread returns the id of the message that m's chain of replies began with,
// or zero. Only a message in a channel post's thread shows among its comments.
func (m Message) Thread() int {
	if m.reply == nil {
		return 0
	}
	if root := m.reply.Thread(); root != 0 {
		return root
	}
	return m.reply.ID
}

// address takes from a call where in its chat the bot's message goes and who
// sees it, and checks that as Telegram does.
func (s *Server) address(m *Message, c Call) *Fault {
	if m.Chat.IsDirectMessages {
		if m.Chat.Topic = int(c.number("direct_messages_topic_id")); m.Chat.Topic == 0 {
			return badRequest("channel direct messages topic must be specified")
		}
	}
	raw := c.Params["ephemeral_message_parameters"]
	if raw == "" {
		return nil
	}
	var to struct {
		ID int64 `json:"receiver_user_id"`
	}
	if json.Unmarshal([]byte(raw), &to) != nil || to.ID == 0 || s.chats[m.Chat.ID].Type == "private" {
		return badRequest("invalid receiver of an ephemeral message")
	}
	m.OnlyFor = User{ID: to.ID}
	return nil
}
