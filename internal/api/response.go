package api

import (
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/offline/replay"
	"gatebot/internal/pipeline"
)

type problem struct {
	Error string `json:"error"`
}

type held struct {
	Chat      string    `json:"chat"`
	ID        string    `json:"id"`
	HeldUntil time.Time `json:"held_until"`
}

type verdict struct {
	replay.Line
	// These are only for a pass.
	Guess   *bool         `json:"guess,omitempty"`
	Context []contextLine `json:"context,omitzero"`
}

// A contextLine is a message in the transcript format.
type contextLine struct {
	ID         string        `json:"id"`
	Time       time.Time     `json:"time"`
	Sender     string        `json:"sender,omitempty"`
	SenderID   string        `json:"sender_id,omitempty"`
	Role       channels.Role `json:"role,omitempty"`
	Agent      string        `json:"agent,omitempty"`
	Text       string        `json:"text"`
	Transcript string        `json:"transcript,omitempty"`
	Media      string        `json:"media,omitempty"`
	ReplyTo    string        `json:"reply_to,omitempty"`
	Forwarded  bool          `json:"forwarded,omitempty"`
}

func newVerdict(l line, answer pipeline.Answer) verdict {
	v := verdict{Line: replay.NewLine(l.Message, answer.Verdict)}
	v.Chat = l.chatAsSent
	if answer.Verdict.Passed() {
		v.Guess, v.Context = new(answer.Verdict.Guess()), []contextLine{}
		for _, e := range answer.Context {
			v.Context = append(v.Context, newContextLine(e))
		}
	}
	return v
}

func newContextLine(e *gate.Entry) contextLine {
	m := e.Message
	var kinds []string
	for _, media := range m.Media {
		kinds = append(kinds, string(media.Kind))
	}
	l := contextLine{
		ID: m.ID, Time: m.Time, Sender: m.Sender.Name, Role: m.Sender.Role, Agent: e.Verdict.Agent,
		Text: m.Text, Transcript: m.Transcript, Media: strings.Join(kinds, " "), Forwarded: m.Forwarded,
	}
	if m.Sender.ID != m.Sender.Name {
		l.SenderID = m.Sender.ID
	}
	if m.ReplyTo != nil {
		l.ReplyTo = m.ReplyTo.ID
	}
	return l
}
