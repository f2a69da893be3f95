package faketelegram

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// reactionEmoji is every emoji that a bot may react with.
var reactionEmoji = strings.Fields("👍 👎 ❤ 🔥 🥰 👏 😁 🤔 🤯 😱 🤬 😢 🎉 🤩 🤮 💩 🙏 👌 🕊 🤡 🥱 🥴 😍 🐳 ❤\u200d🔥 🌚 🌭 💯 🤣 ⚡ 🍌 🏆 💔 🤨 😐 🍓 🍾 " +
	"💋 🖕 😈 😴 😭 🤓 👻 👨\u200d💻 👀 🎃 🙈 😇 😨 🤝 ✍ 🤗 🫡 🎅 🎄 ☃ 💅 🤪 🗿 🆒 💘 🙉 🦄 😘 💊 🙊 😎 👾 🤷\u200d♂ 🤷 🤷\u200d♀ 😡")

// A Reaction is an emoji that the bot put on a message.
type Reaction struct {
	Chat    int64
	Message int
	Emoji   string
}

// React has a user react to a message.
func (s *Server) React(m Message, by User, emoji string) int64 {
	return s.Push("message_reaction", object{
		"chat": m.Chat, "message_id": m.ID, "user": by, "date": time.Now().Unix(),
		"old_reaction": []object{}, "new_reaction": []object{{"type": "emoji", "emoji": emoji}},
	})
}

// Reactions lists the bot's reactions so far.
func (s *Server) Reactions() []Reaction {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.reactions)
}

// WaitReactions waits until the bot has reacted n times, and lists its reactions.
func (s *Server) WaitReactions(n int) []Reaction {
	s.t.Helper()
	if !s.await(nil, patience, func() bool { return len(s.reactions) >= n }) {
		s.t.Fatalf("the bot's reactions are %v, want %d", s.Reactions(), n)
	}
	return s.Reactions()
}

func (s *Server) setReaction(c Call) (any, *Fault) {
	key := messageKey{c.number("chat_id"), int(c.number("message_id"))}
	if _, found := s.messages[key]; !found && s.stream == nil {
		return nil, badRequest("message to react not found")
	}
	var list []struct{ Type, Emoji string }
	if raw := c.Params["reaction"]; raw != "" && json.Unmarshal([]byte(raw), &list) != nil {
		return nil, badRequest("can't parse reaction types JSON object")
	}
	for _, r := range list {
		if r.Type != "emoji" || !slices.Contains(reactionEmoji, r.Emoji) {
			return nil, badRequest("REACTION_INVALID")
		}
		s.reactions = append(s.reactions, Reaction{key.chat, key.id, r.Emoji})
	}
	return true, nil
}
