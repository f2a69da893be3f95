package pipeline

import (
	"context"
	"slices"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/store"
)

// unseen returns the context of a call's message: for a pass that is not held,
// what its agent has neither been shown, nor written, nor been woken for.
func (pl *platform) unseen(r *store.Record) gate.History {
	if !r.Verdict.Passed() || r.State == store.Held {
		return nil
	}
	agent := r.Verdict.Agent
	shown := pl.env.Histories.Seen(r.Conversation, agent)
	history, _ := pl.env.Histories.Get(r.Conversation) // a pass can do without context
	return slices.DeleteFunc(history, func(e *gate.Entry) bool {
		v := e.Verdict
		unsigned := e.Message.Sender.Role == channels.Assistant && v.Agent == ""
		return e.Seq <= shown || v.Agent == agent || unsigned || !v.HeldUntil.IsZero()
	})
}

// markShown records that a pass's agent has had its context.
func (pl *platform) markShown(r *store.Record, unseen gate.History) {
	if r.Verdict.Passed() {
		through := slices.Max(append(seqs(unseen), r.Seq))
		pl.env.Store.SaveShown(r.Seq, r.Verdict.Agent, through)
		pl.env.Histories.MarkSeen(r.Conversation, r.Verdict.Agent, through)
	}
}

// storedContext returns the context that a message was first answered with,
// less what has been erased since.
func (pl *platform) storedContext(ctx context.Context, r *store.Record) gate.History {
	wanted, _ := pl.env.Store.Context(ctx, r.Seq) // a pass can do without context
	if len(wanted) == 0 {
		return nil
	}
	history, _ := pl.env.Histories.Before(ctx, r.Conversation, max(r.Seq, slices.Max(wanted))+1)
	return slices.DeleteFunc(history, func(e *gate.Entry) bool { return !slices.Contains(wanted, e.Seq) })
}

func seqs(history gate.History) (seqs []int64) {
	for _, e := range history {
		seqs = append(seqs, e.Seq)
	}
	return seqs
}
