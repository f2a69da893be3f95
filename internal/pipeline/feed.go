package pipeline

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"gatebot/channels"
	"gatebot/internal/proxy"
	"gatebot/internal/store"
)

// The bounds of what waits for a proxied assistant, on each platform.
const (
	maxFeedLen   = 10_000
	maxFeedBytes = 32 << 20
)

// A feed is the queue behind proxy.Feed. A message takes its place on arrival,
// and holds up those behind it until it has its verdict.
type feed struct {
	pipeline *Pipeline
	platform *platform

	mu    sync.Mutex
	slots []*slot
	bytes int
	// full says that items have been lost since the assistant last confirmed any.
	full bool
	// changed is closed when there may be more to read. It is nil if nobody waits.
	changed chan struct{}
	// confirmed is when the assistant last took something.
	confirmed time.Time
}

type slot struct {
	proxy.Item
	// since is when it was queued, which after a restart is later than it arrived.
	arrived, since time.Time
	ready          bool
}

func newFeed(p *Pipeline, pl *platform) *feed { return &feed{pipeline: p, platform: pl} }

// Next implements proxy.Feed.
func (f *feed) Next(ctx context.Context, after int64, limit int) []proxy.Item {
	for {
		items, changed := f.read(after, limit)
		if items != nil {
			f.pipeline.sync() // after a crash the same items must get the same verdicts
			return items
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil
		}
	}
}

func (f *feed) read(after int64, limit int) (items []proxy.Item, changed <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	start, _ := f.search(after + 1)
	for _, s := range f.slots[start:] {
		if !s.ready || len(items) == limit {
			break
		}
		items = append(items, s.Item)
	}
	if f.changed == nil {
		f.changed = make(chan struct{})
	}
	return items, f.changed
}

// Confirm implements proxy.Feed.
func (f *feed) Confirm(seq int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if end, _ := f.search(seq + 1); end > 0 {
		f.pipeline.store.Dequeue(f.platform.name, f.slots[0].Seq, seq)
		f.remove(0, end)
		f.full, f.confirmed = false, time.Now()
	}
}

// Said implements proxy.Feed.
func (f *feed) Said(m channels.Message) {
	if p := f.pipeline; p.await(f.platform) {
		p.said(f.platform, m, p.Settings().Config.Proxy())
	}
}

// add gives an event its place. Unless it is ready, resolve must follow.
func (f *feed) add(r *store.Record, item proxy.Item, ready bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	i, _ := f.search(item.Seq)
	f.slots = slices.Insert(f.slots, i, &slot{Item: item, arrived: r.Arrived, since: time.Now(), ready: ready})
	f.bytes += len(item.Event.Raw)
	for len(f.slots) > maxFeedLen || f.bytes > maxFeedBytes {
		if !f.shed() {
			break
		}
	}
	f.announce()
}

// resolve says what takes a message's place: an item, or with nil nothing.
func (f *feed) resolve(seq int64, item *proxy.Item) {
	f.mu.Lock()
	defer f.mu.Unlock()
	i, found := f.search(seq)
	switch {
	case !found:
		return
	case item == nil:
		f.remove(i, i+1)
	default:
		f.slots[i].Item, f.slots[i].ready = *item, true
	}
	f.announce()
}

// shed drops the oldest item that would wake nobody, or else the oldest. It
// reports false if all are still to be judged.
func (f *feed) shed() bool {
	i := slices.IndexFunc(f.slots, func(s *slot) bool { return s.ready && !s.Wake })
	if i < 0 {
		if i = slices.IndexFunc(f.slots, func(s *slot) bool { return s.ready }); i < 0 {
			return false
		}
	}
	if !f.full {
		f.full = true
		f.pipeline.log.Warn("the proxied assistant's queue is full; dropping the oldest events, chatter first",
			"platform", f.platform.name, "limit", maxFeedLen)
	}
	f.pipeline.store.Dequeue(f.platform.name, f.slots[i].Seq, f.slots[i].Seq)
	f.remove(i, i+1)
	return true
}

// revise replaces each item's event with what change returns, and drops the item for nil.
func (f *feed) revise(change func(proxy.Item) *channels.Event) {
	f.discard(func(s *slot) bool {
		e := change(s.Item)
		if e != nil {
			f.bytes += len(e.Raw) - len(s.Event.Raw)
			s.Event = *e
		}
		return e == nil
	})
}

// discard drops the items that fit.
func (f *feed) discard(fits func(*slot) bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i, s := range slices.Backward(f.slots) {
		if fits(s) {
			f.remove(i, i+1)
		}
	}
	f.announce()
}

// state returns the queue's length, and for how long the assistant has left a
// message that should wake it, taking nothing.
func (f *feed) state() (length int, stalled time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := slices.IndexFunc(f.slots, func(s *slot) bool { return s.Wake }); i >= 0 {
		stalled = min(time.Since(f.slots[i].since), time.Since(f.confirmed))
	}
	return len(f.slots), stalled
}

func (f *feed) search(seq int64) (int, bool) {
	return slices.BinarySearchFunc(f.slots, seq, func(s *slot, seq int64) int { return cmp.Compare(s.Seq, seq) })
}

func (f *feed) remove(from, to int) {
	for _, s := range f.slots[from:to] {
		f.bytes -= len(s.Event.Raw)
	}
	f.slots = slices.Delete(f.slots, from, to)
}

func (f *feed) announce() {
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}
