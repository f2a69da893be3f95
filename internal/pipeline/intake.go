package pipeline

import (
	"context"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/store"
)

// accept puts a batch in the log, and returns once it is on disk.
func (pl *platform) accept(ctx context.Context, batch channels.Batch) error {
	p := pl.pipeline
	if err := p.awaitRoom(ctx); err != nil {
		return err
	}
	var records []*store.Record
	for _, event := range batch.Events {
		if r := pl.admit(event); r != nil {
			records = append(records, r)
		}
	}
	for _, r := range pl.unstored(ctx, records) {
		pl.take(r)
	}
	if batch.Cursor != "" {
		p.store.SaveCursor(pl.name, batch.Cursor)
	}
	_ = p.store.Sync(p.ctx) // a failure is the store's to report
	return p.ctx.Err()
}

// admit returns an event's record, or nil if the event was seen lately or comes
// from a chat that is not allowed.
func (pl *platform) admit(event channels.Event) *store.Record {
	if move := event.Move; move != nil && pl.Config().Policy(move.To, move.From).Allowed {
		pl.pipeline.chats.move(move.From, move.To)
	}
	if m := event.Message; m != nil {
		event.Chat, event.UserID = m.Chat, m.Sender.ID
		if m.Edited.IsZero() && m.ID != "0" { // Telegram's id for a message that has none yet
			event.Key = store.MessageKey(m.Chat, m.ID)
		}
	}
	r := &store.Record{Platform: pl.name, Event: event, State: store.Unjudged}
	if event.Chat.ID != "" {
		if !pl.Policy(event.Chat).Allowed {
			pl.refuse(event)
			return nil
		}
		r.Conversation = pl.conversationOf(event)
	}
	if !pl.keys.Put(event.Key, struct{}{}) {
		return nil
	}
	return r
}

// conversationOf names an event's conversation. What only one member can see is
// a conversation of its own, so that it is nobody else's context.
func (pl *platform) conversationOf(event channels.Event) string {
	key, m := pl.Conversation(event.Chat), event.Message
	switch {
	case m == nil || !m.Ephemeral:
		return key
	case m.Sender.Role == channels.Assistant && m.ReplyTo != nil:
		return key + "/only-" + m.ReplyTo.Sender.ID
	}
	return key + "/only-" + m.Sender.ID
}

// unstored leaves out the records that the store already has.
func (pl *platform) unstored(ctx context.Context, records []*store.Record) []*store.Record {
	if len(records) == 0 {
		return nil
	}
	keys := make([]string, len(records))
	for i, r := range records {
		keys[i] = r.Event.Key
	}
	// If the store cannot say, a repeat is better than a loss. A stop must not cause that.
	stored, _ := pl.env.Store.Stored(context.WithoutCancel(ctx), pl.name, keys)
	return slices.DeleteFunc(records, func(r *store.Record) bool { return slices.Contains(stored, r.Event.Key) })
}

func (pl *platform) refuse(event channels.Event) {
	p := pl.pipeline
	if event.Message != nil {
		p.observer.Judged(gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNotAllowed}, 0)
	}
	if key := store.ChatKey(event.Chat); p.chats.refused.Put(key, struct{}{}) {
		p.log.Warn("ignoring a chat that is not allowed; to serve it, add it to allow (or GATEBOT_ALLOW)", "chat", key)
	}
}

// take does what cannot wait for an event's turn in its conversation, and records it.
func (pl *platform) take(r *store.Record) {
	event := r.Event
	switch {
	case event.Message != nil:
		pl.checkRepost(r)
	case len(event.Deleted) > 0:
		pl.delete(r.Conversation, event.Chat, event.Deleted)
	case event.Move == nil:
		r.Agent = pl.assistantFor(event.Chat, event.About)
	}
	if event.Message == nil && event.Updated == nil && len(pl.queues) == 0 {
		r.State = store.Done // only a proxied assistant has a use for it
	}
	pl.record(r)
	if m := pl.thumbsDown(event); m != nil {
		event = channels.Event{Key: event.Key + " as a message", Kind: event.Kind, Chat: m.Chat, UserID: m.Sender.ID, Message: m}
		pl.record(&store.Record{Platform: pl.name, Conversation: pl.conversationOf(event), Event: event, State: store.Unjudged})
	}
}

// record numbers and stores an event, and hands it to its conversation.
func (pl *platform) record(r *store.Record) {
	p := pl.pipeline
	p.logMu.Lock()
	defer p.logMu.Unlock()
	p.lastSeq++
	r.Seq, r.Arrived = p.lastSeq, time.Now()
	p.store.Append(r)
	pl.enqueue(r)
}

// enqueue has a stored event handled.
func (pl *platform) enqueue(r *store.Record) {
	if r.State != store.Done {
		pl.mu.Lock()
		pl.undecided = append(pl.undecided, r.Seq)
		pl.mu.Unlock()
	}
	if r.State != store.Done || r.Event.Message != nil {
		pl.conversations.add(r)
	}
}

// Said implements delivery.Host.
func (pl *platform) Said(agent string, m channels.Message) {
	if !pl.Policy(m.Chat).Allowed {
		return
	}
	pl.await() // for the identity
	m.Sender = channels.Sender{ID: pl.identity.ID, Name: pl.identity.Name, Handle: pl.identity.Handle, Role: channels.Assistant}
	event := channels.Event{Key: store.MessageKey(m.Chat, m.ID), Kind: "said", Chat: m.Chat, UserID: m.Sender.ID, Message: &m}
	r := &store.Record{Platform: pl.name, Conversation: pl.conversationOf(event), Event: event, Verdict: gate.Verdict{Agent: agent}}
	if m.Edited.IsZero() {
		pl.authors.Put(event.Key, agent)
		pl.record(r)
		return
	}
	pl.env.Store.SaveContent(m) // an answer that streams is edited too often for each edit to be an event
	r.Arrived = time.Now()
	pl.enqueue(r)
}
