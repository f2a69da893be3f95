// Package scene builds the state that a decision model judges, and draws
// features from it.
package scene

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"gatebot/channels"
)

// A Scene is a message in its setting. Its JSON is what remote and zero-shot
// models read, and what trained models take from `gatebot decide`.
type Scene struct {
	Message Turn `json:"message"`
	// ReplyTo is the message that Message quotes.
	ReplyTo *Turn `json:"reply_to,omitempty"`
	// Recent is what came before, oldest first: the last few turns, and any
	// older ones that show who the sender and the assistant were talking with.
	Recent []Turn `json:"recent,omitempty"`
	// Assistant is what people call the assistant.
	Assistant []string `json:"assistant_names,omitempty"`
	// Members names the people seen lately, the sender aside, latest first.
	Members []string `json:"members,omitempty"`
}

// A Turn is one message.
type Turn struct {
	Sender string        `json:"sender,omitempty"`
	Role   channels.Role `json:"role,omitempty"`
	Text   string        `json:"text"`
	// To names the sender of the message that it replies to, or else whom it tags.
	To        string             `json:"to,omitempty"`
	Media     channels.MediaKind `json:"media,omitempty"`
	Forwarded bool               `json:"forwarded,omitempty"`
	// SecondsAgo is how long before Message it was sent. Zero is unknown.
	SecondsAgo int `json:"seconds_ago,omitempty"`
	// Skipped counts the messages left out between this turn and the next.
	Skipped int `json:"skipped_after,omitempty"`
}

// How much a scene holds. Lengths are in characters.
const (
	recentTurns = 8
	maxMembers  = 32
	messageLen  = 1000
	turnLen     = 200
	nameLen     = 40
	// shortestMessage is as far as Shorter cuts.
	shortestMessage = 16
)

// New returns the scene of m. earlier is the conversation so far, oldest
// first, and names are what people call the assistant.
func New(m channels.Message, earlier []*channels.Message, names []string) *Scene {
	s := &Scene{Message: turnOf(&m, messageLen), Recent: recentTurnsOf(&m, earlier), Members: members(&m, earlier)}
	for _, name := range names {
		s.Assistant = append(s.Assistant, clean(name, nameLen))
	}
	if q := m.ReplyTo; q != nil {
		quoted := turnOf(&channels.Message{Sender: q.Sender, Text: q.Text, Media: q.Media}, turnLen)
		s.ReplyTo = &quoted
	}
	return s
}

func turnOf(m *channels.Message, length int) Turn {
	t := Turn{Sender: nameOf(m.Sender), Role: m.Sender.Role, Text: clean(m.Words(), length), Forwarded: m.Forwarded}
	if m.ReplyTo != nil {
		t.To = nameOf(m.ReplyTo.Sender)
	}
	if t.To == "" && len(m.Mentions) > 0 {
		t.To = clean(m.Mentions[0], nameLen)
	}
	if len(m.Media) > 0 {
		t.Media = m.Media[0].Kind
	}
	return t
}

func nameOf(s channels.Sender) string { return clean(cmp.Or(s.Name, s.Handle, s.ID), nameLen) }

// recentTurnsOf picks the turns to show. In a busy room the last few say little about
// the sender, so the latest of each telling kind is kept however old it is.
func recentTurnsOf(m *channels.Message, earlier []*channels.Message) []Turn {
	turns := make([]Turn, 0, min(len(earlier), recentTurns+4))
	var bySender, toSender, byAssistant, skipped int
	for i, e := range slices.Backward(earlier) {
		keep := i >= len(earlier)-recentTurns
		switch {
		case e.Sender.Role == channels.Assistant:
			byAssistant++
			keep = keep || byAssistant == 1
		case e.Sender.ID == m.Sender.ID:
			bySender++
			keep = keep || bySender <= 2
		case speaksTo(e, m.Sender):
			toSender++
			keep = keep || toSender == 1
		}
		if !keep {
			skipped++
			continue
		}
		t := turnOf(e, turnLen)
		t.Skipped, skipped = skipped, 0
		if !m.Time.IsZero() && !e.Time.IsZero() {
			t.SecondsAgo = max(1, int(m.Time.Sub(e.Time).Seconds()))
		}
		turns = append(turns, t)
	}
	slices.Reverse(turns)
	return turns
}

// speaksTo reports whether m replies to someone, tags them or opens with their name.
func speaksTo(m *channels.Message, who channels.Sender) bool {
	if m.ReplyTo != nil && m.ReplyTo.Sender.ID == who.ID {
		return true
	}
	for _, name := range [...]string{who.Name, who.Handle} {
		if name != "" && (slices.Contains(m.Mentions, name) || opensWith(m.Text, name)) {
			return true
		}
	}
	return false
}

func opensWith(text, name string) bool {
	text = strings.TrimPrefix(text, "@")
	if len(text) < len(name) || !strings.EqualFold(text[:len(name)], name) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(text[len(name):])
	return !isWordRune(next)
}

func members(m *channels.Message, earlier []*channels.Message) []string {
	var names []string
	seen := append(make([]string, 0, maxMembers+1), m.Sender.ID)
	for _, e := range slices.Backward(earlier) {
		if e.Sender.Role == channels.Assistant || slices.Contains(seen, e.Sender.ID) {
			continue
		}
		seen = append(seen, e.Sender.ID)
		if names = append(names, nameOf(e.Sender)); len(names) == maxMembers {
			break
		}
	}
	return names
}

// Shorter returns a copy of s with less text, or nil if nothing more can go.
// The older half of the context goes first, and the middle of the message last.
func (s *Scene) Shorter() *Scene {
	short := *s
	length := utf8.RuneCountInString(s.Message.Text)
	switch {
	case len(s.Members) > recentTurns:
		short.Members = s.Members[:recentTurns]
	case len(s.Recent) > 0:
		short.Recent = s.Recent[(len(s.Recent)+1)/2:]
	case len(s.Members) > 0:
		short.Members = nil
	case s.ReplyTo != nil:
		short.ReplyTo = nil
	case length > shortestMessage:
		short.Message.Text = shorten(s.Message.Text, max(shortestMessage, length*2/3))
	case s.Message.Sender != "" || s.Message.To != "" || len(s.Assistant) > 0:
		short.Message.Sender, short.Message.To, short.Assistant = "", "", nil
	default:
		return nil
	}
	return &short
}
