package fakediscord

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// The privileged intents.
const (
	IntentMembers        = 1 << 1
	IntentPresences      = 1 << 8
	IntentMessageContent = 1 << 15
)

// Opcodes that a bot sends.
const (
	OpHeartbeat      = 1
	OpIdentify       = 2
	OpPresence       = 3
	OpResume         = 6
	OpRequestMembers = 8
)

// A Frame is something that the bot sent over the gateway.
type Frame struct {
	Op   int             `json:"op"`
	Data json.RawMessage `json:"d"`
	// Time is when it arrived.
	Time time.Time `json:"-"`
}

// A session outlives its socket, and keeps all its events for a resume.
type session struct {
	id      string
	intents int
	log     [][]byte
	socket  *socket
}

func (n *session) send(kind string, data any) {
	frame := encode(Object{"op": 0, "t": kind, "s": len(n.log) + 1, "d": data})
	n.log = append(n.log, frame)
	if n.socket != nil {
		n.socket.send(frame)
	}
}

// A socket's queue has no bound, so that a bot that reads slowly holds up no test.
type socket struct {
	conn    *websocket.Conn
	session *session
	resumer bool // it came to resume_gateway_url
	stalled bool
	queue   [][]byte
	code    int // close with this once the queue is empty
	wake    chan struct{}
}

func (k *socket) send(frame []byte) {
	if !k.stalled && k.code == 0 {
		k.queue = append(k.queue, frame)
		k.nudge()
	}
}

func (k *socket) close(code int) {
	k.code = code
	k.detach()
	k.nudge()
}

func (k *socket) detach() {
	if k.session != nil && k.session.socket == k {
		k.session.socket = nil
	}
}

func (k *socket) nudge() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

func (s *Server) serveGateway(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	k := &socket{conn: conn, resumer: strings.HasPrefix(r.URL.Path, "/resume"), wake: make(chan struct{}, 1)}
	s.mu.Lock()
	s.sockets[k] = true
	k.send(encode(Object{"op": 10, "d": Object{"heartbeat_interval": s.heartbeat.Milliseconds()}}))
	switch {
	case s.down:
		k.close(websocket.CloseTryAgainLater)
	case r.URL.Query().Get("v") != "10":
		k.close(4012)
	}
	s.unlock()

	done := make(chan struct{})
	defer close(done)
	go s.write(k, done)
	err = s.read(k)

	s.mu.Lock()
	defer s.unlock()
	k.detach()
	delete(s.sockets, k)
	if k.session != nil && websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway) {
		delete(s.sessions, k.session.id)
	}
}

func (s *Server) write(k *socket, done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-k.wake:
		}
		s.mu.Lock()
		queue, code := k.queue, k.code
		k.queue = nil
		s.mu.Unlock()
		for _, frame := range queue {
			_ = k.conn.WriteMessage(websocket.TextMessage, frame)
		}
		if code != 0 {
			_ = k.conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""))
			_ = k.conn.SetReadDeadline(time.Now().Add(time.Second))
			return
		}
	}
}

func (s *Server) read(k *socket) error {
	for {
		_, data, err := k.conn.ReadMessage()
		if err != nil {
			return err
		}
		f := Frame{Time: time.Now()}
		s.mu.Lock()
		if len(data) > 4096 || json.Unmarshal(data, &f) != nil {
			k.close(4002)
		} else if k.code == 0 {
			s.frames = append(s.frames, f)
			s.handle(k, f)
		}
		s.unlock()
	}
}

// A request has the fields of every frame that the fake acts on.
type request struct {
	Token     string `json:"token"`
	Intents   int    `json:"intents"`
	SessionID string `json:"session_id"`
	Seq       int    `json:"seq"`
	Nonce     string `json:"nonce"`
}

func (s *Server) handle(k *socket, f Frame) {
	var r request
	_ = json.Unmarshal(f.Data, &r)
	login := f.Op == OpIdentify || f.Op == OpResume
	switch {
	case f.Op == OpHeartbeat:
		k.send(encode(Object{"op": 11}))
	case login && strings.TrimPrefix(r.Token, "Bot ") != Token:
		k.close(4004)
	case login && k.session != nil:
		k.close(4005)
	case f.Op == OpIdentify:
		s.identify(k, r.Intents)
	case f.Op == OpResume:
		s.resume(k, r)
	case k.session == nil:
		k.close(4003)
	case f.Op == OpRequestMembers:
		members := []Object{}
		for _, u := range s.users {
			members = append(members, u.member())
		}
		k.session.send("GUILD_MEMBERS_CHUNK", Object{"guild_id": GuildID, "members": members, "chunk_index": 0, "chunk_count": 1, "nonce": r.Nonce})
	}
}

func (s *Server) identify(k *socket, intents int) {
	switch {
	case intents < 0 || intents >= 1<<26:
		k.close(4013)
		return
	case intents&s.denied != 0:
		k.close(4014)
		return
	}
	n := &session{id: "session-" + s.newID(), intents: intents, socket: k}
	k.session, s.sessions[n.id] = n, n
	n.send("READY", Object{
		"v": 10, "user": self.object(), "session_id": n.id, "resume_gateway_url": s.url("ws", "/resume"),
		"guilds": []Object{{"id": GuildID, "unavailable": true}}, "private_channels": []Object{},
		"application": Object{"id": BotID, "flags": s.application()["flags"]},
	})
	if intents&1 != 0 {
		n.send("GUILD_CREATE", s.guildCreate())
	}
}

func (s *Server) resume(k *socket, r request) {
	n := s.sessions[r.SessionID]
	switch {
	case n == nil || !k.resumer:
		k.send(encode(Object{"op": 9, "d": false}))
	case r.Seq < 0 || r.Seq > len(n.log):
		k.close(4007)
	default:
		k.session, n.socket = n, k
		for _, frame := range n.log[r.Seq:] {
			k.send(frame)
		}
		n.send("RESUMED", Object{})
	}
}

func (s *Server) dispatch(kind string, data any) {
	o, _ := data.(Object)
	need := intentFor(kind, o != nil && o["guild_id"] == nil)
	for _, n := range s.sessions {
		switch {
		case n.intents&need != need:
		case need == 1<<9 && n.intents&IntentMessageContent == 0 && o["content"] != nil:
			n.send(kind, withoutContent(o))
		default:
			n.send(kind, data)
		}
	}
}

func intentFor(kind string, private bool) int {
	shift := 0
	if private {
		shift = 3
	}
	switch {
	case strings.HasPrefix(kind, "MESSAGE_REACTION"):
		return 1 << (10 + shift)
	case strings.HasPrefix(kind, "MESSAGE_"):
		return 1 << (9 + shift)
	case kind == "TYPING_START":
		return 1 << (11 + shift)
	case kind == "PRESENCE_UPDATE":
		return IntentPresences
	case strings.HasPrefix(kind, "GUILD_MEMBER_"):
		return IntentMembers
	}
	return 0
}

func withoutContent(message Object) Object {
	mentions, _ := message["mentions"].([]Object)
	if authorID(message) == BotID || slices.ContainsFunc(mentions, func(u Object) bool { return u["id"] == BotID }) {
		return message
	}
	blank := Object{"content": "", "attachments": []Object{}, "embeds": []Object{}, "components": []Object{}}
	for key, value := range message {
		if blank[key] == nil {
			blank[key] = value
		}
	}
	return blank
}
