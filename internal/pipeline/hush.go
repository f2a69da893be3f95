package pipeline

import (
	"context"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/internal/store"
)

// receipt is the reaction that answers a hush. Telegram allows only a few.
const receipt = "👌"

// hush mutes a conversation, and lets the one who asked see that it worked.
func (pl *platform) hush(r *store.Record, length time.Duration) {
	m := r.Event.Message
	pl.pipeline.chats.hush(pl.Conversation(m.Chat), r.Arrived.Add(length))
	reactor, ok := pl.env.Channel.(channels.Reactor)
	if !ok || m.Ephemeral {
		return
	}
	id := m.ID
	if m.Reaction {
		id = m.ReplyTo.ID
	}
	pl.Go(func(ctx context.Context) {
		if err := reactor.React(ctx, m.Chat, id, receipt); err != nil {
			pl.env.Log.Warn("cannot react to a hush", "chat", r.Conversation, "error", err)
		}
	})
}

// thumbsDown returns a 👎 on the assistant's post as a message for the gate, or nil.
func (pl *platform) thumbsDown(event channels.Event) *channels.Message {
	reaction := event.Reaction
	if reaction == nil || !strings.HasPrefix(reaction.Emoji, "👎") {
		return nil
	}
	ctx := pl.pipeline.ctx
	_ = pl.env.Store.Sync(ctx)                                        // the post may be new
	post, _ := pl.env.Store.Find(ctx, event.Chat, reaction.MessageID) // unreadable is as good as unknown
	if post == nil || post.Message.Sender.Role != channels.Assistant {
		return nil
	}
	return &channels.Message{
		Chat: post.Message.Chat, ID: reaction.MessageID + "-" + reaction.Sender.ID, Time: time.Now(),
		Sender: reaction.Sender, Text: reaction.Emoji, Reaction: true, ReplyTo: post.Message.Quote(),
	}
}
