package delivery

import (
	"cmp"
	"context"
	"slices"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/history"
)

// context sorts the rest of a turn's conversation into what its agent has and has not seen.
func (ts *Turns) context(ctx context.Context, t *turn) (seen, unseen []*gate.Entry) {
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
		_, asked := slices.BinarySearchFunc(t.messages, e, bySeq)
		own := e.Message.Sender.Role == channels.Assistant && e.Verdict.Agent == ts.agent
		held := e.Verdict.Passed() && !e.Verdict.HeldUntil.IsZero()
		switch {
		case asked || e.Seq > t.Through:
		case ts.waiting[e.Seq] || held: // it would be answered twice
		case own || e.Seq <= shown:
			seen = append(seen, e)
		default:
			unseen = append(unseen, e)
		}
	}
	return seen, unseen
}
