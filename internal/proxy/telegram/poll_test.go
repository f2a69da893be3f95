package telegram

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"gatebot/internal/proxy"
	fake "gatebot/internal/testing/fake/faketelegram"
)

func TestOffsetsConfirm(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	r.chatter(10, 11, 500, 501)
	r.wantPoll(``, 10, 11, 500, 501)
	r.wantPoll(`{"offset":1,"limit":1}`, 10)
	r.wantPoll(`{"offset":"11","limit":2}`, 11, 500)
	r.wantPoll(`{"offset":501,"allowed_updates":null}`, 501)
	r.wantPoll(`{}`, 501)
	r.wantPoll(`{"offset":502}`)
	r.wantPoll(`{}`)
}

func TestIDsRiseWhenAnUpdateOvertakes(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	// 10 is judged last, 12 is withheld, and 20 comes when all is quiet.
	for _, u := range []struct{ id, overtook int }{{11, 1}, {13, 1}, {10, 0}, {20, 0}} {
		r.add(proxy.Item{Event: r.event(int64(u.id), "message", r.tg.Say(family, lera, fmt.Sprint(u.id))), Overtook: u.overtook})
	}
	r.wantPoll(`{"limit":2}`, 10, 12)
	r.start(proxy.MarkHidden)
	r.wantPoll(`{"offset":11}`, 12, 13, 20)
	if u := r.poll(`{"offset":13}`)[0]; u.Message.Text != "10" {
		t.Errorf("update 13 is %+v", u.Message)
	}
}

func TestIDsKeepRisingWhenTelegramsStartAgain(t *testing.T) {
	for _, again := range []int64{5, 899_996} {
		r := newRig(t, proxy.MarkHidden)
		r.chatter(900_000)
		r.wantPoll(``, 900_000)
		r.chatter(again, again+1)
		r.wantPoll(`{"offset":900001}`, 900_001, 900_002)
		r.wantPoll(`{"offset":900001}`, 900_001, 900_002)
		r.wantPoll(`{"offset":900003}`)
	}
}

func TestAnOffsetConfirmsOnlyWhatWasServed(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	r.chatter(95, 96)
	r.wantPoll(`{"offset":100}`, 100, 101)
}

func TestOffsetConfirmsWhatACrashForgot(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	for id := range int64(350) {
		r.chatter(id + 1)
	}
	for offset := 1; offset < 350; offset += page {
		r.poll(fmt.Sprintf(`{"offset":%d}`, offset))
	}
	r.mu.Lock()
	r.confirmed = 0
	r.mu.Unlock()
	r.wantPoll(`{"offset":349}`, 349, 350)
}

func TestBacklogSurvivesDropPendingButNotANegativeOffset(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	r.chatter(1, 2, 3)
	r.call("deleteWebhook", `{"drop_pending_updates":true}`)
	if _, body := r.call("getWebhookInfo", ``); !strings.Contains(body, `"pending_update_count":3`) {
		t.Errorf("getWebhookInfo gave %s", body)
	}
	r.wantPoll(`{"offset":-1}`, 3)
	r.wantPoll(`{}`, 3)
}

func TestLongPoll(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	first, second := make(chan int), make(chan bool)
	go func() {
		status, _ := r.call("getUpdates", `{"timeout":50}`)
		first <- status
	}()
	<-r.waits
	go func() {
		r.wantPoll(`{"timeout":50.0}`, 8)
		close(second)
	}()
	if status := <-first; status != http.StatusConflict {
		t.Errorf("the first of two polls got %d", status)
	}
	r.chatter(8)
	<-second
}

func TestAllowedUpdates(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	for id, kind := range []string{"message_reaction", "telepathy", "callback_query", "telepathy"} {
		r.add(proxy.Item{Event: r.event(int64(id+1), kind, struct{}{})})
	}
	r.wantPoll(`{}`, 2, 3, 4)
	r.wantPoll(`{"allowed_updates":["message_reaction","telepathy"]}`, 1, 2, 4)
	r.wantPoll(`{"allowed_updates":[]}`, 2, 3, 4)
	r.wantPoll(`{"allowed_updates":["callback_query"]}`, 3)
	r.start(proxy.MarkHidden)
	r.wantPoll(`{"offset":4}`)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.confirmed != 4 || !slices.Equal(r.subscribed, []string{"callback_query"}) {
		t.Errorf("confirmed %d and subscribed to %q", r.confirmed, r.subscribed)
	}
}

func TestTheBotSubscribesToWhatAnyAssistantWants(t *testing.T) {
	var union []string
	shared := NewSubscriptions(func(kinds []string) { union = kinds })
	first, second := shared.Add(), shared.Add()
	if first([]string{"chat_member"}); !slices.Contains(union, "chat_member") || !slices.Contains(union, "callback_query") {
		t.Errorf("beside an assistant that names no kinds, the bot asks for %q", union)
	}
	if second([]string{"poll"}); !slices.Equal(union, []string{"chat_member", "poll"}) {
		t.Errorf("the bot asks for %q", union)
	}
}

func TestParametersInAnyForm(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	r.chatter(1, 2, 3, 4)
	r.poll(``)
	for _, tt := range []struct{ path, contentType, body, want string }{
		{"GETUPDATES?offset=2", "", "", `[{"update_id":2,`},
		{"getUpdates/", "application/x-www-form-urlencoded", "offset=3", `[{"update_id":3,`},
		{"getUpdates", "multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=offset\r\n\r\n4\r\n--b--\r\n", `[{"update_id":4,`},
		{"getUpdates", "multipart/form-data; boundary=b", "--b--\r\n", `[{"update_id":4,`},
		{"getUpdates", "application/json", `{"offset":`, `"error_code":400`},
		{"getUpdates", "application/json", `{"x":"` + strings.Repeat("x", proxy.MaxFields) + `"}`, `1 MB`},
	} {
		if _, body := r.post("/botTOKEN/"+tt.path, tt.contentType, strings.NewReader(tt.body)); !strings.Contains(body, tt.want) {
			t.Errorf("%s as %s gave %s, want %s", tt.path, tt.contentType, body, tt.want)
		}
	}
}

// Whatever the parameters, the answer is one of the Bot API's.
func FuzzGetUpdates(f *testing.F) {
	f.Add("application/json", `{"offset":-2,"limit":1e99,"timeout":"NaN","allowed_updates":[null]}`)
	f.Add("application/x-www-form-urlencoded", `offset=1001&limit=-1&allowed_updates=["poll"]`)
	f.Add("multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=offset\r\n\r\n7\r\n--b--")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		feed := &rig{t: t}
		for id := range int64(3) {
			feed.add(proxy.Item{Event: feed.event(1000+id, "poll", object{})})
		}
		p, err := New(Config{Token: fake.Token, APIURL: "http://127.0.0.1", Feed: feed, Subscribe: func([]string) {}, Log: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		r := httptest.NewRequestWithContext(noWait(), http.MethodPost, "/bot"+fake.Token+"/getUpdates", strings.NewReader(body))
		r.Header.Set("Content-Type", contentType)
		w := httptest.NewRecorder()
		p.ServeHTTP(w, r)
		var answer struct{ OK bool }
		if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil || answer.OK != (w.Code == http.StatusOK) {
			t.Errorf("got %d %s", w.Code, w.Body)
		}
	})
}
