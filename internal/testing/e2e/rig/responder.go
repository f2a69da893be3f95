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

// A Responder is what a bridged Agent and a proxied Assistant have in common: it
// notes each Wake and answers it.
type Responder struct {
	t testing.TB

	mu     sync.Mutex
	wakes  []Wake
	answer func(Wake) string
	held   chan struct{}
}

// Answer sets what it says from now on. At first that is "Done.".
func (r *Responder) Answer(f func(Wake) string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = f
}

// Hold keeps it from answering until release is called.
func (r *Responder) Hold() (release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := make(chan struct{})
	r.held = held
	return func() { close(held) }
}

// Wakes lists its wakes so far.
func (r *Responder) Wakes() []Wake {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.wakes)
}

// WaitWakes waits for n wakes in all, and lists them.
func (r *Responder) WaitWakes(n int) []Wake {
	r.t.Helper()
	Until(r.t, fmt.Sprint(n, " wakes"), func() bool { return len(r.Wakes()) >= n })
	return r.Wakes()
}

func (r *Responder) think(ctx context.Context, w Wake) string {
	r.mu.Lock()
	r.wakes = append(r.wakes, w)
	answer, held := r.answer, r.held
	r.mu.Unlock()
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
