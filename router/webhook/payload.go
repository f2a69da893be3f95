package webhook

import (
	"strings"
	"time"

	"gatebot/router"
)

// These types are the wire format, kept apart from the router's so that those
// can grow without changing it.

type payload struct {
	Version   int       `json:"version"`
	ID        string    `json:"id"`
	Agent     string    `json:"agent"`
	Chat      chat      `json:"chat"`
	Sender    sender    `json:"sender"`
	Addressed bool      `json:"addressed"`
	Guess     bool      `json:"guess"`
	Reason    string    `json:"reason"`
	Label     string    `json:"label,omitempty"`
	Text      string    `json:"text"`
	Messages  []message `json:"messages"`
	Context   []message `json:"context"`

	ThreadStart *message `json:"thread_start,omitempty"`
}

type chat struct {
	Key      string `json:"key"`
	Platform string `json:"platform"`
	Title    string `json:"title,omitempty"`
	Private  bool   `json:"private"`
}

type sender struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Handle string `json:"handle,omitempty"`
	Role   string `json:"role,omitempty"`
}

type message struct {
	ID         string    `json:"id"`
	Time       time.Time `json:"time,omitzero"`
	Sender     sender    `json:"sender"`
	Text       string    `json:"text"`
	Transcript string    `json:"transcript,omitempty"`
	Forwarded  bool      `json:"forwarded,omitempty"`
	Media      []media   `json:"media,omitempty"`
	ReplyTo    *message  `json:"reply_to,omitempty"`
	Agent      string    `json:"agent,omitempty"`

	ForwardedFrom string   `json:"forwarded_from,omitempty"`
	Links         []link   `json:"links,omitempty"`
	Embeds        []string `json:"embeds,omitempty"`
	WholeText     string   `json:"whole_text,omitempty"`
}

type link struct {
	Text string `json:"text,omitempty"`
	URL  string `json:"url"`
}

type media struct {
	Kind  string `json:"kind"`
	Name  string `json:"name,omitempty"`
	MIME  string `json:"mime,omitempty"`
	Data  []byte `json:"data,omitempty"`
	Emoji string `json:"emoji,omitempty"`
	Text  string `json:"text,omitempty"`
}

func newPayload(t router.Turn) payload {
	var lines []string
	for _, m := range t.Messages {
		for _, text := range []string{m.Text, m.Transcript} {
			if text != "" {
				lines = append(lines, text)
			}
		}
	}
	return payload{
		Version: 1, ID: t.Key, Agent: t.Agent, Chat: chat(t.Chat),
		Sender:    sender(t.Messages[len(t.Messages)-1].Sender),
		Addressed: t.Addressed, Guess: t.Guess, Reason: t.Reason, Label: t.Label,
		Text:     strings.Join(lines, "\n"),
		Messages: newMessages(t.Messages), Context: newMessages(t.Unseen), ThreadStart: optionalMessage(t.ThreadStart),
	}
}

func newMessages(from []router.Message) []message {
	messages := make([]message, len(from))
	for i, m := range from {
		messages[i] = newMessage(m)
	}
	return messages
}

func newMessage(m router.Message) message {
	out := message{
		ID: m.ID, Time: m.Time.UTC(), Sender: sender(m.Sender), Agent: m.Agent, ReplyTo: optionalMessage(m.ReplyTo),
		Text: m.Text, WholeText: m.WholeText, Transcript: m.Transcript, Embeds: m.Embeds,
		Forwarded: m.Forwarded, ForwardedFrom: m.ForwardedFrom,
	}
	for _, attached := range m.Media {
		out.Media = append(out.Media, media(attached))
	}
	for _, l := range m.Links {
		out.Links = append(out.Links, link(l))
	}
	return out
}

func optionalMessage(m *router.Message) *message {
	if m == nil {
		return nil
	}
	return new(newMessage(*m))
}
