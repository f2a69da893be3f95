package discord

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"gatebot/channels"
	"gatebot/internal/platform/discordapi"
	"gatebot/internal/proxy"
)

// idleProxy returns a proxy that has no connection, for tests that make no request.
func idleProxy(f *testing.F) *Proxy {
	client, err := discordapi.New("token", "http://127.0.0.1:1/api", nil)
	if err != nil {
		f.Fatal(err)
	}
	return New(Config{Client: client, Me: channels.Identity{ID: "1"}, Mark: proxy.MarkTyped})
}

func FuzzPresent(f *testing.F) {
	f.Add(`{"id":"900000000000000005","guild_id":"2","content":"hi","mentions":[null,7],"referenced_message":{"poll":{}}}`, true)
	f.Add(`{"content":"\"url\":\"http://127.0.0.1:1/attachments/a","attachments":[{"url":"http://127.0.0.1:1/attachments/a?b\u0026"}]}`, false)
	p := idleProxy(f)
	const base = `http://127.0.0.1:2/"`
	f.Fuzz(func(t *testing.T, raw string, wake bool) {
		if !json.Valid([]byte(raw)) {
			return
		}
		local := p.localLinks([]byte(raw), base)
		if !json.Valid(local) || parseObject(local).text("content") != parseObject([]byte(raw)).text("content") {
			t.Fatalf("local links gave %s", local)
		}
		if back := p.publicLinks(local, base); !strings.Contains(raw, "/files/") && string(back) != raw {
			t.Errorf("public links gave %s", back)
		}
		pr := presenter{Proxy: p, to: &session{intents: 1 << 9, self: marshal(map[string]string{"id": "1"})}}
		_, data := pr.present(proxy.Item{Event: channels.Event{Kind: discordapi.MessageCreate, Raw: local}, Wake: wake})
		if !json.Valid(data) || wake && !pr.mentioned(parseObject(data)) {
			t.Errorf("present gave %s", data)
		}
	})
}

func FuzzWorld(f *testing.F) {
	f.Add(`{"guilds":[{"id":"1"}]}`, `{"id":"1","member_count":1,"members":[{"user":{"id":"2"}},null]}`,
		"GUILD_MEMBER_ADD", `{"guild_id":"1","user":{"id":"3"}}`)
	f.Add(`null`, `{"id":"1","roles":7}`, "GUILD_ROLE_UPDATE", `{"guild_id":"1","role":[]}`)
	f.Fuzz(func(t *testing.T, ready, guild, kind, event string) {
		w := newWorld([]byte(ready))
		w.apply("GUILD_CREATE", parseObject([]byte(guild)))
		w.apply(kind, parseObject([]byte(event)))
		greeting, guilds := w.greeting(usual)
		for _, data := range append(guilds, marshal(greeting)) {
			if !json.Valid(data) {
				t.Errorf("the greeting holds %q", data)
			}
		}
	})
}

func FuzzSwapReader(f *testing.F) {
	const alias, id = "900000000002097157", "123123123123123123"
	f.Add([]byte("a"), uint16(32<<10-9))
	f.Add([]byte(alias+"9"), uint16(0))
	f.Fuzz(func(t *testing.T, noise []byte, padding uint16) {
		body := strings.Repeat("x", int(padding)) + alias + string(noise) + alias
		want := strings.ReplaceAll(body, alias, id)
		for _, pieces := range []func(io.Reader) io.Reader{iotest.DataErrReader, iotest.OneByteReader, iotest.HalfReader} {
			got, err := io.ReadAll(&swapReader{ReadCloser: io.NopCloser(pieces(bytes.NewBufferString(body))), swaps: swaps{alias: {id: id}}})
			if err != nil || string(got) != want {
				t.Errorf("got %q, %v", bytes.TrimLeft(got, "x"), err)
			}
		}
	})
}
