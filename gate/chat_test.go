package gate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/model/scene"
)

type provider func(context.Context, decision.Request) (decision.Result, error)

func (p provider) Decide(ctx context.Context, req decision.Request) (decision.Result, error) {
	return p(ctx, req)
}

func answer(reply float64, labels ...float64) decision.Result {
	return decision.Result{Answers: map[string]decision.Answer{
		"reply": {Type: decision.Boolean, ProbabilityTrue: reply},
		"route": {Type: decision.Choice, Probabilities: labels},
	}}
}

// byWord answers as the message's text tells it to. A subject fits if the text holds its first word.
func byWord(_ context.Context, req decision.Request) (decision.Result, error) {
	text := req.State.(*scene.Scene).Message.Text
	result, err := replyAndLabel(text)
	if len(req.Questions) == 2 || result.Answers == nil {
		return result, err
	}
	options := req.Questions[2].Options
	p := make([]float64, len(options))
	for i, option := range options[:len(options)-1] {
		subject := option.Description.(decision.Subject)
		if slices.ContainsFunc(append(strings.Fields(subject.About)[:1], subject.Examples...), func(w string) bool { return strings.Contains(text, w) }) {
			p[i] = 0.9
		}
	}
	if p[len(p)-1] = 0.1; slices.Max(p) < 0.9 {
		p[len(p)-1] = 1
	}
	result.Answers[decision.SubjectQuestion] = decision.Answer{Type: decision.Choice, Probabilities: p}
	return result, nil
}

func replyAndLabel(text string) (decision.Result, error) {
	says := func(word string) bool { return strings.Contains(text, word) }
	switch {
	case says("fail"):
		return decision.Result{}, &decision.Unavailable{Cause: decision.RateLimited}
	case says("panic"):
		panic("the text of a message")
	case says("garbage"):
		return decision.Result{}, nil
	case says("fact"):
		return answer(0.9, 0.8, 0.1, 0.1), nil
	case says("task"):
		return answer(0.9, 0.1, 0.8, 0.1), nil
	case says("either"):
		return answer(0.9, 0.5, 0.4, 0.1), nil
	case says("people"):
		return answer(0.9, 0.02, 0.03, 0.95), nil
	}
	return answer(0.1, 0.1, 0.1, 0.8), nil
}

var (
	lera      = channels.Sender{ID: "1", Name: "Lera"}
	boris     = channels.Sender{ID: "2", Name: "Boris"}
	otherBot  = channels.Sender{ID: "3", Name: "Quiz", Role: channels.Bot}
	assistant = channels.Sender{ID: "4", Name: "Ася", Role: channels.Assistant}
)

// A chat feeds a gate as its callers do, and keeps the history.
type chat struct {
	gate.Input
	config gate.Config
	// states holds each state that the model was asked about, as JSON.
	states                []string
	confirmations, lastID int
}

func newChat() *chat {
	c := &chat{Input: gate.Input{
		Arrived: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC),
		Policy: gate.Policy{
			Allowed: true, Names: []string{"Ася", "Jarvis"}, Mode: gate.ModeGate, Model: "first",
			Settle: 2 * time.Second, MaxAge: time.Hour, Hush: time.Hour,
			Default: "main", Routes: map[gate.Label]string{gate.QuickFact: "fast"},
			Agents: map[string]gate.Agent{"main": {}, "fast": {}},
		},
	}}
	c.config.Models = map[string]gate.Model{"first": {Provider: provider(func(ctx context.Context, req decision.Request) (decision.Result, error) {
		state, _ := json.Marshal(req.State)
		c.states = append(c.states, string(state))
		return byWord(ctx, req)
	}), ReadsSubjects: true}}
	return c
}

// withSpecialists adds a coder and an agent for the home.
func (c *chat) withSpecialists() *chat {
	c.Policy.Agents["coder"] = gate.Agent{Names: []string{"Coder"}, Match: []*regexp.Regexp{regexp.MustCompile(`PR \d+`)}, Subject: "code and tests"}
	c.Policy.Agents["home"] = gate.Agent{Names: []string{"Butler"}, Subject: "lights and heating"}
	c.Policy.Specialists = []string{"coder", "home"}
	return c
}

// withConfirm adds a second model, which always gives this answer.
func (c *chat) withConfirm(result decision.Result, err error) *chat {
	c.config.Confirm = "second"
	c.config.Models["second"] = gate.Model{Provider: provider(func(context.Context, decision.Request) (decision.Result, error) {
		c.confirmations++
		return result, err
	})}
	return c
}

type option func(*channels.Message)

func tagged(m *channels.Message)  { m.Tagged = true }
func private(m *channels.Message) { m.Chat.Private = true }
func atBoris(m *channels.Message) { m.Mentions = []string{"boris"} }
func old(m *channels.Message)     { m.Time = m.Time.Add(-2 * time.Hour) }

func forwarded(m *channels.Message) { m.Forwarded = true }
func reaction(m *channels.Message)  { m.Reaction = true }

func media(kind channels.MediaKind) option {
	return func(m *channels.Message) { m.Media = []channels.Media{{Kind: kind}} }
}

func command(name string, foreign bool) option {
	return func(m *channels.Message) { m.Command = &channels.Command{Name: name, Foreign: foreign} }
}

func replyTo(e *gate.Entry) option {
	return func(m *channels.Message) { m.ReplyTo = &channels.Quote{ID: e.Message.ID, Sender: e.Message.Sender} }
}

func editOf(e *gate.Entry) option {
	return func(m *channels.Message) { m.ID, m.Time, m.Edited = e.Message.ID, e.Message.Time, m.Time }
}

// after lets time pass before the next message.
func (c *chat) after(d time.Duration) *chat {
	c.Arrived = c.Arrived.Add(d)
	return c
}

func (c *chat) entry(from channels.Sender, text string, options []option) *gate.Entry {
	c.lastID++
	m := channels.Message{Chat: channels.Chat{ID: "family"}, ID: fmt.Sprint(c.lastID), Time: c.Arrived, Sender: from, Text: text}
	for _, set := range options {
		set(&m)
	}
	return &gate.Entry{Message: m, Arrived: c.Arrived}
}

func (c *chat) say(from channels.Sender, text string, options ...option) *gate.Entry {
	e := c.entry(from, text, options)
	c.Messages = []channels.Message{e.Message}
	e.Verdict = gate.New(c.config).Judge(context.Background(), c.Input)
	c.History = c.History.Add(e)
	return e
}

// answer has the agent that took a message answer it.
func (c *chat) answer(asked *gate.Entry, text string) *gate.Entry {
	e := c.after(5*time.Second).entry(assistant, text, []option{replyTo(asked)})
	e.Verdict.Agent = asked.Verdict.Agent
	c.History = c.History.Add(e)
	c.after(5 * time.Second)
	return e
}

// brief writes a verdict as "route needs-reply fast".
func brief(v gate.Verdict) string {
	return strings.TrimSpace(fmt.Sprint(v.Action, " ", v.Reason, " ", v.Agent))
}
