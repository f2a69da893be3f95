package delivery

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gatebot/gate"
	"gatebot/internal/store"
)

// maxTurnLen bounds a turn's messages. More than that start another turn.
const maxTurnLen = 500

// A lane is one agent's turns in one conversation. They run one at a time.
type lane struct {
	conversation string
	// drafts are the turns to come, in the order of their first messages.
	drafts []*draft
	// open holds each sender's draft that can take more.
	open map[string]*draft
	// scheduled is the draft that is to get in line at scheduledFor.
	scheduled    *draft
	scheduledFor time.Time
	// busy says that the lane is in line, or running a turn.
	busy bool
}

// A draft is the messages of a turn. Until it starts, it can take more of its sender's.
type draft struct {
	deliveries []*store.Delivery
	due        time.Time
	// stored is set for a turn that an earlier run began.
	stored *store.Turn
}

// undecided reports whether the draft holds only what passed for want of a decision.
func (d *draft) undecided() bool {
	return d.stored == nil && !slices.ContainsFunc(d.deliveries, func(d *store.Delivery) bool { return d.Verdict.Reason != gate.ReasonUnavailable })
}

// add puts a message in its sender's next turn, which is due once they have been quiet for settle.
func (l *lane) add(delivery *store.Delivery, settle time.Duration) {
	sender := delivery.Event.Message.Sender.ID
	d := l.open[sender]
	if d == nil || len(d.deliveries) == maxTurnLen {
		d = &draft{}
		l.open[sender] = d
	} else if delivery.Seq < d.deliveries[0].Seq { // it was redirected, held or corrected
		l.drafts = slices.DeleteFunc(l.drafts, func(other *draft) bool { return other == d })
	}
	at, _ := slices.BinarySearchFunc(d.deliveries, delivery, bySeq)
	if d.deliveries = slices.Insert(d.deliveries, at, delivery); at == 0 {
		i, _ := slices.BinarySearchFunc(l.drafts, d, byStart)
		l.drafts = slices.Insert(l.drafts, i, d)
	}
	d.due = d.deliveries[len(d.deliveries)-1].Arrived.Add(settle)
	if latest := d.deliveries[0].Arrived.Add(3 * settle); latest.Before(d.due) {
		d.due = latest
	}
}

// take removes the first draft. If it is undecided, the other undecided drafts
// that are due join it, so that a model's outage does not queue up turns.
func (l *lane) take(now time.Time) *draft {
	first := l.drafts[0]
	l.drafts[0], l.drafts = nil, l.drafts[1:]
	l.close(first)
	if first.undecided() {
		l.drafts = slices.DeleteFunc(l.drafts, func(d *draft) bool {
			joins := !d.due.After(now) && d.undecided() && len(first.deliveries)+len(d.deliveries) <= maxTurnLen
			if joins {
				l.close(d)
				first.deliveries = append(first.deliveries, d.deliveries...)
			}
			return joins
		})
		slices.SortFunc(first.deliveries, bySeq)
	}
	return first
}

func (l *lane) close(d *draft) {
	if sender := d.deliveries[0].Event.Message.Sender.ID; l.open[sender] == d {
		delete(l.open, sender)
	}
}

// dropEmpty puts the drafts in order again after some have lost deliveries.
func (l *lane) dropEmpty() {
	l.drafts = slices.DeleteFunc(l.drafts, func(d *draft) bool { return len(d.deliveries) == 0 })
	slices.SortFunc(l.drafts, byStart)
	maps.DeleteFunc(l.open, func(_ string, d *draft) bool { return len(d.deliveries) == 0 })
}

func bySeq(a, b *store.Delivery) int { return cmp.Compare(a.Seq, b.Seq) }

// byStart puts a turn that has been begun first.
func byStart(a, b *draft) int {
	start := func(d *draft) int64 {
		if d.stored != nil {
			return 0
		}
		return d.deliveries[0].Seq
	}
	return cmp.Compare(start(a), start(b))
}
