package telegram

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-telegram/bot/models"

	"gatebot/channels"
	"gatebot/internal/platform/botapi"
	"gatebot/internal/proxy"
	"gatebot/internal/testing/fake/fakefeed"
	fake "gatebot/internal/testing/fake/faketelegram"
)

var (
	me     = channels.Identity{ID: "4242", Name: "Ася", Handle: "asya_bot"}
	family = fake.Group(-1001)
	lera   = fake.Person(7, "Lera")
)

// A rig is a proxy between a fake Telegram and a feed that the test fills.
type rig struct {
	fakefeed.History
	t    testing.TB
	tg   *fake.Server
	root string

	mu         sync.Mutex
	items      []proxy.Item
	confirmed  int64
	lastNumber int64
	subscribed []string
	added      chan struct{}
	waits      chan struct{} // gets a value when a poll starts to wait
}

func newRig(t testing.TB, mark proxy.Mark) *rig {
	r := &rig{t: t, tg: fake.New(t), added: make(chan struct{}, 1), waits: make(chan struct{}, 1)}
	r.start(mark)
	return r
}

// start gives the rig a proxy that knows only what the feed has kept.
func (r *rig) start(mark proxy.Mark) {
	p, err := New(Config{
		Token: fake.Token, APIURL: r.tg.URL, Me: me, Feed: r, Mark: mark, Log: slog.New(slog.DiscardHandler),
		Subscribe: func(kinds []string) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.subscribed = kinds
		},
	})
	if err != nil {
		r.t.Fatal(err)
	}
	server := httptest.NewServer(http.StripPrefix("/proxy/main/telegram", p))
	r.t.Cleanup(server.Close)
	r.root = server.URL + "/proxy/main/telegram"
}

func (r *rig) Next(ctx context.Context, after int64, limit int) []proxy.Item {
	for {
		r.mu.Lock()
		ready := slices.Clone(r.items[max(after, r.confirmed):])
		r.mu.Unlock()
		if len(ready) > 0 || ctx.Err() != nil {
			return ready[:min(limit, len(ready))]
		}
		signal(r.waits)
		select {
		case <-r.added:
		case <-ctx.Done():
		}
	}
}

func (r *rig) Confirm(seq int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.confirmed = max(r.confirmed, seq)
}

func (r *rig) Number(ids map[int64]int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for seq, id := range ids {
		r.items[seq-1].Number, r.lastNumber = id, max(r.lastNumber, id)
	}
}

func (r *rig) LastNumber() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lastNumber
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (r *rig) event(id int64, kind string, payload any) channels.Event {
	e, _, err := botapi.ParseUpdate(fmt.Appendf(nil, `{"update_id":%d, %q:%s}`, id, kind, marshal(payload)), me)
	if err != nil {
		r.t.Fatal(err)
	}
	return e
}

func (r *rig) add(item proxy.Item) {
	r.mu.Lock()
	defer r.mu.Unlock()
	item.Seq = int64(len(r.items) + 1)
	r.items = append(r.items, item)
	r.Add(item)
	signal(r.added)
}

// chatter adds a dropped message under each update id.
func (r *rig) chatter(ids ...int64) {
	for _, id := range ids {
		r.add(proxy.Item{Event: r.event(id, "message", r.tg.Say(family, lera, "hi"))})
	}
}

// post calls the proxy at a path, in which TOKEN stands for the token.
func (r *rig) post(path, contentType string, body io.Reader) (int, string) {
	resp, err := http.Post(r.root+strings.Replace(path, "TOKEN", fake.Token, 1), contentType, body)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	data, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data)
}

func (r *rig) call(method, args string) (int, string) {
	return r.post("/botTOKEN/"+method, "application/json", strings.NewReader(args))
}

func (r *rig) poll(args string) []models.Update {
	var answer struct{ Result []models.Update }
	status, body := r.call("getUpdates", args)
	if err := json.Unmarshal([]byte(body), &answer); err != nil || status != http.StatusOK || answer.Result == nil {
		r.t.Errorf("getUpdates gave %d %s", status, body)
	}
	return answer.Result
}

func (r *rig) wantPoll(args string, want ...int64) {
	r.t.Helper()
	var got []int64
	for _, u := range r.poll(args) {
		got = append(got, u.ID)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.t.Errorf("getUpdates %s gave %v, want %v", args, got, want)
	}
}
