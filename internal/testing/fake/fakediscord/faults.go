package fakediscord

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A Fault makes REST calls fail.
type Fault struct {
	// Method and Path choose the calls. Empty matches all, and Path any part of one.
	Method, Path string
	// Times is how many calls fail: one if zero, and all if negative.
	Times int
	// Status is the answer. Zero cuts the connection.
	Status int
	// Code is Discord's error code, and RetryAfter the wait that a 429 asks for.
	Code       int
	RetryAfter time.Duration
	// Late lets the call take effect first, so that only its answer is lost.
	Late bool
}

// Fail adds a fault.
func (s *Server) Fail(f Fault) {
	s.mu.Lock()
	defer s.unlock()
	if f.Times == 0 {
		f.Times = 1
	}
	s.faults = append(s.faults, &f)
}

// Heal removes every fault.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.unlock()
	s.faults = nil
}

func (s *Server) faultFor(c Call) *Fault {
	if s.down {
		return &Fault{Status: http.StatusServiceUnavailable}
	}
	for _, f := range s.faults {
		if f.Times != 0 && (f.Method == "" || f.Method == c.Method) && strings.Contains(c.Path, f.Path) {
			f.Times--
			return f
		}
	}
	return nil
}

func (f *Fault) strike(w http.ResponseWriter) {
	if f.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	body := Object{"message": http.StatusText(f.Status), "code": f.Code}
	if f.Status == http.StatusTooManyRequests {
		body["retry_after"], body["global"] = f.RetryAfter.Seconds(), false
		w.Header().Set("Via", "1.1 google") // without it, clients take a 429 for a ban
		w.Header().Set("Retry-After", strconv.Itoa(int(f.RetryAfter.Seconds())+1))
	}
	respond(w, f.Status, body)
}

// SetDown starts or ends an outage, in which sockets are cut and every request
// gets a 503. Sessions survive it.
func (s *Server) SetDown(down bool) {
	s.mu.Lock()
	s.down = down
	s.unlock()
	if down {
		s.Cut()
	}
}

// DenyIntents switches privileged intents off, as in the developer portal.
func (s *Server) DenyIntents(intents int) {
	s.mu.Lock()
	defer s.unlock()
	s.denied = intents
}

// SetHeartbeat sets the interval that new sockets are told.
func (s *Server) SetHeartbeat(interval time.Duration) {
	s.mu.Lock()
	defer s.unlock()
	s.heartbeat = interval
}

// Cut drops every socket with no close frame. Sessions can be resumed.
func (s *Server) Cut() {
	s.eachSocket(func(k *socket) {
		k.detach()
		_ = k.conn.Close()
	})
}

// Stall leaves every socket open, but sends nothing more on it.
func (s *Server) Stall() {
	s.eachSocket(func(k *socket) {
		k.stalled = true
		k.detach()
	})
}

// CloseGateway closes every socket with a close code.
func (s *Server) CloseGateway(code int) {
	s.eachSocket(func(k *socket) { k.close(code) })
}

// AskReconnect tells every socket to reconnect and resume (op 7).
func (s *Server) AskReconnect() {
	s.eachSocket(func(k *socket) {
		k.send(encode(Object{"op": 7, "d": nil}))
		k.detach()
	})
}

// InvalidateSessions forgets every session (op 9). What is said from then until
// the bot identifies again can be had only from the history.
func (s *Server) InvalidateSessions() {
	s.mu.Lock()
	defer s.unlock()
	clear(s.sessions)
	for k := range s.sockets {
		k.send(encode(Object{"op": 9, "d": false}))
		k.session = nil
	}
}

// SendFrame sends any bytes as a frame on every socket.
func (s *Server) SendFrame(frame string) {
	s.eachSocket(func(k *socket) { k.send([]byte(frame)) })
}

func (s *Server) eachSocket(do func(*socket)) {
	s.mu.Lock()
	defer s.unlock()
	for k := range s.sockets {
		do(k)
	}
}
