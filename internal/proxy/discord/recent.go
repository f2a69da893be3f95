package discord

import (
	"maps"
	"sync"
)

// A recent is a map that keeps at least its latest size entries, and at most
// twice as many. It is safe for concurrent use.
type recent[V any] struct {
	size int

	mu           sync.Mutex
	newer, older map[string]V
}

func newRecent[V any](size int) *recent[V] { return &recent[V]{size: size, newer: map[string]V{}} }

func (r *recent[V]) put(key string, value V) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.newer[key] = value; len(r.newer) == r.size {
		r.newer, r.older = map[string]V{}, r.newer
	}
}

func (r *recent[V]) get(key string) (value V, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if value, ok = r.newer[key]; !ok {
		value, ok = r.older[key]
	}
	return value, ok
}

func (r *recent[V]) all() map[string]V {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := map[string]V{}
	maps.Copy(all, r.older)
	maps.Copy(all, r.newer)
	return all
}
