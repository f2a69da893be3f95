package discord

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"gatebot/internal/platform/discordapi"
	"gatebot/internal/proxy"
)

const (
	// window is how far the feed may run ahead of the assistant. It bounds the
	// messages that an interaction can find in front of it.
	window = 128
	// maxUnacked bounds the events kept for a resume. Beyond it the assistant
	// must identify again, which costs it no message.
	maxUnacked = 10_000
	// resumePatience is how long a session, with the text in it, outlives its socket.
	resumePatience = time.Minute
)

// A session is the assistant's view of the gateway. It outlives its socket, and
// keeps each event until the assistant is known to have read it.
type session struct {
	id      string
	intents discordapi.Intents
	base    string          // the proxy's URL
	self    json.RawMessage // the bot's user
	feed    proxy.Feed

	alive context.Context
	end   context.CancelCauseFunc

	pumping sync.Mutex
	pumped  int64 // the Seq of the last item taken from the feed

	mu      sync.Mutex
	socket  *socket // the latest
	last    int64   // the number of the latest frame
	unacked []frame
	changed chan struct{} // closed and replaced when unacked changes
}

// A frame is an event under our own number.
type frame struct {
	seq  int64
	kind string
	data json.RawMessage
	// item is the place in the feed that is confirmed with it, if any.
	item int64
	// barrier says that the assistant is to read it before it is sent more.
	barrier bool
}

func (s *session) push(f frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.unacked) >= maxUnacked {
		s.end(closing{discordapi.CloseTimedOut, "too many events are unread"})
	}
	if s.alive.Err() != nil {
		return
	}
	s.last++
	f.seq = s.last
	s.unacked = append(s.unacked, f)
	s.notify()
}

// skip confirms an item that is not sent, once the frames before it are acknowledged.
func (s *session) skip(item int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch n := len(s.unacked); {
	case s.alive.Err() != nil: // an item before it may not have been pushed
	case n > 0:
		s.unacked[n-1].item = item
	default:
		s.feed.Confirm(item)
	}
}

// ack says that the assistant has read every frame up to seq.
func (s *session) ack(seq int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	read := s.unacked[:s.count(seq)]
	var item int64
	for _, f := range read {
		item = max(item, f.item)
	}
	if item > 0 {
		s.feed.Confirm(item)
	}
	s.unacked = slices.Delete(s.unacked, 0, len(read))
	s.notify()
}

// count returns how many of the unacked frames have a number up to seq.
func (s *session) count(seq int64) int {
	acked := s.last - int64(len(s.unacked))
	return int(min(max(seq, acked), s.last) - acked)
}

// after returns the unacked frames beyond seq.
func (s *session) after(seq int64) ([]frame, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.unacked[s.count(seq):]), s.changed
}

// await waits until fewer than n frames up to seq are unacked, or ctx ends.
func (s *session) await(ctx context.Context, seq int64, n int) {
	for {
		s.mu.Lock()
		done, changed := s.count(seq) < n, s.changed
		s.mu.Unlock()
		if done {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (s *session) reached(seq int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return seq >= 0 && seq <= s.last
}

func (s *session) notify() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// awaitResume ends the session unless another socket soon takes k's place.
func (s *session) awaitResume(k *socket) {
	time.AfterFunc(resumePatience, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.socket == k {
			s.end(closing{discordapi.CloseTimedOut, "the session was not resumed"})
			s.unacked = nil
		}
	})
}

// moveTo gives the session to k, which may be nil. It returns once the socket
// before has said all that it received, and reports whether that was still open.
func (s *session) moveTo(k *socket) bool {
	s.mu.Lock()
	old := s.socket
	s.socket = k
	s.mu.Unlock()
	if old == nil {
		return false
	}
	open := old.alive.Err() == nil
	old.end(closing{discordapi.CloseTimedOut, "another connection has taken over"})
	<-old.drained
	return open
}
