package pipeline

import (
	"context"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/proxy"
	"gatebot/internal/store"
)

const (
	// maxBacklog bounds the messages in memory that wait for the gate or an agent.
	// Beyond it the platforms are left to hold new ones.
	maxBacklog = 20_000
	// Each busy conversation costs a connection and some memory. Beyond crowd of them,
	// a batch gives way for a moment, but no longer: they may be waiting for a slow agent.
	crowd   = 200
	giveWay = 50 * time.Millisecond
)

// pace keeps a flood from arriving faster than it is handled.
func (p *Pipeline) pace(ctx context.Context) error {
	crowded := func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.conversations.busy() > crowd
	}
	for start := time.Now(); ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		if p.backlog.Load() < maxBacklog && (time.Since(start) > giveWay || !crowded()) {
			break
		}
	}
	return ctx.Err()
}

// accept puts a batch in the log, and returns once it is on disk.
func (p *Pipeline) accept(ctx context.Context, pl *platform, batch channels.Batch) error {
	if err := p.pace(ctx); err != nil {
		return err
	}

	var records []*store.Record
	for _, event := range batch.Events {
		if r := p.admit(pl, event); r != nil {
			records = append(records, r)
		}
	}
	records = p.unstored(ctx, pl, records)
	proxied := p.Settings().Config.Proxy() != ""

	p.mu.Lock()
	now := time.Now()
	for _, r := range records {
		p.lastSeq++
		r.Seq, r.Arrived = p.lastSeq, now
		p.record(pl, r, proxied)
	}
	p.mu.Unlock()

	if batch.Cursor != "" {
		p.store.SaveCursor(pl.name, batch.Cursor)
	}
	// A quick verdict and its turn then cost no second wait for the disk.
	_ = p.store.SyncSoon(p.ctx) // a failure is the store's to report
	return p.ctx.Err()
}

// admit returns an event's record, or nil if the event was seen lately or comes
// from a chat that is not allowed.
func (p *Pipeline) admit(pl *platform, event channels.Event) *store.Record {
	cfg := p.Settings().Config
	if move := event.Move; move != nil && cfg.Policy(move.To, move.From).Allowed {
		p.chats.move(move.From, move.To)
	}
	if m := event.Message; m != nil {
		event.Chat, event.UserID = m.Chat, m.Sender.ID
		if m.Edited.IsZero() && m.ID != "0" { // Telegram's id for a message that has none yet
			event.Key = store.MessageKey(m.Chat, m.ID)
		}
	}
	r := &store.Record{Platform: pl.name, Event: event}
	if event.Chat.ID != "" {
		if !cfg.Policy(p.chats.ids(event.Chat)...).Allowed {
			p.refuse(event)
			return nil
		}
		r.Conversation = p.chats.conversation(event.Chat)
	}
	if !pl.keys.Put(event.Key, struct{}{}) {
		return nil
	}
	return r
}

// unstored leaves out the records that the store already has.
func (p *Pipeline) unstored(ctx context.Context, pl *platform, records []*store.Record) []*store.Record {
	if len(records) == 0 {
		return nil
	}
	keys := make([]string, len(records))
	for i, r := range records {
		keys[i] = r.Event.Key
	}
	// If the store cannot say, a repeat is better than a loss. A stop must not cause that.
	stored, _ := p.store.Stored(context.WithoutCancel(ctx), pl.name, keys)
	return slices.DeleteFunc(records, func(r *store.Record) bool { return slices.Contains(stored, r.Event.Key) })
}

func (p *Pipeline) refuse(event channels.Event) {
	if event.Message != nil {
		p.observer.Judged(gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNotAllowed}, 0)
	}
	if key := store.ChatKey(event.Chat); p.chats.refused.Put(key, struct{}{}) {
		p.log.Warn("ignoring a chat that is not allowed; to serve it, add it to allow (or GATEBOT_ALLOW)", "chat", key)
	}
}

// record stores a numbered event and sends it on its way. The caller holds p.mu.
func (p *Pipeline) record(pl *platform, r *store.Record, proxied bool) {
	switch {
	case r.Event.Message != nil:
		r.State = store.Unjudged
		p.store.Append(r)
		p.enqueue(pl, r, proxied)
	case proxied:
		p.store.AppendDelivered(r)
		pl.feed.add(r, proxy.Item{Seq: r.Seq, Event: r.Event}, true)
	default:
		p.store.Append(r)
	}
}

// enqueue has a stored message judged. The caller holds p.mu.
func (p *Pipeline) enqueue(pl *platform, r *store.Record, proxied bool) {
	if proxied {
		pl.feed.add(r, proxy.Item{Seq: r.Seq, Event: r.Event}, false)
	}
	p.backlog.Add(1)
	c := p.conversation(pl, r.Conversation)
	c.inbox = append(c.inbox, r)
	c.poke()
}

// said puts the assistant's own message in the log, as context.
func (p *Pipeline) said(pl *platform, m channels.Message, agent string) {
	m.Sender = channels.Sender{ID: pl.identity.ID, Name: pl.identity.Name, Handle: pl.identity.Handle, Role: channels.Assistant}
	if !p.Policy(m.Chat).Allowed {
		return
	}
	r := &store.Record{
		Platform: pl.name, Conversation: p.chats.conversation(m.Chat), Verdict: gate.Verdict{Agent: agent},
		Event: channels.Event{Key: store.MessageKey(m.Chat, m.ID), Kind: "said", Chat: m.Chat, UserID: m.Sender.ID, Message: &m},
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	r.Arrived = time.Now()
	if m.Edited.IsZero() {
		p.lastSeq++
		r.Seq = p.lastSeq
		p.store.Append(r)
	} else {
		p.store.SaveText(m) // an answer that streams is edited too often for each edit to be an event
	}
	c := p.conversation(pl, r.Conversation)
	c.inbox = append(c.inbox, r)
	c.poke()
}
