package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"gatebot/internal/platform/discordapi"
)

const (
	heartbeatInterval = 41250 * time.Millisecond // Discord's own
	// patience is how long a client may take to log in, to speak, or to take a frame.
	patience = 2 * heartbeatInterval
	// pongPatience is how long an answer to a ping is waited for.
	pongPatience = 2 * time.Second
	// ackDelay stands in for the way to Discord and back. discord.py notes a heartbeat
	// only after sending it, and takes a quicker answer for one to the heartbeat before.
	// Hermes then finds the socket 41 seconds slow, and reconnects every minute.
	ackDelay = 250 * time.Millisecond
	// maxClientFrame is Discord's limit.
	maxClientFrame = 4096
)

// A closing is the reason to close a socket, as its client is told it.
type closing struct {
	code   int
	reason string
}

func (c closing) Error() string { return fmt.Sprintf("%s (%d)", c.reason, c.code) }

// A socket is one connection from the assistant. One goroutine reads it and
// answers heartbeats, and another logs in and writes events.
//
// Each run of events is followed by a WebSocket ping that holds the last one's
// number, and the pong confirms them. Asking for a heartbeat would do the same,
// but clients count those against their 120 frames a minute.
type socket struct {
	*Proxy
	conn *websocket.Conn
	from netip.Addr
	base string

	alive context.Context
	end   context.CancelCauseFunc
	// drained is closed when nothing more will be read.
	drained chan struct{}

	logins   chan login
	loggedIn atomic.Bool
	serving  atomic.Pointer[session]
	sent     atomic.Int64
	writing  sync.Mutex
}

// Any origin will do, as a session needs the token.
var upgrader = websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}

// serveGateway sends plain text whatever compression is asked for, which
// clients accept.
func (p *Proxy) serveGateway(w http.ResponseWriter, r *http.Request) {
	if encoding := r.URL.Query().Get("encoding"); encoding != "" && encoding != "json" {
		refuse(w, http.StatusBadRequest, "gatebot's gateway speaks JSON only; connect with encoding=json")
		return
	}
	p.mu.Lock()
	if p.open.Err() == nil { // or else the client is only told why not
		p.running.Add(1)
		defer p.running.Done()
	}
	p.mu.Unlock()
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	k := &socket{Proxy: p, conn: conn, from: caller(r), base: baseURL(r), drained: make(chan struct{}), logins: make(chan login, 1)}
	k.alive, k.end = context.WithCancelCause(p.open)
	// The last pong is waited for, but a client that is stuck holds nothing up.
	context.AfterFunc(k.alive, func() { time.AfterFunc(pongPatience, func() { conn.Close() }) })
	go func() {
		defer close(k.drained)
		k.end(k.read())
	}()
	k.end(k.write())

	why, ok := errors.AsType[closing](context.Cause(k.alive))
	if !ok {
		why = closing{discordapi.CloseUnknown, ""}
	}
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(why.code, why.reason), time.Now().Add(pongPatience))
	<-k.drained
}

func (k *socket) read() error {
	k.conn.SetReadLimit(4 * maxClientFrame)
	k.conn.SetPongHandler(func(seq string) error {
		k.ack(seq)
		return nil
	})
	for {
		_ = k.conn.SetReadDeadline(time.Now().Add(patience))
		_, data, err := k.conn.ReadMessage()
		if s := k.serving.Load(); s != nil && websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway) {
			s.end(err)
		}
		if err != nil {
			return err
		}
		if k.alive.Err() != nil {
			continue
		}
		if err := k.handle(data); err != nil {
			k.end(err)
		}
	}
}

func (k *socket) handle(data []byte) error {
	var f discordapi.Frame
	if len(data) > maxClientFrame || json.Unmarshal(data, &f) != nil {
		return closing{discordapi.CloseBadPayload, "Error while decoding payload."}
	}
	switch f.Op {
	case discordapi.OpHeartbeat:
		k.ack(string(f.Data))
		time.AfterFunc(ackDelay, func() { _ = k.send(discordapi.OpHeartbeatAck, nil) }) // the reader finds a broken socket
	case discordapi.OpIdentify, discordapi.OpResume:
		l := login{resume: f.Op == discordapi.OpResume}
		switch {
		case json.Unmarshal(f.Data, &l) != nil:
			return closing{discordapi.CloseBadPayload, "Error while decoding payload."}
		case !k.authenticate(l.Token, k.from):
			return closing{discordapi.CloseBadToken, "Authentication failed."}
		case k.loggedIn.Swap(true):
			return closing{discordapi.CloseIdentifiedTwice, "Already authenticated."}
		}
		k.logins <- l
	case discordapi.OpPresence, discordapi.OpVoiceState,
		discordapi.OpRequestMembers, discordapi.OpRequestSounds, discordapi.OpRequestChannels:
		if !k.loggedIn.Load() {
			return closing{discordapi.CloseNotIdentified, "Not authenticated."}
		}
		if !k.Client.Relay(f) {
			return closing{discordapi.CloseRateLimited, "Rate limited."}
		}
	default:
		return closing{discordapi.CloseBadOpcode, "Unknown opcode."}
	}
	return nil
}

// ack ignores a number that this socket has not sent, such as an earlier session's.
func (k *socket) ack(number string) {
	seq, err := strconv.ParseInt(number, 10, 64)
	if s := k.serving.Load(); s != nil && err == nil && seq <= k.sent.Load() {
		s.ack(seq)
	}
}

func (k *socket) write() error {
	if k.alive.Err() != nil {
		return nil
	}
	if err := k.send(discordapi.OpHello, map[string]int64{"heartbeat_interval": heartbeatInterval.Milliseconds()}); err != nil {
		return err
	}
	for {
		var l login
		select {
		case l = <-k.logins:
		case <-time.After(patience):
			return closing{discordapi.CloseNotIdentified, "Not authenticated."}
		case <-k.alive.Done():
			return nil
		}
		begin := k.identify
		if l.resume {
			begin = k.resume
		}
		s, err := begin(k, l)
		if err != nil {
			return err
		}
		if s != nil {
			return k.stream(s)
		}
		k.loggedIn.Store(false)
		if err := k.send(discordapi.OpInvalidSession, false); err != nil {
			return err
		}
	}
}

func (k *socket) stream(s *session) error {
	k.serving.Store(s)
	defer context.AfterFunc(s.alive, func() { k.end(context.Cause(s.alive)) })()
	defer s.awaitResume(k)
	k.running.Go(func() { k.pump(k.alive, s) })
	for k.alive.Err() == nil {
		frames, changed := s.after(k.sent.Load())
		if err := k.sendEvents(s, frames); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-k.alive.Done():
		}
	}
	return nil
}

func (k *socket) sendEvents(s *session, frames []frame) error {
	for i, f := range frames {
		k.sent.Store(f.seq)
		event := fmt.Appendf(nil, `{"t":%s,"s":%d,"op":0,"d":%s}`, marshal(f.kind), f.seq, f.data)
		if err := k.sendRaw(event); err != nil {
			return err
		}
		if !f.barrier && i < len(frames)-1 {
			continue
		}
		if err := k.conn.WriteControl(websocket.PingMessage, strconv.AppendInt(nil, f.seq, 10), time.Now().Add(patience)); err != nil {
			return err
		}
		if f.barrier {
			ctx, cancel := context.WithTimeout(k.alive, pongPatience)
			s.await(ctx, f.seq, 1)
			cancel()
			if k.alive.Err() != nil {
				break
			}
		}
	}
	return nil
}

func (k *socket) send(op discordapi.Op, data any) error {
	return k.sendRaw(fmt.Appendf(nil, `{"t":null,"s":null,"op":%d,"d":%s}`, op, marshal(data)))
}

func (k *socket) sendRaw(data []byte) error {
	k.writing.Lock()
	defer k.writing.Unlock()
	_ = k.conn.SetWriteDeadline(time.Now().Add(patience))
	return k.conn.WriteMessage(websocket.TextMessage, data)
}
