package discord

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"gatebot/internal/proxy"
	fake "gatebot/internal/testing/fake/fakediscord"
)

const messages = "/channels/" + fake.ChannelID + "/messages"

// upload posts a message with a file, which comes first, as from discord.js.
func (r *rig) upload(payload string, file io.Reader) {
	const part = "--cut\r\nContent-Disposition: form-data; name=%q\r\n\r\n"
	body := io.MultiReader(strings.NewReader(fmt.Sprintf(part, "files[0]")), file,
		strings.NewReader(fmt.Sprintf("\r\n"+part+"%s\r\n--cut--\r\n", "payload_json", payload)))
	if resp, answer := r.request("POST", r.root+"/api/v10"+messages, fake.Token, "multipart/form-data; boundary=cut", body); resp.status != 200 {
		r.t.Fatalf("the upload got %d %s", resp.status, answer)
	}
}

func TestRoutes(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	for _, tt := range []struct {
		path, token string
		status      int
		want        string
	}{
		{"/api/v10/users/@me", fake.Token, 200, fake.BotHandle},
		{"/v10/users/@me", fake.Token, 200, fake.BotHandle},
		{"/api/v10/channels/1", fake.Token, 404, "Unknown Channel"},
		{"/api/v10/gateway/bot", fake.Token, 200, gatewayURL(r.root)},
		{"/api/gateway", "", 200, gatewayURL(r.root)},
		{"/api/v10/gateway/bot", "", 401, "gatebot serves only"},
		{"/api/v10/users/@me", "wrong", 401, "gatebot serves only"},
		{"/api/v10/webhooks/1/x/%2e%2e/%2e%2e/%2e%2e/users/@me", "", 404, "dot segment"},
		{"/files/0123/1/2/a.png", "", 404, "did not hand out"},
		{"/gateway?encoding=etf", "", 400, "encoding=json"},
		{"/users/@me", fake.Token, 404, "/api/v10"},
	} {
		if resp, body := r.request("GET", r.root+tt.path, tt.token, "", nil); resp.status != tt.status || !strings.Contains(body, tt.want) {
			t.Errorf("%s got %d %s, want %d with %q", tt.path, resp.status, body, tt.status, tt.want)
		}
	}
}

func TestAnotherMachineMustHaveShownTheToken(t *testing.T) {
	// The requests go straight to the handler, so no address here is ever dialled.
	for _, tt := range []struct{ peer, forwardedFor, want string }{
		{"127.0.0.1:1", "", "200 200 200"},
		{"192.0.2.1:1", "", "401 200 200"},
		{"192.0.2.1:1", "127.0.0.1", "401 200 200"},
		{"127.0.0.1:1", "127.0.0.1, 192.0.2.1", "401 200 200"}, // through a reverse proxy
	} {
		r := newRig(t, proxy.MarkHidden)
		call := func(method, route, token string) int {
			req, w := httptest.NewRequest(method, "/api/v10"+route, strings.NewReader(`{"content":"hi"}`)), httptest.NewRecorder()
			req.RemoteAddr = tt.peer
			req.Header.Set("Authorization", token)
			req.Header.Set("X-Forwarded-For", tt.forwardedFor)
			r.proxy.ServeHTTP(w, req)
			return w.Code
		}
		const followUp = "/webhooks/" + fake.BotID + "/interaction-token"
		got := fmt.Sprint(call("POST", followUp, ""), call("GET", "/gateway/bot", "Bot "+fake.Token), call("POST", followUp, ""))
		if got != tt.want {
			t.Errorf("from %s for %q got the statuses %s, want %s", tt.peer, tt.forwardedFor, got, tt.want)
		}
	}
}

func TestDiscordsErrorsReachTheAssistant(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	r.chat.Fail(fake.Fault{Method: "POST", Status: 429, RetryAfter: 1500 * time.Millisecond})
	resp, body := r.request("POST", r.root+"/api/v10"+messages, fake.Token, "application/json", strings.NewReader("{}"))
	if resp.status != 429 || resp.header.Get("Retry-After") != "2" || resp.header.Get("Via") == "" || !strings.Contains(body, `"retry_after":1.5`) {
		t.Errorf("a 429 came as %d %v %s", resp.status, resp.header, body)
	}
	r.chat.Fail(fake.Fault{Method: "POST", Late: true})
	if status, body := r.call("POST", messages, `{"content":"once"}`); status != 0 || len(r.chat.Sent()) != 1 {
		t.Errorf("a cut connection came as %d %s, and the chat has %+v", status, body, r.chat.Sent())
	}
}

func TestWhatTheAssistantSaysBecomesContext(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual)
	thread := r.chat.NewThread(fake.ChannelID, "plans")
	a.want("THREAD_CREATE")
	asked := r.chat.Post(fake.Message{Channel: thread, Text: "weather?"})
	inThread := "/channels/" + thread + "/messages"
	_, body := r.call("POST", inThread, `{"content":"which town?","message_reference":{"message_id":"`+asked+`"}}`)
	answer := inThread + "/" + parseObject([]byte(body)).text("id")
	r.call("PATCH", answer, `{"content":"which city?"}`)
	r.call("GET", answer, "")
	r.call("POST", "/interactions/1/token/callback?with_response=true", `{"type":4,"data":{"content":"pong"}}`)

	var got []string
	for _, m := range r.Posts() {
		got = append(got, fmt.Sprint(m.Text, " ", m.Chat.Topic == thread, m.ReplyTo != nil && m.ReplyTo.ID == asked, !m.Edited.IsZero()))
	}
	if got, want := strings.Join(got, "; "), "which town? true true false; which city? true true true; pong false false false"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAttachmentsComeThroughTheProxy(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	text := `{"url":"` + strings.TrimSuffix(r.chat.APIURL, "/api") + `/attachments/1"}`
	id := r.chat.Post(fake.Message{Text: text, Files: []fake.File{{Name: "мой отчёт.txt", Data: []byte("report")}}})
	link := column(r.connect(usual).hear(text).list("attachments"), "url")
	_, fetched := r.call("GET", messages+"/"+id, "")
	if again := column(parseObject([]byte(fetched)).list("attachments"), "proxy_url"); !strings.HasPrefix(link, r.root) || again != link {
		t.Fatalf("the links are %s and %s", link, again)
	}
	if resp, body := r.request("GET", link, fake.Token, "", nil); resp.status != http.StatusOK || body != "report" {
		t.Errorf("the download got %d %s", resp.status, body)
	}

	r.call("POST", messages, `{"content":"`+link+`"}`)
	public := r.chat.WaitSent(1)[0].Text
	if _, body := r.request("GET", public, "", "", nil); strings.HasPrefix(public, r.root) || body != "report" {
		t.Errorf("the chat got the link %s, which gives %q", public, body)
	}
}

func TestAttachmentsCanKeepDiscordsLinks(t *testing.T) {
	r := newRig(t, proxy.MarkHidden, func(cfg *Config) { cfg.DiscordLinks = true })
	id := r.chat.Post(fake.Message{Text: "look", Files: []fake.File{fake.Photo(nil)}})
	_, fetched := r.call("GET", messages+"/"+id, "")
	for _, m := range []object{r.connect(usual).hear("look"), parseObject([]byte(fetched))} {
		if link := column(m.list("attachments"), "url"); !strings.HasPrefix(link, strings.TrimSuffix(r.chat.APIURL, "api")+"attachments/") {
			t.Errorf("the link is %s", link)
		}
	}
}

// The bytes allocated are to stay far below the file's size, and the same for both.
func BenchmarkUpload(b *testing.B) {
	r := newRig(b, proxy.MarkHidden)
	for _, megabytes := range []int64{1, 9} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(megabytes << 20)
			for b.Loop() {
				r.upload("{}", io.LimitReader(rand.Reader, megabytes<<20))
			}
		})
	}
}
