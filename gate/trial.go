package gate

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/decision"
)

// A trial is the judging of one message.
type trial struct {
	ctx  context.Context
	gate *Gate
	Input
	// message is the message, or an album merged into one.
	message channels.Message
	// mode is the one being tried, as shadow mode tries two.
	mode Mode
	// naming is how the message uses the names of the assistant and its agents.
	naming naming

	// The model is asked once at most.
	asked   bool
	scores  *Scores
	failure *decision.Unavailable
}

func newTrial(ctx context.Context, g *Gate, in Input) *trial {
	t := &trial{ctx: ctx, gate: g, Input: in, message: merged(in.Messages)}
	m := &t.message
	if q := m.ReplyTo; q != nil && q.Sender == (channels.Sender{}) {
		if e := t.find(q.ID); e != nil {
			m.ReplyTo = q.Complete(e.Message)
		}
	}
	if t.isForward() {
		m.Tagged, m.Mentions, m.Command = false, nil, nil
	} else if in.Policy.Allowed && m.Command == nil {
		t.naming = t.readNames()
	}
	return t
}

// merged makes one message of an album.
func merged(parts []channels.Message) channels.Message {
	m := parts[0]
	for _, part := range parts[1:] {
		m.Text = strings.TrimSpace(m.Text + "\n" + part.Text)
		m.Media = slices.Concat(m.Media, part.Media)
		m.Mentions = slices.Concat(m.Mentions, part.Mentions)
		m.Tagged = m.Tagged || part.Tagged
		m.Forwarded = m.Forwarded || part.Forwarded
		m.ReplyTo = cmp.Or(m.ReplyTo, part.ReplyTo)
		m.Command = cmp.Or(m.Command, part.Command)
	}
	return m
}

func (t *trial) decide(mode Mode, h History) Verdict {
	t.mode, t.History = mode, h
	for _, rule := range rules {
		if v, ok := rule(t); ok {
			if v.Passed() && t.gate.config.AlwaysAsk && v.Reason != ReasonGateOff {
				t.ask()
				v = t.withAnswer(v)
			}
			return v
		}
	}
	return t.byModel()
}

func (t *trial) gateIsOff() bool { return t.mode == ModeOff || t.Policy.Model == "" }

// isForward reports whether the words are someone else's, and not meant for the assistant alone.
func (t *trial) isForward() bool { return t.message.Forwarded && !t.message.Chat.Private }

func (t *trial) tooOld() bool {
	sent := t.message.Time
	return t.Policy.MaxAge > 0 && !sent.IsZero() && t.Arrived.Sub(sent) > t.Policy.MaxAge
}

func (t *trial) moment() time.Time {
	return (&Entry{Message: t.message, Arrived: t.Arrived}).moment()
}

func (t *trial) isSender(s channels.Sender) bool {
	return sameSender(s, t.message.Sender)
}

func (t *trial) hasWords() bool { return strings.TrimSpace(t.message.Words()) != "" }

func (t *trial) hasMedia(kind channels.MediaKind) bool {
	return slices.ContainsFunc(t.message.Media, func(m channels.Media) bool { return m.Kind == kind })
}

func (t *trial) matches(patterns []*regexp.Regexp) bool {
	words := t.message.Words()
	return slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(words) })
}

// find returns an earlier message of this chat, or nil.
func (t *trial) find(id string) *Entry {
	if e := t.History.Find(t.message.Chat, id); e != nil {
		return e
	}
	if t.Earlier != nil && t.Earlier.Message.ID == id {
		return t.Earlier
	}
	return nil
}
