package discordapi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"gatebot/channels"
)

// A Handle is what package channels/discord defines its Channel as. Code in this
// module converts a Channel to reach its client, which other programs cannot.
type Handle struct{ client *Client }

// NewHandle wraps a client.
func NewHandle(c *Client) Handle { return Handle{c} }

// Client returns the client that h wraps.
func (h Handle) Client() *Client { return h.client }

// An Observer hears the events that are not stored, as they arrive. Its methods
// are called one at a time and must not block.
type Observer interface {
	// Ready announces a new session, with its intents and its READY event.
	Ready(intents Intents, data []byte)
	Event(kind string, data []byte)
	// Failed says that the gateway has closed for good, with this code.
	Failed(code int)
}

// observers hear each event in turn.
type observers []Observer

func (all observers) Ready(intents Intents, data []byte) {
	for _, o := range all {
		o.Ready(intents, data)
	}
}

func (all observers) Event(kind string, data []byte) {
	for _, o := range all {
		o.Event(kind, data)
	}
}

func (all observers) Failed(code int) {
	for _, o := range all {
		o.Failed(code)
	}
}

// A RefusedError says that Discord will not grant some intents.
type RefusedError struct {
	Code int // the close code that it answers with
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("discord refuses these intents (%d)", e.Code)
}

// sharing is what the proxies ask of the gateway session.
type sharing struct {
	outbox  chan Frame
	widened chan struct{}

	mu        sync.Mutex
	observers observers
	base      Intents // what every session asks for
	wanted    Intents
	granted   Intents       // to the latest session
	refusal   int           // the code with which wanted was last cut back
	changed   chan struct{} // closed and replaced when wanted or granted changes
	presence  json.RawMessage
	relayed   bool // the assistant has sent something in this session
}

// outboxSize holds a member request for each server that one session can have.
const outboxSize = 2500

func newSharing() sharing {
	return sharing{
		outbox:  make(chan Frame, outboxSize),
		widened: make(chan struct{}, 1),
		base:    ownIntents,
		wanted:  ownIntents,
		changed: make(chan struct{}),
	}
}

// Observe adds an observer. It comes before Receive. Sessions then ask for
// every intent that needs no permission, so that few assistants need a new one.
func (c *Client) Observe(o Observer) {
	c.sharing.mu.Lock()
	defer c.sharing.mu.Unlock()
	c.sharing.observers = append(c.sharing.observers, o)
	c.sharing.base |= freeIntents
	c.sharing.wanted |= freeIntents
}

// FindChat says where a channel is, asking Discord if the gateway has not yet told.
func (c *Client) FindChat(ctx context.Context, channelID string) channels.Chat {
	c.lookUp(ctx, channelID)
	return c.Chat(channelID, "")
}

// Header returns the headers of a REST call as the bot.
func (c *Client) Header() http.Header {
	return http.Header{"Authorization": {"Bot " + c.token}, "User-Agent": {c.rest.UserAgent}}
}

// Relay queues a frame for Discord, and reports whether there was room. A
// presence is sent again in each new session.
func (c *Client) Relay(f Frame) bool {
	select {
	case c.sharing.outbox <- f:
		return true
	default:
		return false
	}
}

// Require returns once a session has had these intents, starting a new one if
// need be. It fails with a [*RefusedError], or when ctx ends.
func (c *Client) Require(ctx context.Context, intents Intents) error {
	s := &c.sharing
	if c.switchedOff(ctx, intents&^s.intents()) {
		return &RefusedError{CloseIntentsRefused}
	}
	s.mu.Lock()
	s.wanted |= intents
	s.mu.Unlock()
	select {
	case s.widened <- struct{}{}:
	default:
	}
	for {
		s.mu.Lock()
		wanted, granted, refusal, changed := s.wanted, s.granted, s.refusal, s.changed
		s.mu.Unlock()
		switch {
		case intents&^wanted != 0:
			return &RefusedError{refusal}
		case granted != 0 && intents&^granted == 0:
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// portalFlags has, for a privileged intent, the application flags that say it
// is switched on.
var portalFlags = map[Intents]int64{
	discordgo.IntentGuildPresences: 1<<12 | 1<<13,
	discordgo.IntentGuildMembers:   1<<14 | 1<<15,
}

// switchedOff spares the session an attempt that is sure to be refused.
func (c *Client) switchedOff(ctx context.Context, intents Intents) bool {
	if intents&(discordgo.IntentGuildPresences|discordgo.IntentGuildMembers) == 0 {
		return false
	}
	var app struct{ Flags *int64 }
	err := c.call(ctx, request{method: http.MethodGet, path: "/applications/@me", patience: 2 * time.Second}, &app)
	if err != nil || app.Flags == nil {
		return false
	}
	for intent, flags := range portalFlags {
		if intents&intent != 0 && *app.Flags&flags == 0 {
			return true
		}
	}
	return false
}

func (s *sharing) observer() Observer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.observers
}

func (s *sharing) intents() Intents {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.wanted
}

func (s *sharing) notify() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// begin records a new session. The observer hears of it before Require returns.
func (s *sharing) begin(intents Intents, ready []byte) {
	s.observer().Ready(intents, ready)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.granted, s.relayed = intents, false
	s.notify()
	// Frames that are still queued may hold a newer presence.
	if s.presence != nil && len(s.outbox) == 0 {
		select {
		case s.outbox <- Frame{Op: OpPresence, Data: s.presence}:
		default:
		}
	}
}

func (s *sharing) sent(f Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.Op == OpPresence {
		s.presence = f.Data
	} else {
		s.relayed = true
	}
}

// forgetPresence keeps a presence that Discord cannot read from being sent for ever.
func (s *sharing) forgetPresence() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.presence = nil
}

// retreat gives up what the assistant added to a session that was refused, and
// reports whether it had added anything. If not, the refusal is the gate's own.
func (s *sharing) retreat(refused Intents, code int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.relayed: // such as a request for members, without their intent
		s.relayed = false
		return true
	case refused == s.base:
		return false
	case refused == s.granted:
		s.wanted = s.base
	default:
		s.wanted = s.granted | s.base
	}
	s.refusal = code
	s.notify()
	return true
}
