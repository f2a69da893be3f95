package api_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/store"
)

const (
	own      = `"role":"assistant"`
	async    = "Prefer: respond-async"
	waiting  = "gate.wait = '2m'\n"
	twoKinds = `agents.main = { kind = "proxy" }
agents.fast = { kind = "openai", url = "http://127.0.0.1:1" }
routes = { default = "main", quick_fact = "fast" }
`
)

func (s *server) stored(id string) *gate.Entry {
	e, err := s.db.Find(s.t.Context(), channels.Chat{Platform: config.API, ID: "family"}, id)
	must(s.t, err)
	return e
}

func (s *server) events() int64 {
	n, err := s.db.LastSeq(s.t.Context())
	must(s.t, err)
	return n
}

func TestAPassBringsWhatItsAgentHasNotBeenShown(t *testing.T) {
	withServer(t, twoKinds, func(s *server) {
		s.want(s.say("1", "Boris", "dinner on Friday"), "drop no-reply-needed")
		s.want(s.say("2", "Lera", "a task"), "forward needs-reply main guess [dinner on Friday]")
		s.want(s.say("3", "Marvin", "Booked.", own, `"agent":"main"`), "204")
		s.want(s.say("4", "Vera", "lovely"), "drop no-reply-needed")
		s.restart()
		s.want(s.say("5", "Lera", "one more task"), "forward needs-reply main guess [lovely]")
		s.want(s.say("6", "Boris", "a fact"), "route needs-reply fast guess [dinner on Friday | a task | Booked. | lovely | one more task]")
		if status := s.Status(); status.Backlog+status.Feed != 0 || status.Down != nil || status.Problem != nil {
			t.Errorf("an agent was called, or something waits for one: %+v", status)
		}
	})
}

func TestAMessageToTheAssistantIsNoGuess(t *testing.T) {
	withServer(t, "", func(s *server) {
		s.want(s.say("own", "Marvin", "Good morning.", own), "204")
		for i, a := range []answer{
			s.say("0", "Lera", "hello", `"tagged":true`),
			s.say("1", "Lera", "ask @marvin"),
			s.say("2", "Lera", "Marvin, hello"),
			s.say("3", "Lera", "and tomorrow?", `"reply_to":"own"`),
			s.say("4", "Lera", "hello", `"private":true`),
		} {
			if s.want(a, "forward direct main []"); a.Guess == nil || a.ID != fmt.Sprint(i) || a.Chat != "family" {
				t.Errorf("the answer is %s", a.body)
			}
		}
	})
}

func TestWithNoDecisionTheMessagePasses(t *testing.T) {
	withServer(t, "", func(s *server) {
		s.think = time.Minute
		s.want(s.say("1", "Lera", "hello"), "forward unavailable main guess []")
	})
}

func TestAHushMutesOnlyItsOwnChat(t *testing.T) {
	withServer(t, "", func(s *server) {
		s.say("1", "Marvin", "Here is a thought.", own)
		s.want(s.say("2", "Lera", "Marvin, be quiet"), "drop hush")
		s.want(s.say("3", "Boris", "a task"), "drop mention-only")
		s.want(s.post("/v1/messages", `{"chat":"family/kids","text":"a task"}`), "forward needs-reply main guess []")
	})
}

func TestARepeatGetsTheSameAnswer(t *testing.T) {
	withServer(t, "", func(s *server) {
		bodies := []string{line("1", "Boris", "dinner on Friday"), line("2", "Lera", "a task"), line("3", "Marvin", "Done.", own),
			line("4", "Vera", "lovely"), line("5", "Lera", "another task")}
		var first []answer
		for _, body := range bodies {
			first = append(first, s.post("/v1/messages", body))
		}
		for range 2 {
			for i, body := range bodies {
				if got := s.post("/v1/messages", body); got.body != first[i].body || got.status != first[i].status {
					t.Errorf("got %d %s, but at first %s", got.status, got.body, first[i].body)
				}
			}
			s.restart()
		}
		s.want(s.say("1", "Boris", "now a task"), "drop no-reply-needed")
		s.want(s.say("3", "Boris", "the assistant's id"), "409")
		if s.events() != 5 || s.asked.Load() != 4 {
			t.Errorf("%d events are stored, and the model had %d calls", s.events(), s.asked.Load())
		}
	})
}

func TestCallsAtOnceShareOneVerdict(t *testing.T) {
	withServer(t, "", func(s *server) {
		s.think = time.Second
		s.say("1", "Boris", "dinner on Friday")
		answers := make(chan answer)
		for range 20 {
			go func() { answers <- s.say("2", "Lera", "a task") }()
		}
		for range 20 {
			s.want(<-answers, "forward needs-reply main guess [dinner on Friday]")
		}
		if s.events() != 2 || s.asked.Load() != 2 {
			t.Errorf("%d events are stored, and the model had %d calls", s.events(), s.asked.Load())
		}
	})
}

func TestEachEditGetsAVerdict(t *testing.T) {
	withServer(t, "", func(s *server) {
		s.say("1", "Lera", "where to park")
		for range 2 {
			s.want(s.say("1", "Lera", "@marvin where to park", `"edited":"2000-01-01T00:00:05Z"`), "forward direct main []")
			s.want(s.say("1", "Lera", "@marvin where to park?", `"edited":"2000-01-01T00:00:09Z"`), "drop edit")
		}
	})
}

func TestMessagesWithNoIDAreToldApart(t *testing.T) {
	withServer(t, "", func(s *server) {
		first := s.post("/v1/messages", `{"chat":"family","text":"hello"}`)
		second := s.post("/v1/messages", `{"chat":"api:family","text":"a task"}`)
		if s.want(second, "forward needs-reply main guess [hello]"); first.ID == second.ID || s.stored(second.ID) == nil {
			t.Errorf("the ids are %q and %q", first.ID, second.ID)
		}
	})
}

func TestContextThatNobodyTookGoesWithTheNextPass(t *testing.T) {
	withServer(t, "", func(s *server) {
		s.think = time.Second
		s.say("1", "Boris", "dinner on Friday")
		ctx, cancel := context.WithTimeout(s.t.Context(), time.Millisecond)
		defer cancel()
		s.want(s.postWithin(ctx, "/v1/messages", line("2", "Lera", "a task")), "503")
		s.want(s.say("3", "Vera", "another task"), "forward needs-reply main guess [dinner on Friday]")
	})
}

func TestAHeldCallWaitsAndHoldsUpNoOther(t *testing.T) {
	withServer(t, waiting, func(s *server) {
		start := time.Now()
		held := later(func() answer { return s.say("1", "Lera", "a task") })
		s.want(s.say("2", "Boris", "no idea"), "drop no-reply-needed")
		if len(held) > 0 || time.Since(start) > 2*time.Second {
			t.Fatal("the wrong call has waited")
		}
		if s.want(<-held, "forward needs-reply main guess [no idea]"); time.Since(start) < 2*time.Minute {
			t.Errorf("it was held for %v", time.Since(start))
		}
		s.want(s.say("1", "Lera", "a task"), "forward needs-reply main guess [no idea]")

		held = later(func() answer { return s.say("3", "Lera", "a fact: when does the pool open?") })
		s.say("4", "Boris", "at nine", `"reply_to":"3"`)
		s.want(<-held, "drop picked-up")
	})
}

func TestAHoldCanBeReportedAtOnceAndOutlastsARestart(t *testing.T) {
	withServer(t, waiting, func(s *server) {
		due, body := time.Now().Add(2*time.Minute), line("1", "Lera", "a task")
		s.want(s.post("/v1/messages", line("0", "Boris", "hello"), async), "drop no-reply-needed")
		if got := s.post("/v1/messages", body, async); got.status != http.StatusAccepted || !got.HeldUntil.Round(time.Second).Equal(due.Round(time.Second)) {
			t.Fatalf("got %d %s", got.status, got.body)
		}
		s.want(s.post("/v1/declines", body), "409")
		cut := later(func() answer { return s.post("/v1/messages", body) })
		s.restart()
		s.want(<-cut, "503")
		s.want(s.post("/v1/messages", body, async), "202")
		s.want(s.post("/v1/messages", body), "forward needs-reply main guess [hello]")
	})
}

func TestWhatTheAgentMadeOfAGuessIsStoredOnce(t *testing.T) {
	withServer(t, "", func(s *server) {
		s.say("1", "Boris", "hello")
		first := s.say("2", "Lera", "a task")
		for range 2 {
			s.want(s.post("/v1/declines", `{"chat":"family","id":2}`), "204")
		}
		s.say("3", "Vera", "another task")
		s.say("4", "Marvin", "Done.", own)
		s.say("5", "Marvin", "And more.", own)
		if a, b := s.stored("2").Verdict.Outcome, s.stored("3").Verdict.Outcome; a != gate.Declined || b != gate.Answered || s.ended.Load() != 2 {
			t.Errorf("the outcomes are %q and %q, and %d were counted", a, b, s.ended.Load())
		}
		if again := s.say("2", "Lera", "a task"); again.body != first.body {
			t.Errorf("the answer is now %s", again.body)
		}
		s.want(s.post("/v1/declines", `{"chat":"family","id":"1"}`), "409")
		s.want(s.post("/v1/declines", `{"chat":"family","id":"9"}`), "404")
		s.want(s.post("/v1/declines", `{"chat":"family"}`), "400")
	})
}

func TestASlashMakesNoTopic(t *testing.T) {
	withServer(t, "deny = ['api:b']\ngate.uninvited_per_hour = 1\n[chats.'api:c']\nmode = 'mention'\n", func(s *server) {
		in := func(chat, id, text string) answer {
			return s.post("/v1/messages", fmt.Sprintf(`{"chat":%q,"id":%q,"text":%q}`, chat, id, text))
		}
		s.want(in("b", "1", "a task"), "drop not-allowed")
		s.want(in("b/x", "1", "a task"), "forward needs-reply main guess []")
		s.want(in("c", "1", "a task"), "drop mention-only")
		s.want(in("c/x", "1", "a task"), "forward needs-reply main guess []")
		s.want(s.post("/v1/messages", `{"chat":"c/y","guild":"c","text":"a task"}`), "drop mention-only")

		s.want(in("a/x", "1", "a task"), "forward needs-reply main guess []")
		s.want(in("a/x", "2", "kept"), "drop no-reply-needed")
		s.want(in("a", "x/2", "a task"), "forward needs-reply main guess []")
		if n, err := s.Forget(s.t.Context(), store.Subject{Chat: "api:a"}); n != 1 || err != nil {
			t.Errorf("%d events were forgotten: %v", n, err)
		}
		s.want(in("a/x", "3", "@marvin hello"), "forward direct main [kept]")
	})
}

func TestWhatIsForgottenIsInNoAnswer(t *testing.T) {
	withServer(t, "", func(s *server) {
		forget := func(person string) {
			_, err := s.Forget(s.t.Context(), store.Subject{Person: "api:" + person})
			must(t, err)
		}
		s.say("1", "Boris", "a secret")
		s.say("2", "Vera", "hello")
		s.want(s.say("3", "Lera", "a task"), "forward needs-reply main guess [a secret | hello]")
		forget("Boris")
		s.want(s.say("3", "Lera", "a task"), "forward needs-reply main guess [hello]")

		s.think = 1400 * time.Millisecond
		slow := later(func() answer { return s.say("4", "Vera", "hello again") })
		behind := make(chan answer)
		go func() { behind <- s.say("5", "Boris", "another secret") }()
		time.Sleep(100 * time.Millisecond)
		forget("Boris")
		s.want(<-behind, "503")
		s.want(<-slow, "drop no-reply-needed")
	})
}

func TestOnlyTheKeyInForceIsTaken(t *testing.T) {
	withServer(t, "", func(s *server) {
		body := line("1", "Lera", "hello")
		for _, path := range []string{"/v1/messages", "/v1/declines"} {
			for _, header := range []string{"", "Bearer", "Bearer other", "Bearer " + key + "x", key, "Basic " + key} {
				s.want(s.post(path, body, "Authorization: "+header), "401")
			}
		}
		if s.events() != 0 {
			t.Error("a refused message was stored")
		}
		settings := s.Settings()
		settings.Config = load(t, "api.key = 'new'")
		s.Reload(settings)
		s.want(s.post("/v1/messages", body), "401")
		s.want(s.post("/v1/messages", body, "Authorization: bearer new"), "drop no-reply-needed")
	})
}

func TestABadBodyIsNamedAndNotStored(t *testing.T) {
	withServer(t, "", func(s *server) {
		for body, want := range map[string]string{
			``:                                       "one JSON object",
			`{"chat":"a","text":"x"`:                 "one JSON object",
			`[{"chat":"a","text":"x"}]`:              "one JSON object",
			strings.Repeat(line("1", "L", ""), 2):    "one JSON object",
			`null`:                                   `"text"`,
			`{"chat":"a"}`:                           `"text"`,
			`{"chat":"a","text":["x"]}`:              `"text"`,
			`{"text":"x"}`:                           `"chat" is missing`,
			`{"chat":"api: ","text":"x"}`:            `"chat" is missing`,
			`{"chat":"a\u0000b","text":"x"}`:         `"chat" holds a control character`,
			line(strings.Repeat("1", 513), "L", "x"): `"id" is over the limit of 512 bytes`,
			line("1", "L", "x", `"time":"noon"`):     "time is",
			line("1", "L", "x", `"time":"9999-12-31T23:00:00-05:00"`): `"time" is outside`,
			line("1", "L", "x", `"role":"king"`):                      "role is",
			line("1", "L", "x", `"media":"smell"`):                    "media is",
			line("1", "L", "x", `"tagged":"yes"`):                     `"tagged"`,
			line("1", "L", strings.Repeat("x", 256<<10)):              "limit of 256 KiB",
		} {
			status := http.StatusBadRequest
			if len(body) > 256<<10 {
				status = http.StatusRequestEntityTooLarge
			}
			if got := s.post("/v1/messages", body); got.status != status || !strings.Contains(got.Error, want) {
				t.Errorf("%.60s: got %d %q, want %d with %q", body, got.status, got.Error, status, want)
			}
		}
		if s.events() != 0 {
			t.Errorf("%d events are stored", s.events())
		}
	})
}

func TestTheOpenAPIFileIsServed(t *testing.T) {
	withServer(t, "", func(s *server) {
		r, w := httptest.NewRequest(http.MethodGet, "/v1/openapi.yaml", nil), httptest.NewRecorder()
		if s.mux.ServeHTTP(w, r); !strings.HasPrefix(w.Body.String(), "openapi: 3") {
			t.Errorf("got %d %.50s", w.Code, w.Body)
		}
		must(t, checkExchange(r, w))
	})
}
