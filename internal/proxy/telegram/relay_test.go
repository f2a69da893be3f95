package telegram

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"gatebot/channels"
	"gatebot/internal/proxy"
	fake "gatebot/internal/testing/fake/faketelegram"
)

func TestWhatNeverGoesUpstream(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	for path, want := range map[string]string{
		"/bot4242:wrong/getMe":                      `"error_code":401`,
		"/bot/getUpdates":                           `"error_code":401`,
		"/file/bot4242:wrong/files/a":               `"error_code":401`,
		"/TOKEN/getMe":                              `"error_code":404`,
		"/botTOKEN/?method=logOut":                  `"error_code":404`,
		"/botTOKEN//getUpdates":                     `"error_code":404`,
		"/file/botTOKEN/../../bot1:a/getMe":         `"error_code":404`,
		"/botTOKEN/setWebhook?url=https://a.test/b": "polling",
		"/botTOKEN/setWebhook?url=":                 `"result":true`,
		"/botTOKEN/deleteWebhook":                   `"result":true`,
		"/botTOKEN/test/getUpdates":                 `"result":[]`,
		"/botTOKEN/test/logOut":                     `"result":true`,
		"/botTOKEN/LogOut":                          `"result":true`,
		"/botTOKEN/%63lose/":                        `"result":true`,
	} {
		if _, body := r.post(path, "", nil); !strings.Contains(body, want) {
			t.Errorf("%s gave %s, want %s", path, body, want)
		}
	}
	if calls := r.tg.Calls(""); calls != nil {
		t.Errorf("Telegram got %v", calls)
	}
}

func TestWhatTheAssistantSaysIsHeard(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	topic := r.tg.Topic(family, fake.Bot, "Food")
	r.tg.Say(topic, lera, "weather?")
	r.call("sendChatAction", `{"chat_id":-1001,"action":"typing"}`)
	r.call("sendMessage", `{"chat_id":"-1001","message_thread_id":1,"text":"<b>Which</b>","parse_mode":"HTML","reply_parameters":{"message_id":2}}`)
	r.call("editMessageText", `{"chat_id":-1001,"message_id":3,"text":"Which city?"}`)
	r.call("sendMessage", `{"chat_id":-1001,"text":""}`)
	r.post("/botTOKEN/SENDPHOTO?chat_id=-1001&message_thread_id=1&caption=Map", "", nil)

	var got []string
	for _, m := range r.Posts() {
		line := fmt.Sprintf("%s #%s %s", m.Chat.Key(), m.ID, m.Text)
		if m.ReplyTo != nil {
			line += " to " + m.ReplyTo.Sender.Name
		}
		if !m.Edited.IsZero() {
			line += ", edited"
		}
		if got = append(got, line); m.Sender.Role != channels.Assistant {
			t.Errorf("the sender is %+v", m.Sender)
		}
	}
	want := "telegram:-1001/1 #3 Which to Lera; telegram:-1001/1 #3 Which city? to Lera, edited; telegram:-1001/1 #4 Map"
	if strings.Join(got, "; ") != want {
		t.Errorf("heard %q, want %q", got, want)
	}
}

func TestAnEphemeralAnswerIsNotHeard(t *testing.T) {
	r := &rig{t: t}
	p := &Proxy{me: me, guesses: proxy.NewGuesses(r, nil, nil)}
	p.hear([]byte(`{"result":{"message_id":0,"ephemeral_message_id":7,"chat":{"id":-1001},"text":"only for Lera"}}`))
	p.hear([]byte(`{"result":[{"message_id":1,"chat":{"id":-1001},"text":"for all"}]}`))
	if said := r.Posts(); len(said) != 1 || said[0].Text != "for all" {
		t.Errorf("heard %+v", said)
	}
}

func TestUpstreamFaultsReachTheClient(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	for want, f := range map[string]fake.Fault{`"retry_after":1`: fake.Flood, "<h1>Bad Gateway": fake.BadGateway, "EOF": fake.Cut} {
		r.tg.Fail("sendMessage", 1, f)
		if status, body := r.call("sendMessage", `{"chat_id":1,"text":"hi"}`); status != f.Status || !strings.Contains(body, want) {
			t.Errorf("got %d %s, want %d %s", status, body, f.Status, want)
		}
	}
}

func TestTheTestEnvironmentIsRelayed(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	r.call("test/getMe", ``)
	if calls := r.tg.Calls("test/getMe"); len(calls) != 1 {
		t.Errorf("Telegram got %v", r.tg.Calls(""))
	}
}

func TestFilesStreamBothWays(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	e := r.event(1, "message", r.tg.Say(family, lera, "", fake.Photo([]byte("jpeg"))))
	if _, body := r.post("/file/botTOKEN/files/"+e.Message.Media[0].Ref, "", nil); body != "jpeg" {
		t.Errorf("downloaded %q", body)
	}
	upload(t, r.root, 1<<20)
	if size := r.tg.Sent()[0].Call.Uploads["document"]; size != 1<<20 {
		t.Errorf("uploaded %d bytes", size)
	}
}

type filler struct{}

func (filler) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func upload(t testing.TB, root string, size int64) {
	body := io.MultiReader(
		strings.NewReader("--b\r\nContent-Disposition: form-data; name=document; filename=a\r\n\r\n"),
		io.LimitReader(filler{}, size),
		strings.NewReader("\r\n--b--\r\n"),
	)
	resp, err := http.Post(root+"/bot"+fake.Token+"/sendDocument?chat_id=-1001", "multipart/form-data; boundary=b", body)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if answer, _ := io.ReadAll(resp.Body); resp.StatusCode != http.StatusOK {
		t.Fatalf("the upload gave %s", answer)
	}
}

// BenchmarkUpload shows that memory does not grow with an upload's size. B/op
// counts all that the client, the proxy and the fake Telegram allocate.
func BenchmarkUpload(b *testing.B) {
	r := newRig(b, proxy.MarkHidden)
	for _, way := range [][2]string{{"direct", r.tg.URL}, {"proxied", r.root}} {
		for _, megabytes := range []int64{1, 50} {
			b.Run(fmt.Sprintf("%s/%dMB", way[0], megabytes), func(b *testing.B) {
				b.ReportAllocs()
				b.SetBytes(megabytes << 20)
				for b.Loop() {
					upload(b, way[1], megabytes<<20)
				}
			})
		}
	}
}
