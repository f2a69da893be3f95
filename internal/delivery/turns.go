package delivery

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"gatebot/internal/store"
)

// maxRunning bounds an agent's turns at a time, each of which holds a connection
// or two. The rest wait in line.
const maxRunning = 96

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

// Take implements Outlet.
func (ts *Turns) Take(conversation string, fits func(*store.Delivery, bool) bool) (taken []*store.Delivery) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	lanes := ts.lanes
	if conversation != "" {
		lanes = map[string]*lane{conversation: ts.lane(conversation)}
	}
	for _, l := range lanes {
		for _, from := range l.drafts {
			from.deliveries = slices.DeleteFunc(from.deliveries, func(d *store.Delivery) bool {
				goes := fits(d, from.stored != nil)
				if goes {
					delete(ts.waiting, d.Seq)
					taken = append(taken, d)
				}
				return goes
			})
			if len(from.deliveries) == 0 && from.stored != nil {
				ts.Store.FinishTurn(from.stored, errErased, nil, "")
			}
		}
		l.dropEmpty()
		ts.schedule(l, time.Time{})
	}
	return taken
}

// Len counts the messages whose turn has not started.
func (ts *Turns) Len() int {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return len(ts.waiting)
}

// work runs turns for as long as any is in line.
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
