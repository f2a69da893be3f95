package discordapi

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

const (
	handshakeTimeout = 20 * time.Second
	// maxFrame is far above the largest server's GUILD_CREATE.
	maxFrame = 64 << 20
	// relayQuota is the assistant's share of the 120 frames that Discord allows
	// a minute. It is counted over half of one, so that no window holds more.
	relayQuota, relayWindow = 36, 30 * time.Second
)

var (
	errReconnect      = errors.New("asked to reconnect")
	errInvalidSession = errors.New("the session is no longer valid")
	errNoHello        = errors.New("the gateway did not say hello")
)

// A socket is one connection to the gateway. The goroutine that calls serve
// reads it; a second keeps up the heartbeat whatever the first is waiting for.
type socket struct {
	*gateway
	conn    *websocket.Conn
	writing sync.Mutex
	seq     atomic.Int64
	acked   atomic.Bool
	// live is closed at READY or RESUMED.
	live    chan struct{}
	setLive func()
}

func newSocket(g *gateway, conn *websocket.Conn) *socket {
	k := &socket{gateway: g, conn: conn, live: make(chan struct{})}
	k.setLive = sync.OnceFunc(func() { close(k.live) })
	k.seq.Store(g.session.seq)
	return k
}

func (k *socket) serve(ctx context.Context) error {
	// Discord ends a session whose socket closes with 1000, and keeps any other.
	stop := context.AfterFunc(ctx, func() { k.close(websocket.CloseNormalClosure) })
	defer stop()
	interval, err := k.greet()
	if err != nil {
		k.close(CloseUnknown)
		return err
	}
	done, intents := make(chan struct{}), k.session.intents
	var keeper sync.WaitGroup
	keeper.Go(func() { k.keep(done, interval, intents) })
	err = k.read(ctx)
	if ctx.Err() != nil {
		k.close(websocket.CloseNormalClosure)
	}
	k.close(CloseUnknown)
	close(done)
	keeper.Wait()
	k.session.seq = k.seq.Load()
	return err
}

func (k *socket) close(code int) {
	_ = k.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(time.Second))
	_ = k.conn.Close()
}

// send leaves a failure for the reader to find.
func (k *socket) send(op Op, data any) {
	k.writing.Lock()
	defer k.writing.Unlock()
	_ = k.conn.SetWriteDeadline(time.Now().Add(handshakeTimeout))
	if k.conn.WriteJSON(map[string]any{"op": op, "d": data}) != nil {
		// The reader may yet find the close code that explains it.
		_ = k.conn.NetConn().SetReadDeadline(time.Now().Add(time.Second))
	}
}

// greet waits for Hello, logs in, and returns the heartbeat interval.
func (k *socket) greet() (time.Duration, error) {
	k.conn.SetReadLimit(maxFrame)
	_ = k.conn.SetReadDeadline(time.Now().Add(handshakeTimeout))
	var hello struct {
		Op   Op `json:"op"`
		Data struct {
			Interval float64 `json:"heartbeat_interval"`
		} `json:"d"`
	}
	if err := k.conn.ReadJSON(&hello); err != nil {
		return 0, err
	}
	interval := time.Duration(hello.Data.Interval * float64(time.Millisecond))
	if hello.Op != OpHello || interval < time.Millisecond {
		return 0, errNoHello
	}
	if k.session.id != "" {
		k.send(OpResume, map[string]any{"token": k.token, "session_id": k.session.id, "seq": k.session.seq})
	} else {
		k.send(OpIdentify, map[string]any{
			"token": k.token, "intents": k.session.intents, "large_threshold": 250,
			"properties": map[string]string{"os": runtime.GOOS, "browser": "gatebot", "device": "gatebot"},
		})
		k.nextIdentify = time.Now().Add(identifyGap)
	}
	return interval, nil
}

// keep sends heartbeats and the assistant's frames. It closes a socket that has
// gone silent, or whose session lacks intents that are now wanted.
func (k *socket) keep(done <-chan struct{}, interval time.Duration, intents Intents) {
	beat, refill := time.NewTicker(interval), time.NewTicker(relayWindow)
	defer beat.Stop()
	defer refill.Stop()
	k.acked.Store(true)
	live, quota := k.live, relayQuota
	var replace <-chan time.Time
	for {
		var relayed <-chan Frame
		if live == nil && quota > 0 {
			relayed = k.sharing.outbox
		}
		select {
		case <-done:
			return
		case <-live:
			live = nil
		case <-refill.C:
			quota = relayQuota
		case f := <-relayed:
			quota--
			k.sharing.sent(f)
			k.send(f.Op, f.Data)
		case <-k.sharing.widened:
			// This session serves until Discord will allow the next.
			replace = time.After(time.Until(k.nextIdentify))
		case <-replace:
			if k.sharing.intents() != intents {
				k.close(websocket.CloseNormalClosure)
			}
		case <-beat.C:
			if !k.acked.Swap(false) {
				k.close(CloseUnknown)
			}
			k.heartbeat()
		}
	}
}

func (k *socket) heartbeat() {
	var seq any
	if n := k.seq.Load(); n > 0 {
		seq = n
	}
	k.send(OpHeartbeat, seq)
}

func (k *socket) isLive() bool {
	select {
	case <-k.live:
		return true
	default:
		return false
	}
}

func (k *socket) read(ctx context.Context) error {
	for {
		_, data, err := k.conn.ReadMessage()
		if err != nil {
			return err
		}
		var f Frame
		if json.Unmarshal(data, &f) != nil {
			k.log.Warn("skipped a malformed frame from Discord", "bytes", len(data))
			continue
		}
		switch f.Op {
		case OpDispatch:
			err = k.dispatch(ctx, f)
		case OpHeartbeat:
			k.heartbeat()
		case OpHeartbeatAck:
			if k.acked.Store(true); k.isLive() {
				err = k.enqueue(ctx, dispatch{kind: caughtUp})
			}
		case OpReconnect:
			err = errReconnect
		case OpInvalidSession:
			if err = errInvalidSession; string(f.Data) != "true" {
				k.session.id = ""
			}
		}
		if err != nil {
			return err
		}
	}
}

func (k *socket) dispatch(ctx context.Context, f Frame) error {
	if f.Seq > 0 {
		k.seq.Store(f.Seq)
	}
	switch {
	case stored(f.Kind):
		return k.enqueue(ctx, dispatch{kind: f.Kind, data: f.Data, id: k.session.id + ":" + strconv.FormatInt(f.Seq, 10)})
	case f.Kind == "READY":
		var r ready
		if json.Unmarshal(f.Data, &r) != nil || r.SessionID == "" {
			return errMalformed
		}
		k.session.id, k.session.resumeURL = r.SessionID, r.ResumeURL
		k.directory.setSelf(r.User, r.Application.ID)
		k.sharing.begin(k.session.intents, f.Data)
		k.cameAlive()
		return k.enqueue(ctx, dispatch{kind: f.Kind, data: f.Data})
	case f.Kind == "RESUMED":
		k.cameAlive()
		return nil
	}
	k.directory.learn(f.Kind, f.Data)
	k.sharing.observer().Event(f.Kind, f.Data)
	if f.Kind == "GUILD_CREATE" {
		return k.enqueue(ctx, dispatch{kind: f.Kind, data: f.Data})
	}
	return nil
}

func (k *socket) cameAlive() {
	if k.outage.Swap(nil) != nil {
		k.log.Info("Discord's gateway is back")
	}
	k.failures = 0
	_ = k.conn.SetReadDeadline(time.Time{})
	k.setLive()
}

// enqueue waits only when the queue is full. Discord then holds what follows,
// and gives it on this socket or on a resume.
func (k *socket) enqueue(ctx context.Context, d dispatch) error {
	select {
	case k.out <- d:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
