package discord

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"gatebot/channels"
	"gatebot/internal/platform/discordapi"
	"gatebot/internal/proxy"
	fake "gatebot/internal/testing/fake/fakediscord"
	"gatebot/internal/testing/fake/fakefeed"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	testPatience = time.Minute
	usual        = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages | discordgo.IntentMessageContent
)

// A rig is a proxy on a fake Discord, with a feed in place of the gate. There a
// message with "wake" passes, one with "guess" as a guess, one with "hide" is withheld, one with "slow" waits
// for release, and "resend" stands for the first message again.
type rig struct {
	fakefeed.History
	t     testing.TB
	chat  *fake.Server
	proxy *Proxy
	root  string

	mu        sync.Mutex
	items     []proxy.Item
	confirmed int64
	released  bool
	forbidden bool
	changed   chan struct{}
}

func newRig(t testing.TB, mark proxy.Mark, changes ...func(*Config)) *rig {
	r := &rig{t: t, chat: fake.New(t), changed: make(chan struct{})}
	client, err := discordapi.New(fake.Token, r.chat.APIURL, nil)
	r.must(err)
	me, err := client.Identify(t.Context())
	r.must(err)
	cfg := Config{
		Client: client, Me: me, Feed: r, Mark: mark, Log: slog.New(slog.DiscardHandler),
		Name: "main", Interactions: NewInteractions(r.allowed, func(channels.Chat, string) string { return "main" }),
	}
	for _, change := range changes {
		change(&cfg)
	}
	r.proxy = New(cfg)
	server := httptest.NewServer(http.StripPrefix("/proxy/main/discord", r.proxy))
	r.root = server.URL + "/proxy/main/discord"
	var receiving sync.WaitGroup
	receiving.Go(func() { _ = client.Receive(t.Context(), "", r.accept) })
	t.Cleanup(func() {
		receiving.Wait()
		r.proxy.Close()
		server.Close()
	})
	r.chat.WaitConnected()
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) change(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
	close(r.changed)
	r.changed = make(chan struct{})
}

// watch waits until done, which runs under the lock, reports true or ctx ends.
func (r *rig) watch(ctx context.Context, done func() bool) bool {
	for {
		r.mu.Lock()
		ok, changed := done(), r.changed
		r.mu.Unlock()
		if ok {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), testPatience)
	defer cancel()
	if !r.watch(ctx, done) {
		r.t.Fatalf("gave up waiting for %s", what)
	}
}

func (r *rig) waitQueued(n int) {
	r.t.Helper()
	r.until("the feed to fill", func() bool { return len(r.items) >= n })
}

func (r *rig) waitConfirmed(n int64) {
	r.t.Helper()
	r.until("a confirmation", func() bool { return r.confirmed == n })
}

func says(e channels.Event, word string) bool {
	return e.Message != nil && bytes.Contains(e.Raw, []byte(word))
}

func (r *rig) accept(_ context.Context, b channels.Batch) error {
	r.change(func() {
		for _, e := range b.Events {
			item := proxy.Item{Seq: int64(len(r.items) + 1), Event: e, Wake: says(e, "wake") || says(e, "guess"), Guess: says(e, "guess")}
			if says(e, "resend") {
				item.Resend = &r.items[0].Event
			}
			if !says(e, "hide") && !slices.ContainsFunc(r.items, func(old proxy.Item) bool { return old.Event.Key == e.Key }) {
				r.items = append(r.items, item)
				r.Add(item)
			}
		}
	})
	return nil
}

func (r *rig) Next(ctx context.Context, after int64, limit int) (ready []proxy.Item) {
	r.watch(ctx, func() bool {
		for _, item := range r.items[max(after, r.confirmed):] {
			if len(ready) == limit || says(item.Event, "slow") && !r.released {
				break
			}
			ready = append(ready, item)
		}
		return ready != nil
	})
	return ready
}

func (r *rig) Confirm(seq int64) { r.change(func() { r.confirmed = max(r.confirmed, seq) }) }

func (*rig) Number(map[int64]int64) {}

func (*rig) LastNumber() int64 { return 0 }

func (r *rig) allowed(channels.Chat) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.forbidden
}

// A response has no status if the connection failed.
type response struct {
	status int
	header http.Header
}

func (r *rig) request(method, url, token, contentType string, body io.Reader) (response, string) {
	req, err := http.NewRequest(method, url, body)
	r.must(err)
	req.Header.Set("Content-Type", contentType)
	if req.Close = true; token != "" {
		req.Header.Set("Authorization", "Bot "+token)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return response{}, err.Error()
	}
	defer resp.Body.Close()
	data, _ := io.ReadAll(resp.Body)
	return response{resp.StatusCode, resp.Header}, string(data)
}

func (r *rig) call(method, route, body string) (int, string) {
	resp, answer := r.request(method, r.root+"/api/v10"+route, fake.Token, "application/json", strings.NewReader(body))
	return resp.status, answer
}

// An assistant is a gateway client that the test drives frame by frame.
type assistant struct {
	*rig
	conn    *websocket.Conn
	session string
	seq     int64
	guild   object
	// silent stops the pongs, as if what it reads had been lost on the way.
	silent bool
}

func (r *rig) dial() *assistant {
	r.t.Helper()
	conn, resp, err := websocket.DefaultDialer.Dial(gatewayURL(r.root)+"/?v=10&encoding=json&compress=zlib-stream", nil)
	r.must(err)
	resp.Body.Close()
	context.AfterFunc(r.t.Context(), func() { conn.Close() })
	a, pong := &assistant{rig: r, conn: conn}, conn.PingHandler()
	conn.SetPingHandler(func(data string) error {
		if a.silent {
			return nil
		}
		return pong(data)
	})
	a.wantOp(discordapi.OpHello)
	return a
}

func (r *rig) connect(intents discordapi.Intents) *assistant {
	r.t.Helper()
	return r.dial().identify(intents)
}

func (a *assistant) identify(intents discordapi.Intents) *assistant {
	a.t.Helper()
	a.send(discordapi.OpIdentify, fake.Object{"token": fake.Token, "intents": intents})
	ready := a.want("READY")
	if got := ready.text("resume_gateway_url"); got != gatewayURL(a.root) {
		a.t.Errorf("a resume would go to %s", got)
	}
	a.session, a.guild = ready.text("session_id"), a.want("GUILD_CREATE")
	return a
}

func (r *rig) resume(session string, seq int64) *assistant {
	a := r.dial()
	a.session, a.seq = session, seq
	a.send(discordapi.OpResume, fake.Object{"token": "Bot " + fake.Token, "session_id": session, "seq": seq})
	return a
}

func (a *assistant) send(op discordapi.Op, data any) {
	a.must(a.conn.WriteJSON(discordapi.Frame{Op: op, Data: marshal(data)}))
}

func (a *assistant) read() (f discordapi.Frame, err error) {
	_ = a.conn.SetReadDeadline(time.Now().Add(testPatience))
	err = a.conn.ReadJSON(&f)
	return f, err
}

func (a *assistant) wantOp(op discordapi.Op) discordapi.Frame {
	a.t.Helper()
	f, err := a.read()
	if err != nil || f.Op != op {
		a.t.Fatalf("got op %d %s %s, %v; want op %d", f.Op, f.Kind, f.Data, err, op)
	}
	return f
}

// want returns the next event, which must be of this kind and next in number.
func (a *assistant) want(kind string) object {
	a.t.Helper()
	f := a.wantOp(discordapi.OpDispatch)
	if a.seq++; f.Kind != kind || f.Seq != a.seq {
		a.t.Fatalf("got %s number %d, want %s number %d: %s", f.Kind, f.Seq, kind, a.seq, f.Data)
	}
	return parseObject(f.Data)
}

func (a *assistant) hear(text string) object {
	a.t.Helper()
	m := a.want("MESSAGE_CREATE")
	if m.text("content") != text {
		a.t.Fatalf("heard %q, want %q", m.text("content"), text)
	}
	return m
}

func (a *assistant) wantClose(code int) {
	a.t.Helper()
	f, err := a.read()
	if closed, ok := errors.AsType[*websocket.CloseError](err); !ok || closed.Code != code {
		a.t.Errorf("got op %d %s, %v; want close code %d", f.Op, f.Kind, err, code)
	}
}

// beat sends a heartbeat and reads its answer, and with it any ping before it.
func (a *assistant) beat(seq any) {
	a.t.Helper()
	a.send(discordapi.OpHeartbeat, seq)
	a.wantOp(discordapi.OpHeartbeatAck)
}

// column returns a field of each item in a list, as text.
func column(items []json.RawMessage, path ...string) string {
	var values []string
	for _, item := range items {
		values = append(values, parseObject(item).text(path...))
	}
	return strings.Join(values, " ")
}
