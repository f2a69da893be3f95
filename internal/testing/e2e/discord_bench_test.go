package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/fakediscord"
)

// BenchmarkDiscordProxyLatency times a text message from Discord to a connected
// client ("in"), and the client's answer ("out"), taking turns between a direct
// connection and the proxy. The builtin model judges every message.
func BenchmarkDiscordProxyLatency(b *testing.B) {
	platform, bare := rig.NewDiscord(b), fakediscord.New(b)
	gatebot := rig.Start(b, platform.Config())
	direct := newTimedSession(b, bare, strings.TrimSuffix(bare.APIURL, "/api"))
	proxied := newTimedSession(b, platform.Server, gatebot.URL+"/proxy/main/discord")
	compareLatency(b, gatebot, direct.exchange, proxied.exchange)
}

type timedSession struct {
	b      *testing.B
	chat   *fakediscord.Server
	root   string
	socket *websocket.Conn
}

func newTimedSession(b *testing.B, chat *fakediscord.Server, root string) *timedSession {
	socket, resp, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(root, "http")+"/gateway?v=10", nil)
	if err != nil {
		b.Fatal(err)
	}
	resp.Body.Close()
	b.Cleanup(func() { socket.Close() })
	s := &timedSession{b: b, chat: chat, root: root, socket: socket}
	s.send(fakediscord.OpIdentify, fakediscord.Object{"token": fakediscord.Token, "intents": 1 | 1<<9 | fakediscord.IntentMessageContent})
	s.await("GUILD_CREATE")
	return s
}

func (s *timedSession) send(op int, data any) {
	if err := s.socket.WriteJSON(fakediscord.Object{"op": op, "d": data}); err != nil {
		s.b.Fatal(err)
	}
}

// await reads up to the frame that holds text.
func (s *timedSession) await(text string) {
	for {
		_, frame, err := s.socket.ReadMessage()
		if err != nil {
			s.b.Fatal(err)
		}
		if strings.Contains(string(frame), text) {
			return
		}
	}
}

func (s *timedSession) exchange(i int) (in, out time.Duration) {
	texts := []string{"morning all, who is home for dinner tonight?", "ахаха, ну ты даёшь", "какая завтра погода в Казани?"}
	s.send(fakediscord.OpHeartbeat, nil)
	s.await(`"op":11`)
	time.Sleep(5 * time.Millisecond) // for the last exchange to settle

	// Each has a sender of its own, so none is passed as the last one's continuation.
	start := time.Now()
	s.await(s.chat.Say(fakediscord.User{ID: fmt.Sprint(10_000 + i), Name: "Lera"}, texts[i%len(texts)]))
	in = time.Since(start)

	url := s.root + "/api/v10/channels/" + fakediscord.ChannelID + "/messages"
	req, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(`{"content":"Sunny, 21 °C."}`))
	req.Header = http.Header{"Authorization": {"Bot " + fakediscord.Token}, "Content-Type": {"application/json"}}
	start = time.Now()
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		s.b.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, resp.Body)
	resp.Body.Close()
	out = time.Since(start)
	wantEqual(s.b, "status", resp.StatusCode, http.StatusOK)
	return in, out
}
