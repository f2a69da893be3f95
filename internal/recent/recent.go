// Package recent has a map that forgets, for what need not be known for ever.
package recent

import (
	"maps"
	"sync"
)

// A Map keeps at least its latest size entries, and at most twice as many. It
// is safe for concurrent use.
type Map[V any] struct {
	size int

	mu           sync.Mutex
	newer, older map[string]V
}

// New returns an empty map.
func New[V any](size int) *Map[V] { return &Map[V]{size: size, newer: map[string]V{}} }

// Put sets a key's value, and reports whether the key is new.
func (m *Map[V]) Put(key string, value V) (isNew bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, known := m.get(key)
	if m.newer[key] = value; len(m.newer) == m.size {
		m.newer, m.older = map[string]V{}, m.newer
	}
	return !known
}

// Get returns a key's value.
func (m *Map[V]) Get(key string) (value V, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.get(key)
}

func (m *Map[V]) get(key string) (value V, ok bool) {
	if value, ok = m.newer[key]; !ok {
		value, ok = m.older[key]
	}
	return value, ok
}

// All returns a copy of the entries.
func (m *Map[V]) All() map[string]V {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := map[string]V{}
	maps.Copy(all, m.older)
	maps.Copy(all, m.newer)
	return all
}
