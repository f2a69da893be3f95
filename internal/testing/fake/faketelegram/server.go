// Package faketelegram is a local Bot API server for tests and benchmarks. It
// shares no code with gatebot's own Telegram packages, so that they cannot
// agree on a mistake.
//
//	tg := faketelegram.New(t) // point the bot at tg.URL, with faketelegram.Token
//	family, lera := faketelegram.Group(-1001), faketelegram.Person(7, "Lera")
//	question := tg.Say(family, lera, "@asya_bot weather?")
//	answer := tg.WaitSent(1)[0]
//	tg.Say(family, lera, "and tomorrow?", faketelegram.ReplyTo(answer.Message))
package faketelegram

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// Token is the only token that the server accepts.
const Token = "4242:fake-Telegram_token"

// patience is how long the Wait methods wait before they fail the test.
const patience = time.Minute

// Bot is the account that Token belongs to.
var Bot = User{ID: 4242, IsBot: true, FirstName: "Ася", Username: "asya_bot"}

// A Server is Telegram as one bot sees it. Its methods may be called
// concurrently, except that those which wait belong on the test's goroutine.
type Server struct {
	// URL is the API's root.
	URL string

	t    testing.TB
	done chan struct{}

	mu       sync.Mutex
	changed  chan struct{} // nil unless someone waits; closed on any change
	queue    []update      // not yet confirmed
	nextID   int64
	allowed  []string
	poller   int // counts polls, so that one knows when another has replaced it
	webhook  string
	privacy  bool
	localDir string
	lastID   map[int64]int // of a message, by chat
	chats    map[int64]Chat
	moved    map[int64]int64
	messages map[messageKey]Message
	files    map[string][]byte
	faults   []*fault
	calls    []Call
	sent     []Sent
	stream   func(Sent)

	reactions []Reaction // the bot's own
}

type messageKey struct {
	chat int64
	id   int
}

// New starts a server on loopback, which stops when the test ends.
func New(t testing.TB) *Server {
	s := &Server{
		t: t, done: make(chan struct{}), nextID: 1000,
		lastID: map[int64]int{}, chats: map[int64]Chat{}, moved: map[int64]int64{},
		messages: map[messageKey]Message{}, files: map[string][]byte{},
	}
	server := httptest.NewServer(s)
	s.URL = server.URL
	t.Cleanup(func() {
		close(s.done)
		server.Close()
	})
	return s
}

// ServeHTTP answers Bot API calls and file downloads.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, download := strings.CutPrefix(r.URL.Path, "/file")
	path, isBot := strings.CutPrefix(path, "/bot")
	token, method, _ := strings.Cut(path, "/")
	switch {
	case !isBot || !strings.Contains(token, ":"):
		Fault{Status: http.StatusNotFound}.write(w)
	case token != Token:
		Fault{Status: http.StatusUnauthorized}.write(w)
	case download:
		s.download(w, r, method)
	default:
		s.call(w, r, method)
	}
}

func (s *Server) call(w http.ResponseWriter, r *http.Request, method string) {
	call, err := readCall(r, method)
	if err != nil {
		badRequest(err.Error()).write(w)
		return
	}
	injected := s.record(call)
	if injected != nil && !injected.AfterEffect {
		injected.write(w)
		return
	}
	result, refusal := s.answer(r.Context(), call)
	switch {
	case injected != nil:
		injected.write(w)
	case refusal != nil:
		refusal.write(w)
	default:
		body, ok := result.(json.RawMessage)
		if !ok {
			body = marshal(result)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(append([]byte(`{"ok":true,"result":`), body...), '}'))
	}
}

// SetPrivacy turns privacy mode on or off, as far as getMe tells.
func (s *Server) SetPrivacy(on bool) {
	defer s.change()()
	s.privacy = on
}

// SetLocal makes this a server of one's own in local mode, which serves no
// files: getFile saves each under dir, and gives its absolute path.
func (s *Server) SetLocal(dir string) {
	defer s.change()()
	s.localDir = dir
}

// SetWebhook sets a webhook, which blocks polling. An empty url deletes it.
func (s *Server) SetWebhook(url string) {
	defer s.change()()
	s.webhook = url
}

// Stream is for benchmarks. From now on the server keeps no calls or messages,
// and hands each message that the bot sends to f, which must be quick and must
// not call the server.
func (s *Server) Stream(f func(Sent)) {
	defer s.change()()
	s.stream = f
}

// change takes the lock, and returns the function that wakes whoever waits and
// releases it.
func (s *Server) change() (done func()) {
	s.mu.Lock()
	return func() {
		if s.changed != nil {
			close(s.changed)
			s.changed = nil
		}
		s.mu.Unlock()
	}
}

// await reports whether ready, which runs under the lock, became true in time.
func (s *Server) await(cancel <-chan struct{}, timeout time.Duration, ready func() bool) bool {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	for {
		s.mu.Lock()
		if ready() {
			s.mu.Unlock()
			return true
		}
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
			continue
		case <-timer.C:
		case <-cancel:
		case <-s.done:
		}
		return false
	}
}

func marshal(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // a test passed something that is not JSON
	}
	return data
}
