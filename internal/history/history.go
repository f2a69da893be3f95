// Package history keeps the conversations' last messages in memory. What it
// lets go of, it reads from the store again.
package history

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gatebot/gate"
	"gatebot/internal/store"
)

const (
	// maxBytes bounds all histories together: about a thousand full ones.
	maxBytes = 48 << 20
	// entryBytes is what an entry holds besides its text.
	entryBytes = 800
	maxIdle    = 10 * time.Minute
)

// A Cache holds the histories. It is safe for concurrent use. A change must be
// queued in the store before it is made here.
type Cache struct {
	*Erasures
	store *store.Store
	bytes atomic.Int64
	// Full gets a value when it is time to call Trim.
	Full chan struct{}

	mu    sync.Mutex
	byKey map[string]*conversation
}

type conversation struct {
	// users and used are guarded by Cache.mu.
	users int
	used  time.Time

	mu sync.Mutex
	// entries is whole only once it is loaded.
	entries gate.History
	loaded  bool
	bytes   int64
	// seen is the last Seq that each agent has been shown.
	seen map[string]int64
}

// New returns an empty cache.
func New(s *store.Store) *Cache {
	return &Cache{Erasures: newErasures(), store: s, Full: make(chan struct{}, 1), byKey: map[string]*conversation{}}
}

// Get returns a conversation's history. With an error, it is only what came
// since the store could last be read.
func (c *Cache) Get(key string) (h gate.History, err error) {
	err = c.use(key, func(conv *conversation) { h = slices.Clone(conv.entries) })
	return h, err
}

// Before returns the history as it was when a message came.
func (c *Cache) Before(ctx context.Context, key string, seq int64) (gate.History, error) {
	records, err := c.store.Recent(ctx, key, seq, Len)
	return c.left(key, store.History(records)), err
}

// Len is how many messages a full history has.
const Len = 50

// Add puts a message at the end of its conversation's history. One that is
// already there only gets its new verdict.
func (c *Cache) Add(r *store.Record) {
	_ = c.use(r.Conversation, func(conv *conversation) {
		switch r = c.Left(r); {
		case r == nil:
		case conv.revise(r.Seq, func(v *gate.Verdict) { *v = r.Verdict }):
		case r.Seq == 0 || len(conv.entries) < Len || r.Seq > conv.entries[0].Seq: // else it has scrolled away
			c.set(conv, conv.entries.Add(r.Entry()))
		}
	})
}

func (conv *conversation) revise(seq int64, change func(*gate.Verdict)) (found bool) {
	i := slices.IndexFunc(conv.entries, func(e *gate.Entry) bool { return e.Seq == seq })
	if i >= 0 {
		conv.entries[i] = new(*conv.entries[i]) // others may be reading the old one
		change(&conv.entries[i].Verdict)
	}
	return i >= 0
}

// Revise changes the verdict on a message.
func (c *Cache) Revise(key string, seq int64, change func(*gate.Verdict)) {
	_ = c.use(key, func(conv *conversation) { conv.revise(seq, change) })
}

// Seen returns the last Seq that an agent has been shown in a conversation.
func (c *Cache) Seen(key, agent string) (seq int64) {
	_ = c.use(key, func(conv *conversation) { seq = conv.seen[agent] })
	return seq
}

// MarkSeen records that an agent has been shown a conversation up to a Seq.
func (c *Cache) MarkSeen(key, agent string, seq int64) {
	_ = c.use(key, func(conv *conversation) { conv.seen[agent] = max(conv.seen[agent], seq) })
}

// Purge takes what has been erased, and what arrived before a time, out of one
// conversation's history, or with "" out of all.
func (c *Cache) Purge(key string, before time.Time) {
	keys := []string{key}
	if key == "" {
		c.mu.Lock()
		keys = slices.Collect(maps.Keys(c.byKey))
		c.mu.Unlock()
	}
	expired := func(e *gate.Entry) bool { return e.Arrived.Before(before) }
	for _, key := range keys {
		_ = c.use(key, func(conv *conversation) { c.set(conv, slices.DeleteFunc(c.left(key, conv.entries), expired)) })
	}
}

// Trim lets go of the idle histories, and of as many others as it takes to make room.
func (c *Cache) Trim(ctx context.Context) {
	start := time.Now()
	if c.store.Sync(ctx) != nil {
		return // memory is all that there is
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, conv := range c.byKey {
		stored := conv.users == 0 && conv.used.Before(start)
		if stored && (start.Sub(conv.used) > maxIdle || c.bytes.Load() > maxBytes*9/10) {
			c.bytes.Add(-conv.bytes)
			delete(c.byKey, key)
		}
	}
}

// use runs do on a conversation, also if its history cannot be read.
func (c *Cache) use(key string, do func(*conversation)) error {
	c.mu.Lock()
	conv := c.byKey[key]
	if conv == nil {
		conv = &conversation{seen: map[string]int64{}}
		c.byKey[key] = conv
	}
	conv.users++
	c.mu.Unlock()

	conv.mu.Lock()
	err := c.load(key, conv)
	do(conv)
	conv.mu.Unlock()

	c.mu.Lock()
	defer c.mu.Unlock()
	conv.users, conv.used = conv.users-1, time.Now()
	return err
}

func (c *Cache) load(key string, conv *conversation) error {
	if conv.loaded {
		return nil
	}
	records, err := c.store.Latest(context.Background(), key)
	if err != nil {
		return err
	}
	h := store.History(records)
	for _, e := range conv.entries { // added while the store could not be read
		if h.Find(e.Message.Chat, e.Message.ID) == nil {
			h = h.Add(e)
		}
	}
	c.set(conv, c.left(key, h))
	conv.loaded = true
	for _, r := range records {
		conv.seen[r.Agent] = max(conv.seen[r.Agent], r.Through)
	}
	return nil
}

// set replaces a conversation's entries, and counts their bytes.
func (c *Cache) set(conv *conversation, entries gate.History) {
	was := conv.bytes
	conv.entries, conv.bytes = entries, entryBytes
	for _, e := range conv.entries {
		m := &e.Message
		text := len(m.Text) + len(m.Transcript)
		for _, embed := range m.Embeds {
			text += len(embed)
		}
		if m.ReplyTo != nil {
			text += len(m.ReplyTo.Text)
		}
		conv.bytes += entryBytes + int64(text)
	}
	if c.bytes.Add(conv.bytes-was) > maxBytes {
		select {
		case c.Full <- struct{}{}:
		default:
		}
	}
}

// left returns a history without what has been erased.
func (c *Cache) left(key string, h gate.History) (kept gate.History) {
	for _, e := range h {
		if r := c.Left(store.EntryRecord(key, e)); r != nil {
			kept = append(kept, r.Entry())
		}
	}
	return kept
}
