// Package fakediscord is a local Discord for tests: REST v10, the gateway and
// the attachment host, over the real wire protocol. It has one server with one
// text channel to begin with, and shares no code with the client that it tests.
package fakediscord

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"
)

// The account and the server that every fake has.
const (
	Token      = "OTAwMDAwMDAwMDAwMDAwMDAx.fake00.discord-token-for-tests"
	BotID      = "900000000000000001" // also its application's id
	BotName    = "Ася"
	BotHandle  = "asya_bot"
	GuildID    = "900000000000000010"
	ChannelID  = "900000000000000011" // #general
	BotRoleID  = "900000000000000021" // the role that Discord manages for the bot
	TeamRoleID = "900000000000000022" // an ordinary role, which the bot holds too
)

// Tags as they stand in a message's text.
const (
	BotTag      = "<@" + BotID + ">"
	BotRoleTag  = "<@&" + BotRoleID + ">"
	TeamRoleTag = "<@&" + TeamRoleID + ">"
)

// patience is how long a Wait method waits before it fails the test.
const patience = 60 * time.Second

// An Object is a JSON object.
type Object = map[string]any

// A Server is a fake Discord. Its methods may be called at any time, from any
// goroutine, but those that wait only from the test's own.
type Server struct {
	// APIURL stands in for "https://discord.com/api".
	APIURL string

	t    testing.TB
	http *httptest.Server

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced by unlock
	lastID   uint64
	users    map[string]User
	channels map[string]*channel
	messages map[string]Object
	files    map[string][]byte
	nonces   map[string]Object
	sent     []Sent
	calls    []Call
	frames   []Frame
	faults   []*Fault

	sessions  map[string]*session
	sockets   map[*socket]bool
	down      bool
	denied    int
	heartbeat time.Duration
}

// New starts a server, which stops when the test ends.
func New(t testing.TB) *Server {
	s := &Server{
		t:         t,
		changed:   make(chan struct{}),
		users:     map[string]User{BotID: self, Alice.ID: Alice, Bob.ID: Bob, OtherBot.ID: OtherBot},
		channels:  map[string]*channel{ChannelID: {id: ChannelID, name: "general"}},
		messages:  map[string]Object{},
		files:     map[string][]byte{},
		nonces:    map[string]Object{},
		sessions:  map[string]*session{},
		sockets:   map[*socket]bool{},
		heartbeat: 41250 * time.Millisecond,
	}
	s.http = httptest.NewUnstartedServer(s.routes())
	s.APIURL = s.url("http", "/api")
	s.http.Start()
	t.Cleanup(func() {
		s.SetDown(true)
		s.http.CloseClientConnections()
		s.http.Close()
	})
	return s
}

func (s *Server) url(scheme, path string) string {
	return scheme + "://" + s.http.Listener.Addr().String() + path
}

// unlock releases the lock and wakes whoever waits for a change.
func (s *Server) unlock() {
	close(s.changed)
	s.changed = make(chan struct{})
	s.mu.Unlock()
}

// wait returns once done, which runs under the lock, reports true.
func (s *Server) wait(what string, done func() bool) {
	s.t.Helper()
	timeout := time.After(patience)
	for {
		s.mu.Lock()
		ok, changed := done(), s.changed
		s.mu.Unlock()
		if ok {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			s.t.Fatalf("fakediscord: gave up waiting for %s; the bot has sent %+v", what, s.Sent())
		}
	}
}

// newID returns a snowflake: it rises, and holds the present time.
func (s *Server) newID() string {
	const discordEpoch = 1420070400000
	s.lastID = max(s.lastID+1, uint64(time.Now().UnixMilli()-discordEpoch)<<22)
	return strconv.FormatUint(s.lastID, 10)
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000+00:00") }

func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

func respond(w http.ResponseWriter, status int, body any) {
	if body == nil {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body))
}
