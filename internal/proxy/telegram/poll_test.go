package telegram

import (
	"encoding/json"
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

func TestStaleOffsetConfirmsNothing(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	r.chatter(900_000, 5, 6) // a quiet week came after the first
	r.wantPoll(`{"offset":900001}`, 5, 6)
	r.wantPoll(`{"offset":900001}`, 5, 6)
	r.wantPoll(`{"offset":6}`, 6)
}

func TestOffsetConfirmsWhatACrashForgot(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	for id := range int64(350) {
		r.chatter(id + 1)
	}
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
	r.wantPoll(`{}`, 1, 2, 3, 4)
	r.wantPoll(`{"allowed_updates":[]}`, 2, 3, 4)
	r.wantPoll(`{"allowed_updates":["callback_query"]}`, 3)
	r.wantPoll(`{"offset":4}`)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.confirmed != 4 || !slices.Equal(r.subscribed, []string{"callback_query"}) {
		t.Errorf("confirmed %d and subscribed to %q", r.confirmed, r.subscribed)
	}
}

func TestParametersInAnyForm(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	r.chatter(1, 2, 3, 4)
	for _, tt := range []struct{ path, contentType, body, want string }{
		{"GETUPDATES?offset=2", "", "", `[{"update_id":2,`},
		{"getUpdates/", "application/x-www-form-urlencoded", "offset=3", `[{"update_id":3,`},
		{"getUpdates", "multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=offset\r\n\r\n4\r\n--b--\r\n", `[{"update_id":4,`},
		{"getUpdates", "multipart/form-data; boundary=b", "--b--\r\n", `[{"update_id":4,`},
		{"getUpdates", "application/json", `{"offset":`, `"error_code":400`},
		{"getUpdates", "application/json", `{"x":"` + strings.Repeat("x", maxParams) + `"}`, `1 MB`},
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
