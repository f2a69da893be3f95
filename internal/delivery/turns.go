package delivery

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"gatebot/internal/store"
)

// maxRunning bounds an agent's turns at a time, each of which holds a connection
// or two. The rest wait in line.
const maxRunning = 64

// Turns is the outlet to an HTTP agent. It gathers messages into turns, and runs
// each conversation's in order.
type Turns struct {
	Env
	agent string
	bytes *semaphore.Weighted

	mu    sync.Mutex
	lanes map[string]*lane
	// waiting holds the Seq of each message in a draft.
	waiting map[int64]bool
	line    []*lane
	running int
}

// NewTurns returns the outlet to an HTTP agent.
func NewTurns(env Env, agent string) *Turns {
	return &Turns{Env: env, agent: agent, bytes: semaphore.NewWeighted(maxRunningBytes), lanes: map[string]*lane{}, waiting: map[int64]bool{}}
}

// Wants implements Outlet. A turn takes its context from the history.
func (*Turns) Wants(*store.Record) bool { return false }

// Add implements Outlet.
func (ts *Turns) Add(d *store.Delivery) {
	settle := ts.Policy(d.Event.Chat).Settle
	ts.mu.Lock()
	defer ts.mu.Unlock()
	l := ts.lane(d.Conversation)
	ts.waiting[d.Seq] = true
	l.add(d, settle)
	ts.schedule(l, time.Time{})
}

// Resume takes up a turn that an earlier run began, with its deliveries.
func (ts *Turns) Resume(t *store.Turn, deliveries []*store.Delivery) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	slices.SortFunc(deliveries, bySeq)
	l := ts.lane(t.Conversation)
	l.drafts = slices.Insert(l.drafts, 0, &draft{deliveries: deliveries, stored: t})
	ts.schedule(l, time.Time{})
}

// Withdraw implements Outlet.
func (ts *Turns) Withdraw(conversation string, fits func(*store.Delivery) bool) (withdrawn []*store.Delivery) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if l := ts.lanes[conversation]; l != nil {
		l.keep(func(d *draft) (left []*store.Delivery) {
			for _, delivery := range d.deliveries {
				if d.stored == nil && fits(delivery) {
					delete(ts.waiting, delivery.Seq)
					withdrawn = append(withdrawn, delivery)
				} else {
					left = append(left, delivery)
				}
			}
			return left
		})
		ts.schedule(l, time.Time{})
	}
	return withdrawn
}

// Revise implements Outlet.
func (ts *Turns) Revise(conversation string, change func(*store.Delivery) *store.Record) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	lanes := []*lane{ts.lanes[conversation]}
	if conversation == "" {
		lanes = slices.Collect(maps.Values(ts.lanes))
	}
	for _, l := range lanes {
		if l == nil {
			continue
		}
		l.keep(func(d *draft) []*store.Delivery {
			left := ts.revised(d.deliveries, func(d *store.Delivery) *store.Record {
				r := change(d)
				if r == nil {
					delete(ts.waiting, d.Seq)
				}
				return r
			})
			if left == nil && d.stored != nil {
				ts.Store.FinishTurn(d.stored, errErased, nil, "")
			}
			return left
		})
		ts.schedule(l, time.Time{})
	}
}

// Len counts the messages whose turn has not started.
func (ts *Turns) Len() int {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return len(ts.waiting)
}

// The methods below need ts.mu held.

func (ts *Turns) lane(conversation string) *lane {
	if ts.lanes[conversation] == nil {
		ts.lanes[conversation] = &lane{conversation: conversation, open: map[string]*draft{}}
	}
	return ts.lanes[conversation]
}

// schedule has a free lane's first draft get in line when it is due, and not
// before notBefore. The wait goes through the conversation, since a turn must
// not start while a message that may belong to it is unjudged.
func (ts *Turns) schedule(l *lane, notBefore time.Time) {
	switch {
	case l.busy:
		return
	case len(l.drafts) == 0:
		delete(ts.lanes, l.conversation)
		return
	}
	first, due := l.drafts[0], l.drafts[0].due
	if l.scheduled == first && l.scheduledFor.Equal(due) {
		return
	}
	l.scheduled, l.scheduledFor = first, due
	if notBefore.Before(due) {
		notBefore = due
	}
	ts.At(l.conversation, notBefore, func() {
		ts.mu.Lock()
		defer ts.mu.Unlock()
		if l.scheduled == first && l.scheduledFor.Equal(due) && len(l.drafts) > 0 {
			l.scheduled, l.busy = nil, true
			ts.line = append(ts.line, l)
			if ts.running < maxRunning {
				ts.running++
				ts.Go(ts.work)
			}
		}
	})
}

// work runs turns for as long as any is in line. It takes ts.mu itself.
func (ts *Turns) work(ctx context.Context) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for len(ts.line) > 0 && !ts.Stopping() {
		l := ts.line[0]
		ts.line[0], ts.line = nil, ts.line[1:]
		if now := time.Now(); len(l.drafts) > 0 && !l.drafts[0].due.After(now) { // it may have changed while in line
			next := l.take(now)
			for _, d := range next.deliveries {
				delete(ts.waiting, d.Seq)
			}
			ts.mu.Unlock()
			ts.run(ctx, next)
			ts.mu.Lock()
		}
		l.busy = false
		ts.schedule(l, time.Now()) // so that the next turn sees this one's answer
	}
	ts.running--
}
