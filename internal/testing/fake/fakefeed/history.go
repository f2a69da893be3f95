// Package fakefeed stands in for the store behind a proxy.Feed. Each test brings
// its own queue.
package fakefeed

import (
	"slices"
	"sync"
	"time"

	"gatebot/channels"
	"gatebot/internal/proxy"
)

// A History is what a feed keeps of an assistant's conversations.
type History struct {
	mu       sync.Mutex
	requests map[string][]proxy.Request
	said     []channels.Message
	declined []string
	kinds    []string
}

// Add notes an item that the assistant is to get.
func (h *History) Add(item proxy.Item) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m := item.Event.Message; item.Wake && m != nil {
		if h.requests == nil {
			h.requests = map[string][]proxy.Request{}
		}
		h.requests[m.Chat.Key()] = append(h.requests[m.Chat.Key()], proxy.Request{ID: m.ID, Time: time.Now(), Guess: item.Guess})
	}
}

// Requests is as in proxy.Feed.
func (h *History) Requests(chat channels.Chat) []proxy.Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests[chat.Key()])
}

// Said is as in proxy.Feed.
func (h *History) Said(m channels.Message) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.said = append(h.said, m)
	for i, r := range h.requests[m.Chat.Key()] {
		if m.Edited.IsZero() && (m.ReplyTo == nil || m.ReplyTo.ID == r.ID) {
			h.requests[m.Chat.Key()][i].Answered = true
		}
	}
}

// Declined is as in proxy.Feed.
func (h *History) Declined(chat channels.Chat, id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, r := range h.requests[chat.Key()] {
		if r.ID == id {
			h.requests[chat.Key()][i].Declined = true
			h.declined = append(h.declined, id)
		}
	}
}

// Subscribe is as in proxy.Feed.
func (h *History) Subscribe(kinds []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.kinds = kinds
}

// Subscribed is as in proxy.Feed.
func (h *History) Subscribed() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.kinds
}

// Posts lists what the assistant has said.
func (h *History) Posts() []channels.Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.said)
}

// Declines lists the ids of the declined messages.
func (h *History) Declines() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.declined)
}
