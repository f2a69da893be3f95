package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-telegram/bot"

	"gatebot/channels"
	fake "gatebot/internal/testing/fake/faketelegram"
)

var (
	family = fake.Group(-1001)
	lera   = fake.Person(7, "Lera")
	toChat = channels.Chat{Platform: "telegram", ID: "-1001"}
)

// A rig is an identified channel on a fake server.
type rig struct {
	*Channel
	t  *testing.T
	tg *fake.Server

	mu     sync.Mutex
	logged strings.Builder
}

func newRig(t *testing.T, prepare ...func(*fake.Server)) *rig {
	t.Parallel()
	r := &rig{t: t, tg: fake.New(t)}
	for _, f := range prepare {
		f(r.tg)
	}
	var err error
	r.Channel, err = New(Config{Token: fake.Token + "\n", APIURL: r.tg.URL + "/", Log: slog.New(slog.NewTextHandler(r, nil))})
	if err != nil {
		t.Fatal(err)
	}
	if me, err := r.Identify(t.Context()); err != nil || me != (channels.Identity{ID: "4242", Name: "Ася", Handle: "asya_bot"}) {
		t.Fatalf("Identify gave %v, %v", me, err)
	}
	return r
}

func (r *rig) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if strings.Contains(string(p), fake.Token[5:]) {
		r.t.Errorf("the token is in the log: %s", p)
	}
	return r.logged.Write(p)
}

func (r *rig) wantLoggedOnce(words string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if log := r.logged.String(); strings.Count(log, words) != 1 {
		r.t.Errorf("want %q once in the log:\n%s", words, log)
	}
}

// receive runs Receive until the test ends, and returns a function that waits
// for the next event.
func (r *rig) receive() func() channels.Event {
	events, done := make(chan channels.Event, 100), make(chan error, 1)
	go func() {
		done <- r.Receive(r.t.Context(), "", func(_ context.Context, b channels.Batch) error {
			for _, e := range b.Events {
				events <- e
			}
			return nil
		})
	}()
	r.t.Cleanup(func() {
		if err := <-done; !errors.Is(err, context.Canceled) {
			r.t.Errorf("Receive gave %v", err)
		}
	})
	return func() channels.Event {
		select {
		case e := <-events:
			return e
		case <-time.After(time.Minute):
			r.t.Fatal("no event came")
			return channels.Event{}
		}
	}
}

func (r *rig) send(p channels.Post) fake.Sent {
	r.t.Helper()
	id, err := r.Send(r.t.Context(), p)
	if err != nil {
		r.t.Fatal(err)
	}
	all := r.tg.Sent()
	sent := all[len(all)-1]
	if id != strconv.Itoa(sent.ID) {
		r.t.Errorf("Send gave the id %s, want %d", id, sent.ID)
	}
	return sent
}

func TestBadConfigIsNamed(t *testing.T) {
	tg := fake.New(t)
	tg.Fail("getMe", 1, fake.Fault{Status: http.StatusNotFound, HTML: true, Description: "no page /bot" + fake.Token})
	for _, tt := range []struct{ token, url, want string }{
		{"fake-Telegram_token", tg.URL, "BotFather"},
		{"1:fake-Telegram_token\nx", tg.URL, "BotFather"},
		{"1:fake-Telegram_token", tg.URL, "BotFather"},
		{fake.Token, "localhost:1", "api_url"},
		{fake.Token, tg.URL, "api_url"},
	} {
		c, err := New(Config{Token: tt.token, APIURL: tt.url})
		if err == nil {
			_, err = c.Identify(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "Telegram_token") {
			t.Errorf("%q at %s gave %v, want %q and no token", tt.token, tt.url, err, tt.want)
		}
	}
}

func TestIdentifyWaitsOutAnOutageAndWarnsOfPrivacyMode(t *testing.T) {
	r := newRig(t, func(tg *fake.Server) {
		tg.SetPrivacy(true)
		tg.Fail("getMe", 2, fake.BadGateway)
	})
	r.wantLoggedOnce("cannot be reached")
	r.wantLoggedOnce("/setprivacy")
}

func TestNothingIsConfirmedUntilAccepted(t *testing.T) {
	r := newRig(t)
	m := r.tg.Say(family, lera, "hi")
	refusal := errors.New("disk full")
	err := r.Receive(t.Context(), "", func(context.Context, channels.Batch) error { return refusal })
	if !errors.Is(err, refusal) || r.tg.Pending() != 1 {
		t.Fatalf("Receive gave %v and left %d pending", err, r.tg.Pending())
	}
	r.tg.Redeliver(m)
	next := r.receive()
	if first, again := next(), next(); first.Message.Text != "hi" || first.Key != again.Key {
		t.Errorf("got %+v, then the key %q", first, again.Key)
	}
	r.tg.WaitConfirmed()
}

func TestMalformedUpdateHoldsNothingUp(t *testing.T) {
	r := newRig(t)
	r.tg.Push("message", json.RawMessage(`{"chat":"nowhere"}`))
	next := r.receive()
	r.tg.WaitConfirmed()
	r.tg.Say(family, lera, "hi")
	if e := next(); e.Message.Text != "hi" {
		t.Errorf("got %+v", e)
	}
	r.wantLoggedOnce("malformed")
}

func TestUpdateIDsMayStartAgain(t *testing.T) {
	r := newRig(t)
	next := r.receive()
	r.tg.Say(family, lera, "before")
	next()
	r.tg.WaitConfirmed()
	r.tg.SetNextUpdateID(5)
	r.tg.Say(family, lera, "a week later")
	if e := next(); e.Message.Text != "a week later" {
		t.Errorf("got %+v", e)
	}
	r.tg.WaitConfirmed()
}

func TestPollingFaultsAreWaitedOut(t *testing.T) {
	for words, fault := range map[string]fake.Fault{
		"another program": {Status: http.StatusConflict, Description: "Conflict: terminated by other getUpdates request"},
		"502":             fake.BadGateway,
		"no answer":       fake.Cut,
		"retry_after":     fake.Flood,
		"not JSON":        {Status: http.StatusOK, HTML: true},
	} {
		t.Run(words, func(t *testing.T) {
			r := newRig(t)
			r.tg.Fail("getUpdates", 2, fault)
			r.tg.Say(family, lera, "hi")
			r.receive()()
			r.wantLoggedOnce(words)
		})
	}
}

func TestWebhookIsNamedAndLeftAlone(t *testing.T) {
	r := newRig(t)
	r.tg.SetWebhook("https://example.com/hook")
	r.tg.Say(family, lera, "hi")
	next := r.receive()
	r.tg.WaitCalls("getUpdates", 3)
	r.tg.SetWebhook("")
	next()
	r.wantLoggedOnce("deleteWebhook\"")
}

func TestRevokedTokenEndsReceive(t *testing.T) {
	r := newRig(t)
	r.tg.Fail("getUpdates", 1, fake.Fault{Status: http.StatusUnauthorized})
	if err := r.Receive(t.Context(), "", nil); !errors.Is(err, errToken) {
		t.Errorf("got %v", err)
	}
}

func TestSubscribeTakesEffectAtOnce(t *testing.T) {
	r := newRig(t)
	next := r.receive()
	r.tg.WaitCalls("getUpdates", 1)
	r.Subscribe([]string{"message_reaction"})
	r.tg.WaitAllowed("message_reaction")
	r.tg.React(r.tg.Say(family, lera, "hi"), lera, "👍")
	if first, second := next(), next(); first.Kind != "message" || second.Kind != "message_reaction" {
		t.Errorf("got %s and %s", first.Kind, second.Kind)
	}
}

func TestSendRepliesInTheTopicAndPingsNobody(t *testing.T) {
	r := newRig(t)
	chat := toChat
	chat.Topic = strconv.Itoa(r.tg.Topic(family, lera, "Food").Topic)
	text := strings.Repeat("**a** ", 120) + "`@anna` @lera **@oleg** [Ivan](tg://user?id=9)"
	for _, plain := range []bool{false, true} {
		sent := r.send(channels.Post{Chat: chat, ReplyTo: "77", Text: text, Plain: plain})
		if sent.Chat.Topic != 1 || sent.ReplyTo != 77 || sent.Pings != nil || (sent.Text == text) != plain {
			t.Errorf("with Plain %v, sent %q to %v, replying to %d and pinging %q", plain, sent.Text, sent.Chat, sent.ReplyTo, sent.Pings)
		}
	}
	if err := r.Typing(t.Context(), chat); err != nil || r.tg.Calls("sendChatAction")[0].Params["message_thread_id"] != "1" {
		t.Errorf("Typing gave %v and %v", err, r.tg.Calls("sendChatAction"))
	}
	if sent := r.send(channels.Post{Chat: channels.Chat{Private: true}, UserID: "7", Text: "hi"}); sent.Chat.ID != 7 {
		t.Errorf("a private post went to %d", sent.Chat.ID)
	}
}

func TestSendSurvivesFaults(t *testing.T) {
	r := newRig(t)
	for _, f := range []fake.Fault{fake.Flood, fake.BadGateway, fake.Cut, {Status: 400, Description: "Bad Request: can't parse entities"}} {
		r.tg.Fail("sendMessage", 1, f)
	}
	if sent := r.send(channels.Post{Chat: toChat, Text: "**hi**"}); sent.Text != "**hi**" || len(r.tg.Sent()) != 1 {
		t.Errorf("sent %+v", r.tg.Sent())
	}
	r.tg.Fail("sendMessage", 1, fake.Fault{Status: 403, Description: "Forbidden: bot was kicked " + fake.Token})
	_, err := r.Send(t.Context(), channels.Post{Chat: toChat, Text: "hi"})
	if err == nil || !strings.Contains(err.Error(), "kicked") || strings.Contains(err.Error(), fake.Token) {
		t.Errorf("got %v", err)
	}
}

func TestRetryObeysRateLimitsAndGivesUpOnLongOutages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := retry(t.Context(), func(context.Context, int) (int, error) {
			if time.Since(start) == 0 {
				return 0, &bot.TooManyRequestsError{RetryAfter: 300}
			}
			if time.Since(start) < 300*time.Second {
				t.Error("tried again too early")
			}
			return 0, errOutage
		}, 0)
		if took := time.Since(start); !errors.Is(err, errOutage) || took < 65*time.Minute || took > 66*time.Minute {
			t.Errorf("got %v after %v", err, took)
		}
	})
}

func TestLongAnswersFit(t *testing.T) {
	r := newRig(t)
	for _, piece := range r.Split(strings.Repeat("😀", 3000) + "\n```\n" + strings.Repeat("code\n", 1000) + "```") {
		if sent := r.send(channels.Post{Chat: toChat, Text: piece}); strings.Contains(sent.Text, "`") {
			t.Errorf("a piece was not rendered: %.30q", sent.Text)
		}
	}
	if n := len(r.tg.Sent()); n != 4 {
		t.Errorf("sent %d messages, want 4", n)
	}
}

func TestPostsFollowAMigratedChat(t *testing.T) {
	r := newRig(t)
	r.tg.Migrate(family, lera, -1009)
	for range 2 {
		if sent := r.send(channels.Post{Chat: toChat, ReplyTo: "1", Text: "hi"}); sent.Chat.ID != -1009 || sent.ReplyTo != 0 {
			t.Errorf("sent %+v", sent)
		}
	}
	if n := len(r.tg.Calls("sendMessage")); n != 3 {
		t.Errorf("made %d calls, want 3", n)
	}
}

func TestOpen(t *testing.T) {
	r := newRig(t)
	r.tg.Say(family, lera, "", fake.Photo([]byte("jpeg")))
	r.tg.Fail("download", 1, fake.BadGateway)
	body, err := r.Open(t.Context(), r.receive()().Message.Media[0])
	if err != nil {
		t.Fatal(err)
	}
	defer body.Close()
	if data, _ := io.ReadAll(body); string(data) != "jpeg" {
		t.Errorf("got %q", data)
	}
	if _, err := r.Open(t.Context(), channels.Media{Ref: "none"}); err == nil {
		t.Error("an unknown file opened")
	}
}
