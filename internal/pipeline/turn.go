package pipeline

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/store"
)

const (
	// typingAfter spares the platform a sign that the answer would overtake.
	typingAfter = 100 * time.Millisecond
	// typingEvery renews the typing sign before it lapses.
	typingEvery = 4 * time.Second
	// maxPosts bounds how many messages one answer may fill.
	maxPosts = 20
)

// A turn is one waking of an HTTP agent. It runs in a goroutine of its own, and
// shares nothing with its conversation that either may change.
type turn struct {
	*store.Turn
	messages []*gate.Entry
	// seen and unseen are the rest of the conversation, as the agent stands to it.
	// Only an agent with no memory needs seen.
	seen, unseen []*gate.Entry
}

// lead returns the message that the answer replies to: the start of the last
// thought that the gate really judged, or else the last message.
func (t *turn) lead() *gate.Entry {
	for _, e := range slices.Backward(t.messages) {
		if !e.Verdict.Joined && e.Verdict.Reason != gate.ReasonUnavailable {
			return e
		}
	}
	return t.messages[len(t.messages)-1]
}

func (c *conversation) startTurn(d *draft) {
	stored := &store.Turn{ID: c.lastTurn.Add(1), Key: rand.Text(), Conversation: c.key, Agent: d.agent, Started: time.Now()}
	for _, e := range d.messages {
		stored.Messages = append(stored.Messages, e.Seq)
	}
	for _, e := range slices.Concat(d.messages, c.history) {
		stored.Through = max(stored.Through, e.Seq)
	}
	c.store.StartTurn(stored)
	c.launch(stored, d.messages, d.before)
}

// launch runs a stored turn, and then frees its agent for the next.
func (c *conversation) launch(stored *store.Turn, messages []*gate.Entry, before gate.History) {
	t := &turn{Turn: stored, messages: messages}
	seen, unseen := c.contextFor(t, before)
	t.unseen = copies(unseen)
	if agent := c.Settings().Config.Agents[t.Agent]; agent.Kind == config.KindOpenAI && agent.SessionHeader+agent.SessionField == "" {
		t.seen = copies(seen)
	}
	c.busy = append(c.busy, t.Agent)
	c.spawn(func() {
		heir := c.run(t)
		c.do(func() {
			c.busy = slices.DeleteFunc(c.busy, func(agent string) bool { return agent == t.Agent })
			if t.Answer != nil {
				c.markSeen(t.Agent, t.Through)
			}
			if heir != "" {
				c.handOver(t, heir)
			}
		})
	})
}

// handOver gives a failed turn to another agent, with those that would only wait for the same fate.
func (c *conversation) handOver(t *turn, heir string) {
	_ = c.load() // a turn can do without context
	for _, d := range c.drafts {
		if d.agent == t.Agent {
			c.reassign(d, heir)
		}
	}
	for _, e := range t.messages {
		c.draft(heir, e, 0)
	}
}

// run takes a turn from wherever it stands to its end. If the agent fails and
// another can have the messages, it returns that agent.
func (c *conversation) run(t *turn) (heir string) {
	if !c.Policy(t.lead().Message.Chat).Allowed {
		c.store.FinishTurn(t.Turn, errors.New("the chat is no longer allowed"))
		return ""
	}
	c.sync()
	if t.Answer == nil {
		answer, err := c.call(t)
		if err != nil {
			return c.fail(t, err)
		}
		t.Answer = &answer
	}
	growStack() // not before, as the agent may think for minutes
	err := c.post(t)
	if err != nil && c.ctx.Err() != nil {
		return "" // the next start goes on from here
	}
	if err != nil {
		c.log.Error("cannot post an answer", "chat", c.key, "agent", t.Agent, "error", err)
	}
	c.store.FinishTurn(t.Turn, err)
	return ""
}

func (c *conversation) call(t *turn) (string, error) {
	settings := c.Settings()
	defer c.showTyping(t.lead().Message.Chat)()
	request := c.request(settings, t)
	start := time.Now()
	answer, err := settings.Router.Answer(c.ctx, request)
	if _, exists := c.Settings().Config.Agents[t.Agent]; exists && c.ctx.Err() == nil {
		c.observer.Called(t.Agent, time.Since(start), err)
		c.outages.noteAgent(t.Agent, err)
	}
	return answer, err
}

// showTyping keeps the typing sign on until stop is called.
func (c *conversation) showTyping(chat channels.Chat) (stop func()) {
	ctx, cancel := context.WithCancel(c.ctx)
	answered, done := make(chan struct{}), make(chan struct{})
	start := time.AfterFunc(typingAfter, func() {
		defer close(done)
		for {
			if err := c.platform.Typing(ctx, chat); err != nil {
				c.log.Debug("cannot show typing", "chat", c.key, "error", err)
			}
			select {
			case <-time.After(typingEvery):
			case <-answered:
				return
			}
		}
	})
	return func() {
		defer cancel()
		if start.Stop() {
			return
		}
		close(answered)
		// A sign that came after the answer would linger, so one on its way gets a moment.
		defer time.AfterFunc(500*time.Millisecond, cancel).Stop()
		<-done
	}
}

// post sends the pieces of the answer that are not yet sent.
func (c *conversation) post(t *turn) error {
	if *t.Answer == "" {
		return nil
	}
	pieces := c.platform.Split(*t.Answer)
	if len(pieces) > maxPosts {
		c.log.Warn("an answer is too long, and is cut short", "agent", t.Agent, "messages", len(pieces), "limit", maxPosts)
		pieces = append(pieces[:maxPosts], inLanguageOf(t.lead(), "(The rest of the answer is too long to post.)", "(Остаток ответа слишком длинный для чата.)"))
	}
	asked := t.lead().Message
	for ; t.Sent < len(pieces); t.Sent++ {
		c.store.SaveProgress(t.Turn)
		c.sync()
		post := channels.Post{Chat: asked.Chat, Text: pieces[t.Sent], Key: fmt.Sprint(t.Key, "-", t.Sent)}
		if t.Sent == 0 {
			post.ReplyTo = asked.ID
		}
		id, err := c.platform.Send(c.ctx, post)
		if err != nil {
			return err
		}
		c.said(c.platform, channels.Message{
			Chat: asked.Chat, ID: id, Time: time.Now(), Text: post.Text,
			ReplyTo: &channels.Quote{ID: asked.ID, Sender: asked.Sender},
		}, t.Agent)
	}
	return nil
}

// fail hands a failed turn to the default agent, and returns that agent. If it
// cannot, it tells the asker.
func (c *conversation) fail(t *turn, failure error) (heir string) {
	if c.ctx.Err() != nil {
		return "" // we hung up ourselves, and the next start calls again
	}
	c.log.Warn("an agent failed a turn", "chat", c.key, "agent", t.Agent, "error", failure)
	settings, lead := c.Settings(), t.lead()
	if heir = c.policy(settings, lead.Message.Chat).Default; heir != t.Agent && heir != settings.Config.Proxy() {
		c.store.HandOver(t.Turn, failure, heir)
		return heir
	}
	// Nobody is known to be waiting for an answer to what was never judged.
	if reason := lead.Verdict.Reason; reason != gate.ReasonUnavailable && reason != gate.ReasonGateOff {
		c.tell(c.platform, channels.Post{
			Chat: lead.Message.Chat, ReplyTo: lead.Message.ID, Key: t.Key,
			Text: inLanguageOf(lead, "Sorry, I can't answer right now. Please ask again in a little while.", "Извините, сейчас не получается ответить. Спросите ещё раз чуть позже."),
		})
	}
	c.store.FinishTurn(t.Turn, failure)
	return ""
}

// tell posts gatebot's own words, which are no part of the conversation.
func (p *Pipeline) tell(pl *platform, post channels.Post) {
	post.Plain = true
	if _, err := pl.Send(p.ctx, post); err != nil && p.ctx.Err() == nil {
		p.log.Warn("cannot post a notice", "chat", post.Chat.Key(), "user", post.UserID, "error", err)
	}
}

func inLanguageOf(e *gate.Entry, english, russian string) string {
	if strings.ContainsFunc(e.Message.Words(), func(r rune) bool { return unicode.Is(unicode.Cyrillic, r) }) {
		return russian
	}
	return english
}
