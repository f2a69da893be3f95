package shelf

import (
	"slices"
	"sync"

	"gatebot/gate"
)

// An unpacked history is entries and the bytes that each was read from. An
// entry never changes, so only a new one has to be packed again.
type unpacked struct {
	entries []gate.Entry
	packed  []string
}

// spare saves the collector what would be a third of all that a message allocates.
var spare = sync.Pool{New: func() any { return new(unpacked) }}

func (u *unpacked) release() {
	if u != nil {
		clear(u.entries)
		clear(u.packed)
		spare.Put(u)
	}
}

// find returns the place of e itself, from a place on, or -1.
func (u *unpacked) find(e *gate.Entry, from int) int {
	for i := from; u != nil && i < len(u.entries); i++ {
		if e == &u.entries[i] {
			return i
		}
	}
	return -1
}

// pack appends h to out. was is what h has grown from, or nil.
func pack(out []byte, h gate.History, was *unpacked) []byte {
	c := codec{out: out}
	c.count(len(h))
	next := 0
	for _, e := range h {
		if i := was.find(e, next); i >= 0 {
			c.out, next = append(c.out, was.packed[i]...), i+1
		} else {
			c.entry(e)
		}
	}
	return c.out
}

// unpack reads what pack wrote, and adds any entries that follow it.
func unpack(data string) (h gate.History, u *unpacked, ok bool) {
	defer func() { ok = recover() == nil }() // only if the disk gave back other bytes
	c := codec{reading: true, in: data}
	n := min(c.count(0), len(data))
	if u = spare.Get().(*unpacked); cap(u.entries) > 2*n {
		u = new(unpacked) // a short history that stays in memory must not hold a long one's room
	}
	u.entries, u.packed = slices.Grow(u.entries[:0], n)[:n], slices.Grow(u.packed[:0], n)[:n]
	entries := make(gate.History, n, n+2) // room for a request and its answer
	for i := range entries {
		start := c.in
		entries[i] = &u.entries[i]
		c.entry(entries[i])
		u.packed[i] = start[:len(start)-len(c.in)]
	}
	for c.in != "" {
		added := new(gate.Entry)
		c.entry(added)
		entries = entries.Add(added)
	}
	return entries, u, true
}
