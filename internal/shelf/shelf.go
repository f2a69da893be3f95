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

// A Shelf is safe for concurrent use. It may lose any history at any time.
type Shelf struct {
	mu     sync.Mutex
	file   *os.File // nil if it could not be made
	buffer [slotSize]byte
	end    int64
	free   []int64
	// era counts the times that the shelf was cleared.
	era int
}

// A Place is where one conversation keeps its history. The zero value is empty.
type Place struct {
	offset int64
	// size is zero while the history is not on the shelf.
	size, era int
	// taken is the history that Take last returned.
	taken *unpacked
}

// Holds reports whether a history was put in the place and not yet taken.
func (p *Place) Holds() bool { return p.size > 0 }

// New returns a shelf whose file is in dir, and has no name where the system allows that.
func New(dir string) *Shelf {
	file, err := os.CreateTemp(dir, "shelf")
	if err == nil {
		_ = os.Remove(file.Name())
	}
	return &Shelf{file: file}
}

// Put stores a history in an empty place, if it can. The entries that Take last
// returned for this place are reused afterwards, so the caller must keep none.
func (s *Shelf) Put(p *Place, h gate.History) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data := pack(s.buffer[:0], h, p.taken)
	p.taken.release()
	p.taken = nil
	if s.file == nil || len(data) > slotSize {
		return
	}
	if len(s.free) == 0 {
		s.free, s.end = append(s.free, s.end), s.end+slotSize
	}
	last := len(s.free) - 1
	if _, err := s.file.WriteAt(data, s.free[last]); err == nil {
		*p = Place{offset: s.free[last], size: len(data), era: s.era}
		s.free = s.free[:last]
	}
}

// Add does what History.Add would do to the history in a place, at far less cost
// than taking it. It reports whether it could.
func (s *Shelf) Add(p *Place, e *gate.Entry) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := codec{out: s.buffer[:0]}
	if c.entry(e); !s.has(p) || p.size+len(c.out) > slotSize {
		return false
	}
	_, err := s.file.WriteAt(c.out, p.offset+int64(p.size))
	if err == nil {
		p.size += len(c.out)
	}
	return err == nil
}

// has reports whether a place's history is still there. The caller holds s.mu.
func (s *Shelf) has(p *Place) bool { return p.Holds() && p.era == s.era }

// Take empties a place, and reports whether its history was still there.
func (s *Shelf) Take(p *Place) (h gate.History, ok bool) {
	data, ok := s.read(p)
	if s.Discard(p); ok {
		h, p.taken, ok = unpack(data)
	}
	return h, ok
}

func (s *Shelf) read(p *Place) (data string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.has(p) {
		return "", false
	}
	n, err := s.file.ReadAt(s.buffer[:p.size], p.offset)
	return string(s.buffer[:n]), err == nil
}

// Discard empties a place.
func (s *Shelf) Discard(p *Place) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.has(p) {
		s.free = append(s.free, p.offset)
	}
	*p = Place{}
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
