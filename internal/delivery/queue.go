package delivery

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/proxy"
	"gatebot/internal/store"
)

// The bounds of what waits for a proxied assistant, on each platform.
const (
	maxQueueLen   = 10_000
	maxQueueBytes = 32 << 20
)

// A Queue is the outlet to a proxied assistant, and the proxy.Feed that it reads.
type Queue struct {
	Env
	agent string
	// warnUnmarked is for the one warning that the assistant is not in mention-only mode.
	warnUnmarked sync.Once

	mu         sync.Mutex
	deliveries []*store.Delivery
	bytes      int
	// served is the last Position that was handed out.
	served int64
	client store.Client
	// full says that events have been lost since the assistant last confirmed any.
	full bool
	// changed is closed when there is more to read. It is nil if nobody waits.
	changed chan struct{}
	// stalled is since when a message that wakes has waited, with nothing confirmed.
	stalled time.Time
}

// NewQueue returns the outlet to a proxied assistant. What an earlier run queued,
// up to the position served, may have reached it.
func NewQueue(env Env, agent string, served int64, client store.Client) *Queue {
	return &Queue{Env: env, agent: agent, served: served, client: client}
}

// Wants implements Outlet. An assistant in mention-only mode gets as context
// whatever would not wake it.
func (q *Queue) Wants(r *store.Record) bool {
	m, v := r.Event.Message, r.Verdict
	if m == nil {
		return r.Agent == "" || r.Agent == q.agent
	}
	switch v.Reason {
	case "", gate.ReasonNotAllowed, gate.ReasonBot, gate.ReasonControl:
		return false
	}
	return q.marks() && !m.Reaction && !m.Ephemeral && !wouldWake(m, v)
}

// wouldWake reports whether an assistant in mention-only mode might answer the
// message unmarked. That goes for edits too, which some take for new messages.
func wouldWake(m *channels.Message, v gate.Verdict) bool {
	return v.Reason == gate.ReasonDirect && !v.Joined || v.Reason == gate.ReasonHush || m.Tagged || m.Chat.Private ||
		m.Command != nil && !m.Command.Foreign ||
		m.ReplyTo != nil && m.ReplyTo.Sender.Role == channels.Assistant
}

func (q *Queue) marks() bool { return q.Config().Agents[q.agent].Deliver == "mark" }

// Add implements Outlet. Deliveries come in the order of their positions.
func (q *Queue) Add(d *store.Delivery) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.deliveries = append(q.deliveries, d)
	q.bytes += len(d.Event.Raw)
	if d.Wake && q.stalled.IsZero() {
		q.stalled = time.Now()
	}
	for len(q.deliveries) > maxQueueLen || q.bytes > maxQueueBytes {
		q.shed()
	}
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
}

// shed drops the oldest chatter, or else the oldest other event that is no request, or else the oldest.
func (q *Queue) shed() {
	i := slices.IndexFunc(q.deliveries, func(d *store.Delivery) bool { return !d.Wake && d.Event.Message != nil })
	if i < 0 {
		i = max(0, slices.IndexFunc(q.deliveries, func(d *store.Delivery) bool { return !d.Wake }))
	}
	if !q.full {
		q.full = true
		q.Log.Warn("the proxied assistant's queue is full; dropping the oldest events, chatter first",
			"agent", q.agent, "platform", q.Platform, "limit", maxQueueLen)
	}
	q.remove(i, i+1)
}

// Take implements Outlet.
func (q *Queue) Take(conversation string, fits func(*store.Delivery, bool) bool) (taken []*store.Delivery) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.bytes = 0
	q.deliveries = slices.DeleteFunc(q.deliveries, func(d *store.Delivery) bool {
		goes := (conversation == "" || d.Conversation == conversation) && fits(d, d.Position <= q.served)
		if goes {
			taken = append(taken, d)
		} else {
			q.bytes += len(d.Event.Raw)
		}
		return goes
	})
	return taken
}

// Clear drops all that waits, and forgets the client.
func (q *Queue) Clear() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.remove(0, len(q.deliveries))
	q.client = store.Client{}
}

// Len counts the events that wait.
func (q *Queue) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.deliveries)
}

// Stalled returns for how long the assistant has left a message that should wake it, taking nothing.
func (q *Queue) Stalled() time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !slices.ContainsFunc(q.deliveries, func(d *store.Delivery) bool { return d.Wake }) {
		q.stalled = time.Time{}
		return 0
	}
	return time.Since(q.stalled)
}

// Next implements proxy.Feed.
func (q *Queue) Next(ctx context.Context, after int64, limit int) []proxy.Item {
	for {
		items, changed := q.read(after, limit)
		if items != nil {
			q.sync(context.WithoutCancel(ctx)) // after a crash the same items must get the same verdicts
			return items
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil
		}
	}
}

func (q *Queue) read(after int64, limit int) (items []proxy.Item, changed <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	rest := q.deliveries[q.index(after+1):]
	for _, d := range rest[:min(limit, len(rest))] {
		item := proxy.Item{Seq: d.Position, Event: d.Event, Wake: d.Wake, Guess: d.Wake && q.mayDecline(d.Verdict), Overtook: d.Overtook, Number: d.Number}
		if d.Carrier != nil {
			item.Event, item.Resend = d.Carrier.Event, &d.Event
		}
		items, q.served = append(items, item), max(q.served, d.Position)
	}
	if q.changed == nil {
		q.changed = make(chan struct{})
	}
	return items, q.changed
}

func (q *Queue) mayDecline(v gate.Verdict) bool {
	return v.Guess() && q.Config().Agents[q.agent].MayDecline
}

// Confirm implements proxy.Feed.
func (q *Queue) Confirm(seq int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if end := q.index(seq + 1); end > 0 {
		q.remove(0, end)
		q.full, q.stalled = false, time.Now()
	}
}

// Number implements proxy.Feed.
func (q *Queue) Number(ids map[int64]int64) {
	q.mu.Lock()
	for _, position := range slices.Sorted(maps.Keys(ids)) {
		if i := q.index(position); i < len(q.deliveries) && q.deliveries[i].Position == position {
			q.deliveries[i].Number = ids[position]
			q.Store.SaveNumber(q.deliveries[i])
		}
		q.client.LastNumber = ids[position]
	}
	q.Store.SaveClient(q.Platform, q.agent, q.client)
	q.mu.Unlock()
	q.sync(context.Background())
}

// LastNumber implements proxy.Feed.
func (q *Queue) LastNumber() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.client.LastNumber
}

// Subscribe implements proxy.Feed.
func (q *Queue) Subscribe(kinds []string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.client.Kinds == nil || !slices.Equal(kinds, q.client.Kinds) {
		q.client.Kinds = kinds
		q.Store.SaveClient(q.Platform, q.agent, q.client)
	}
}

// Subscribed implements proxy.Feed.
func (q *Queue) Subscribed() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.client.Kinds
}

// index returns where the first delivery at or after a position is.
func (q *Queue) index(position int64) int {
	i, _ := slices.BinarySearchFunc(q.deliveries, position, func(d *store.Delivery, p int64) int { return cmp.Compare(d.Position, p) })
	return i
}

func (q *Queue) remove(from, to int) {
	q.Store.Dequeue(q.deliveries[from:to]...)
	for _, d := range q.deliveries[from:to] {
		q.bytes -= len(d.Event.Raw)
	}
	q.deliveries = slices.Delete(q.deliveries, from, to)
}
