package delivery

import (
	"context"
	"strings"
	"unicode"

	"gatebot/channels"
	"gatebot/gate"
)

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
