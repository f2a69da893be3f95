package rig

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A Wake is one time that an agent was made to think.
type Wake struct {
	// Key is a bridged turn's idempotency key.
	Key       string
	Addressed bool
	// Messages is what it is to answer, and Context what else it was told since its last Wake.
	Messages, Context []Heard
}

// Heard is a message as an agent got it.
type Heard struct {
	ID, Author, Text string
	Time             time.Time
	Media            int
	// Data is the first attachment, where the agent is sent that.
	Data []byte
}

// IDs lists the messages to answer.
func (w Wake) IDs() (ids []string) {
	for _, m := range w.Messages {
		ids = append(ids, m.ID)
	}
	return ids
}

// Text is what those messages say.
func (w Wake) Text() string {
	var lines []string
	for _, m := range w.Messages {
		lines = append(lines, m.Text)
	}
	return strings.Join(lines, "\n")
}

// A Mind is what a bridged Agent and a proxied Assistant have in common: it
// notes each Wake and answers it.
type Mind struct {
	t testing.TB

	mu     sync.Mutex
	wakes  []Wake
	answer func(Wake) string
	held   chan struct{}
}

// Answer sets what it says from now on. At first that is "Done.".
func (m *Mind) Answer(f func(Wake) string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answer = f
}

// Hold keeps it from answering until release is called.
func (m *Mind) Hold() (release func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	held := make(chan struct{})
	m.held = held
	return func() { close(held) }
}

// Wakes lists its wakes so far.
func (m *Mind) Wakes() []Wake {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.wakes)
}

// WaitWakes waits for n wakes in all, and lists them.
func (m *Mind) WaitWakes(n int) []Wake {
	m.t.Helper()
	Until(m.t, fmt.Sprint(n, " wakes"), func() bool { return len(m.Wakes()) >= n })
	return m.Wakes()
}

func (m *Mind) think(ctx context.Context, w Wake) string {
	m.mu.Lock()
	m.wakes = append(m.wakes, w)
	answer, held := m.answer, m.held
	m.mu.Unlock()
	if held != nil {
		select {
		case <-held:
		case <-ctx.Done():
		}
	}
	if answer == nil {
		return "Done."
	}
	return answer(w)
}
