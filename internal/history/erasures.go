package history

import (
	"sync"

	"gatebot/channels"
	"gatebot/internal/recent"
	"gatebot/internal/store"
)

// Erasures remembers what was forgotten or deleted. Whatever is on its way to an
// agent is checked against it, so that no copy in memory, and no row that the
// store has yet to erase, gets through.
type Erasures struct {
	deleted *recent.Map[struct{}]

	mu        sync.RWMutex
	forgotten []*store.Erasure
}

func newErasures() *Erasures { return &Erasures{deleted: recent.New[struct{}](20_000)} }

// Forget adds a chat or a person.
func (e *Erasures) Forget(erasure *store.Erasure) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.forgotten = append(e.forgotten, erasure)
}

// Delete adds a message that was deleted in its chat.
func (e *Erasures) Delete(chat channels.Chat, id string) {
	e.deleted.Put(deletedKey(chat, id), struct{}{})
}

func (e *Erasures) isDeleted(chat channels.Chat, id string) bool {
	_, deleted := e.deleted.Get(deletedKey(chat, id))
	return deleted
}

func deletedKey(chat channels.Chat, id string) string {
	return chat.Platform + store.MessageKey(chat, id)
}

// Left returns what is left of a record: itself, a copy without a quote, or nil.
func (e *Erasures) Left(r *store.Record) *store.Record {
	switch m := r.Event.Message; {
	case m == nil:
	case r.Event.Kind == store.KindDeleted || e.isDeleted(m.Chat, m.ID):
		return nil
	default:
		r = r.WithoutQuotes(func(q *channels.Quote) bool { return e.isDeleted(m.Chat, q.ID) })
	}
	return e.Remembered(r)
}

// Remembered is like Left, but applies only Forget and not Delete.
func (e *Erasures) Remembered(r *store.Record) *store.Record {
	e.mu.RLock()
	defer e.mu.RUnlock()
	for _, erasure := range e.forgotten {
		if r = erasure.Apply(r); r == nil {
			break
		}
	}
	return r
}

// Forgets counts the calls to Forget.
func (e *Erasures) Forgets() int {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return len(e.forgotten)
}
