package delivery

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"gatebot/channels"
	"gatebot/gate"
)

// maxPosts bounds how many messages one answer may fill.
const maxPosts = 20

// post sends the pieces of the answer that are not yet sent.
func (ts *Turns) post(ctx context.Context, t *turn) error {
	if *t.Answer == "" {
		return nil
	}
	pieces := ts.Channel.Split(*t.Answer)
	if len(pieces) > maxPosts {
		ts.Log.Warn("an answer is too long, and is cut short", "agent", t.Agent, "messages", len(pieces), "limit", maxPosts)
		pieces = append(pieces[:maxPosts], inLanguageOf(t.lead(), "(The rest of the answer is too long to post.)", "(Остаток ответа слишком длинный для чата.)"))
	}
	asked := t.lead().Message
	for ; t.Sent < len(pieces); t.Sent++ {
		post := postFor(asked, fmt.Sprint(t.Key, "-", t.Sent), pieces[t.Sent])
		if t.Sent == 0 {
			post.ReplyTo = asked.ID
		} else {
			ts.Store.SaveSent(t.Turn)
		}
		ts.sync(ctx)
		id, err := ts.Channel.Send(ctx, post)
		if err != nil {
			return err
		}
		ts.Said(t.Agent, channels.Message{
			Chat: asked.Chat, ID: id, Time: time.Now(), Text: post.Text, Ephemeral: post.Ephemeral,
			ReplyTo: &channels.Quote{ID: asked.ID, Sender: asked.Sender},
		})
	}
	return nil
}

// postFor returns a post for all who can see a message, and no others.
func postFor(m channels.Message, key, text string) channels.Post {
	post := channels.Post{Chat: m.Chat, Text: text, Key: key, Ephemeral: m.Ephemeral}
	if m.Ephemeral {
		post.UserID = m.Sender.ID
	}
	return post
}

// Reply is Tell, in answer to a message.
func (e Env) Reply(ctx context.Context, to channels.Message, key, text string) {
	post := postFor(to, key, text)
	post.ReplyTo = to.ID
	e.Tell(ctx, post)
}

// Tell posts gatebot's own words, which are no part of the conversation.
func (e Env) Tell(ctx context.Context, post channels.Post) {
	post.Plain = true
	if _, err := e.Channel.Send(ctx, post); err != nil && ctx.Err() == nil {
		e.Log.Warn("cannot post a notice", "chat", post.Chat.Key(), "user", post.UserID, "error", err)
	}
}

func inLanguageOf(e *gate.Entry, english, russian string) string {
	if strings.ContainsFunc(e.Message.Words(), func(r rune) bool { return unicode.Is(unicode.Cyrillic, r) }) {
		return russian
	}
	return english
}
