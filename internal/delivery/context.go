package delivery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/history"
	"gatebot/internal/store"
)

// context sorts the rest of a turn's conversation into what its agent has and has
// not seen. One that remembers is not shown again what it has seen.
func (ts *Turns) context(ctx context.Context, t *turn, remembers bool) (seen, unseen []*gate.Entry) {
	bySeq := func(a, b *gate.Entry) int { return cmp.Compare(a.Seq, b.Seq) }
	entries, _ := ts.Histories.Get(t.Conversation) // a turn can do without context
	slices.SortFunc(entries, bySeq)
	// While the turn waited, what led up to it may have scrolled away.
	if first := t.messages[0].Seq; len(entries) >= history.Len && first < entries[history.Len/2].Seq {
		earlier, _ := ts.Histories.Before(ctx, t.Conversation, first)
		entries = append(slices.DeleteFunc(earlier, func(e *gate.Entry) bool { return e.Seq >= entries[0].Seq }), entries...)
	}
	shown := ts.Histories.Seen(t.Conversation, ts.agent)

	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, e := range entries {
		known := e.Seq <= shown || e.Message.Sender.Role == channels.Assistant && e.Verdict.Agent == ts.agent
		if known && remembers || e.Seq > t.Through {
			continue
		}
		_, asked := slices.BinarySearchFunc(t.messages, e, bySeq)
		switch held := e.Verdict.Passed() && !e.Verdict.HeldUntil.IsZero(); {
		case asked || ts.waiting[e.Seq] || held: // it would be answered twice
		case known:
			seen = append(seen, e)
		default:
			unseen = append(unseen, e)
		}
	}
	return seen, unseen
}

// threadStart returns the message that a turn's thread began with. It returns
// nil if that is unknown or gone, or if the turn shows it anyway.
func (ts *Turns) threadStart(ctx context.Context, t *turn) *channels.Quote {
	lead := t.lead().Message
	start := lead.ThreadStart
	if reader, ok := ts.Channel.(channels.ThreadReader); ok && lead.Chat.Topic != "" {
		limited, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		var err error
		if start, err = reader.ThreadStart(limited, lead.Chat); err != nil {
			ts.Log.Warn("cannot fetch the start of a thread, so the agent gets only what is stored of it", "chat", t.Conversation, "error", err)
			start = &channels.Quote{ID: lead.Chat.Topic} // a thread has the id of its start
		}
	}
	if start == nil || slices.ContainsFunc(t.messages, func(e *gate.Entry) bool {
		return e.Message.ID == start.ID || e.Message.ReplyTo != nil && e.Message.ReplyTo.ID == start.ID
	}) {
		return nil
	}
	if start = ts.completed(ctx, t, start); start.Text == "" && len(start.Media) == 0 {
		return nil
	}
	return start
}

// completed adds to a quote what is stored of its message, or strips it if that
// has been erased. A turn can do without the store.
func (ts *Turns) completed(ctx context.Context, t *turn, q *channels.Quote) *channels.Quote {
	if q == nil || q.ID == "" {
		return q
	}
	kept, _ := ts.Store.Find(ctx, t.lead().Message.Chat, q.ID)
	switch {
	case kept == nil:
		return q
	case ts.Histories.Left(store.EntryRecord(t.Conversation, kept)) == nil:
		return &channels.Quote{ID: q.ID}
	}
	return q.Complete(kept.Message)
}
