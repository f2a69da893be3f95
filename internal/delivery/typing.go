package delivery

import (
	"context"
	"time"

	"gatebot/channels"
)

const (
	// typingAfter delays the typing sign, so that a quick answer needs none.
	typingAfter = 100 * time.Millisecond
	// typingEvery renews the typing sign before it lapses.
	typingEvery = 4 * time.Second
)

// showTyping keeps the typing sign on until stop is called.
func (e Env) showTyping(ctx context.Context, chat channels.Chat) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	answered, done := make(chan struct{}), make(chan struct{})
	start := time.AfterFunc(typingAfter, func() {
		defer close(done)
		for {
			if err := e.Channel.Typing(ctx, chat); err != nil {
				e.Log.Debug("cannot show typing", "chat", chat.Key(), "error", err)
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
