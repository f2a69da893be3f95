package fakediscord

import "strings"

// A Reaction is an emoji that the bot asked to put on a message.
type Reaction struct {
	Channel, Message, Emoji string
}

// Reactions lists the bot's reactions so far.
func (s *Server) Reactions() (reactions []Reaction) {
	for _, c := range s.Calls("PUT", "/reactions/") {
		part := strings.Split(c.Path, "/") // /channels/{c}/messages/{m}/reactions/{emoji}/@me
		reactions = append(reactions, Reaction{part[2], part[4], part[6]})
	}
	return reactions
}

// WaitReactions waits until the bot has reacted n times, and lists its reactions.
func (s *Server) WaitReactions(n int) []Reaction {
	s.t.Helper()
	s.WaitCalls("PUT", "/reactions/", n)
	return s.Reactions()
}
