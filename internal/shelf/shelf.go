// Package shelf keeps idle conversations' histories in a scratch file, so that
// memory does not grow with the number of chats. Taking one back costs a small
// fraction of reading it from the store, which remains the only record.
package shelf

import (
	"os"
	"sync"

	"gatebot/gate"
)

// slotSize is the room for one history. The file is sparse, so what a history
// does not fill takes no disk.
const slotSize = 64 << 10

type slot [slotSize]byte

var buffers = sync.Pool{New: func() any { return new(slot) }}

// A Shelf is safe for concurrent use. It may lose any history at any time.
type Shelf struct {
	mu   sync.Mutex
	file *os.File // nil if it could not be made
	end  int64
	free []int64
	// era counts the times that the shelf was cleared.
	era int
}

// A Ticket gets a history back, once.
type Ticket struct {
	offset    int64
	size, era int
}

// New returns a shelf whose file is in dir, and has no name where the system allows that.
func New(dir string) *Shelf {
	file, err := os.CreateTemp(dir, "shelf")
	if err == nil {
		_ = os.Remove(file.Name())
	}
	return &Shelf{file: file}
}

// Put stores a history. It returns nil if it cannot.
func (s *Shelf) Put(h gate.History) *Ticket {
	buffer := buffers.Get().(*slot)
	defer buffers.Put(buffer)
	data := pack(buffer[:], h)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil || len(data) > slotSize {
		return nil
	}
	if len(s.free) == 0 {
		s.free, s.end = append(s.free, s.end), s.end+slotSize
	}
	last := len(s.free) - 1
	t := &Ticket{offset: s.free[last], size: len(data), era: s.era}
	if _, err := s.file.WriteAt(data, t.offset); err != nil {
		return nil
	}
	s.free = s.free[:last]
	return t
}

// Take removes a history from the shelf, and reports whether it was still there.
func (s *Shelf) Take(t *Ticket) (gate.History, bool) {
	buffer := buffers.Get().(*slot)
	defer buffers.Put(buffer)
	data := buffer[:t.size]
	if !s.remove(t, data) {
		return nil, false
	}
	return unpack(string(data))
}

// Discard frees a history's place.
func (s *Shelf) Discard(t *Ticket) { s.remove(t, nil) }

func (s *Shelf) remove(t *Ticket, into []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.era != s.era {
		return false
	}
	s.free = append(s.free, t.offset)
	_, err := s.file.ReadAt(into, t.offset)
	return err == nil
}

// Clear erases all that the shelf holds or has held.
func (s *Shelf) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.era, s.end, s.free = s.era+1, 0, nil
	if s.file != nil {
		_ = s.file.Truncate(0)
	}
}

// Close deletes the file.
func (s *Shelf) Close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
