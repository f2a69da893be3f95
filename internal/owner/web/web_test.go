package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/model/scene"
	"gatebot/internal/owner/metrics"
	"gatebot/internal/pipeline"
	"gatebot/internal/store"
)

const key = "the-key"

var (
	family = channels.Chat{Platform: "telegram", ID: "-1", Title: "Family"}
	// work has a threshold of its own.
	work = channels.Chat{Platform: "telegram", ID: "-2", Title: "Work"}
	lera = channels.Sender{ID: "1", Name: "Lera"}
)

// A site is the page over a real store and pipeline, and a model that is never sure.
type site struct {
	*testing.T
	db  *store.Store
	mux *http.ServeMux
	seq int64
	// state is what the model was last shown.
	state    any
	reload   *Reload
	pipeline *pipeline.Pipeline
}

func (s *site) Decide(_ context.Context, req decision.Request) (decision.Result, error) {
	s.state = req.State
	return decision.Result{Answers: map[string]decision.Answer{
		req.Questions[0].ID: {Type: decision.Boolean, ProbabilityTrue: 0.4},
		req.Questions[1].ID: {Type: decision.Choice, Probabilities: []float64{0.5, 0, 0.5}},
	}}, nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSite(t *testing.T) *site {
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	path := filepath.Join(dir, "config.toml")
	check(t, os.WriteFile(path, []byte("assistant.names = ['Jarvis']\n[gate]\nsettle = '0s'\n[chats.'telegram:-2']\nreply_threshold = 0.5"), 0o600))
	cfg, err := config.Load(path)
	check(t, err)
	db, err := store.Open(t.Context(), dir, log)
	check(t, err)
	s := &site{T: t, db: db, mux: http.NewServeMux()}
	g := gate.New(gate.Config{Models: map[string]gate.Model{"builtin": {Provider: s}}})
	p, err := pipeline.New(t.Context(), db, nil, pipeline.Settings{Config: cfg, Gate: g}, metrics.New(), log)
	check(t, err)
	s.pipeline = p
	t.Cleanup(func() {
		p.Close(context.Background())
		check(t, db.Close())
	})
	Mount(s.mux, Config{Store: db.Reader, Pipeline: p, LastReload: func() *Reload { return s.reload }, Key: key, Host: "127.0.0.1", URL: &url.URL{Scheme: "https", Host: "gate.example:443"}, Log: log})
	return s
}

// add stores a message. One with no verdict is the assistant's.
func (s *site) add(chat channels.Chat, text string, v gate.Verdict, change ...func(*channels.Message)) int64 {
	s.seq++
	m := channels.Message{Chat: chat, ID: fmt.Sprint(s.seq), Time: time.Now(), Sender: lera, Text: text}
	key := store.MessageKey(chat, m.ID) // before an edit takes its original's id
	for _, c := range change {
		c(&m)
	}
	if v.Action == "" {
		m.Sender = channels.Sender{ID: "2", Role: channels.Assistant}
	}
	s.db.Append(&store.Record{
		Seq: s.seq, Platform: chat.Platform, Conversation: chat.Key(), Arrived: m.Time, Verdict: v,
		Event: channels.Event{Key: key, UserID: m.Sender.ID, Message: &m},
	})
	return s.seq
}

// scored is the model's verdict under the usual threshold of 0.2.
func scored(p float64) gate.Verdict {
	scores := &gate.Scores{Model: "builtin", Reply: p, QuickFact: 1}
	if p < 0.2 {
		return gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNoReplyNeeded, Scores: scores}
	}
	return gate.Verdict{Action: gate.Forward, Reason: gate.ReasonNeedsReply, Agent: "main", Scores: scores}
}

func shadowed(v gate.Verdict) gate.Verdict {
	return gate.Verdict{Action: gate.Drop, Reason: gate.ReasonMentionOnly, Shadow: &v}
}

var failedOpen = gate.Verdict{Action: gate.Forward, Reason: gate.ReasonUnavailable, Cause: decision.Deadline}

// send makes a request with the key. headers are pairs of a name and a value.
func (s *site) send(route, body string, headers ...string) *httptest.ResponseRecorder {
	check(s.T, s.db.Sync(s.Context()))
	method, path, _ := strings.Cut(route, " ")
	r, w := httptest.NewRequest(method, "http://127.0.0.1:8790"+path, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+key)
	for i := 0; i < len(headers); i += 2 {
		if r.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	s.mux.ServeHTTP(w, r)
	return w
}

func ask[T any](s *site, route, body string) (answer T) {
	s.Helper()
	w := s.send(route, body)
	if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil {
		s.Fatalf("%s: %d %s: %v", route, w.Code, w.Body, err)
	}
	return answer
}

func (s *site) label(seq int64, label gate.Label) {
	s.Helper()
	ask[any](s, fmt.Sprint("PUT /api/labels/", seq), fmt.Sprintf(`{"label":%q}`, label))
}

func (s *site) messages(query string) []messageView {
	s.Helper()
	return ask[messagePage](s, "GET /api/messages?"+query, "").Messages
}

func (s *site) want(got, want any) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("(-want +got)\n%s", diff)
	}
}

func TestEveryDataRouteNeedsTheKey(t *testing.T) {
	s := newSite(t)
	for _, route := range []string{
		"GET /api/chats", "GET /api/messages", "PUT /api/labels/1", "GET /api/activity", "GET /api/thresholds", "POST /api/try",
		"GET /api/review", "GET /api/senders", "PUT /api/thresholds", "PUT /api/mode", "DELETE /api/mute",
	} {
		for _, header := range []string{"", "Bearer ", "Bearer wrong", key} {
			s.want(s.send(route, "{}", "Authorization", header).Code, http.StatusUnauthorized)
		}
	}
	s.mux = http.NewServeMux()
	Mount(s.mux, Config{})
	s.want(s.send("GET /api/chats", "", "Authorization", "Bearer ").Code, http.StatusUnauthorized)
}

func TestHostAndOrigin(t *testing.T) {
	s := newSite(t)
	for headers, status := range map[[2]string]int{
		{"Host", "localhost:8790"}:              200,
		{"Host", "[::1]:8790"}:                  200,
		{"Host", "Gate.example"}:                200,
		{"Host", "other.example:8790"}:          403,
		{"Host", "127.0.0.1.other.example"}:     403,
		{"Host", ""}:                            403,
		{"Origin", "http://127.0.0.1:8790"}:     200,
		{"Origin", "https://gate.example"}:      200,
		{"Origin", "http://127.0.0.1:3000"}:     403,
		{"Origin", "https://other.example"}:     403,
		{"Origin", "https://gate.example:3000"}: 403,
		{"Origin", "http://gate.example"}:       403,
		{"Origin", "null"}:                      403,
	} {
		for _, route := range []string{"GET /", "GET /static/app.js", "GET /api/chats", "POST /api/try"} {
			w := s.send(route, `{"text":"hi"}`, headers[:]...)
			if w.Code != status || w.Header().Get("Content-Security-Policy") != contentPolicy {
				t.Errorf("%s with %v: %d, %v", route, headers, w.Code, w.Header())
			}
		}
	}
}

func TestBadRequestsNameTheCause(t *testing.T) {
	s := newSite(t)
	s.add(family, "the assistant's own", gate.Verdict{})
	for request, want := range map[[2]string]string{
		{"GET /api/messages?show=x"}:                                         "400 show must be",
		{"GET /api/messages?before=x"}:                                       "400 before must be",
		{"GET /api/activity?hours=1&n=1"}:                                    "400 from must be",
		{"GET /api/activity?from=2026-03-02T00:00:00Z&hours=0&n=1"}:          "400 hours must be",
		{"GET /api/activity?from=2026-03-02T00:00:00Z&hours=1&n=9999"}:       "400 n must be",
		{"GET /api/thresholds?chat=x"}:                                       "404 no message of that chat",
		{"PUT /api/labels/1", `{"label":"maybe"}`}:                           "400 label must be",
		{"PUT /api/labels/1", `{}`}:                                          "400 label must be",
		{"PUT /api/labels/1", `{"label":"quick_fact"}`}:                      "404 that message is not stored",
		{"PUT /api/labels/x", `{"label":""}`}:                                "400 the path must",
		{"PUT /api/labels/1", `{"agent":"nobody"}`}:                          "400 agent must be",
		{"PUT /api/labels/1", `{"agent":"main","label":"not_for_bot"}`}:      "400 only a request",
		{"PUT /api/mode", `{}`}:                                              "400 mode must be",
		{"PUT /api/mode", `{"mode":"loud"}`}:                                 `400 the mode is "loud"`,
		{"PUT /api/mode", `{"chat":"family","mode":"gate"}`}:                 `400 "family" is not a chat's id`,
		{"PUT /api/thresholds", `{"model":"builtin","reply_threshold":40}`}:  "400 a threshold must be from 0 to 1",
		{"PUT /api/thresholds", `{"model":"another","reply_threshold":0.4}`}: "400 model must be",
		{"DELETE /api/mute"}:                                                 "400 chat must name",
		{"POST /api/try", `{"text":" "}`}:                                    "400 there is no text",
		{"POST /api/try", `{"text":"` + strings.Repeat("a", maxBody+1)}:      "400 cannot read the request: http: request body too large",
	} {
		if w := s.send(request[0], request[1]); !strings.HasPrefix(fmt.Sprint(w.Code, " ", w.Body), want) {
			t.Errorf("%s: got %d %s, want %s", request[0], w.Code, w.Body, want)
		}
	}
}

func TestChatsAreListedNewestFirst(t *testing.T) {
	s := newSite(t)
	topic := family
	topic.Topic = "7"
	for _, chat := range []channels.Chat{work, family, topic, {Platform: "discord", ID: "5", Private: true}, work} {
		s.add(chat, "hi", scored(0))
	}
	s.add(channels.Chat{Platform: family.Platform, ID: family.ID}, "an answer, with no title", gate.Verdict{})
	var titles []string
	for _, c := range ask[overview](s, "GET /api/chats", "").Chats {
		titles = append(titles, c.Title)
	}
	s.want(titles, []string{"Work", "Lera", "Family / 7", "Family"})
}

func TestPagingAndSearch(t *testing.T) {
	s := newSite(t)
	s.add(family, "Ёлка 100%", shadowed(scored(0.9)))
	s.add(work, "елка", failedOpen)
	const filler = 5200
	for range filler {
		s.add(family, "filler", scored(0))
	}
	found := func(query string) (seqs []int64) {
		for before := int64(1 << 40); before != 0; {
			page := ask[messagePage](s, fmt.Sprint("GET /api/messages?before=", before, "&", query), "")
			for _, m := range page.Messages {
				seqs = append(seqs, m.Seq)
			}
			before = page.Earlier
		}
		return seqs
	}
	s.want(len(found("chat=telegram:-1")), filler+1)
	s.want(found("q=ЕЛКА"), []int64{1, 2})
	s.want(found("q=%25"), []int64{1})
	s.want(found("show=passed&chat=telegram:-1"), []int64{1})
	s.want(found("show=unavailable"), []int64{2})
}

func TestAVerdictIsNotBlamedOnALaterThreshold(t *testing.T) {
	s := newSite(t)
	s.add(work, "would still be dropped", scored(0.1))
	s.add(work, "would be dropped now", scored(0.3))
	got := s.messages("")
	s.want(got[0].Verdict.Why, "builtin puts the chance that it needs a reply at 10%, and a pass takes 50%")
	s.want(got[1].Verdict.Why, "builtin puts the chance that it needs a reply at 30%; it looks like a quick fact")
}

func TestAPassWithNoAnswerSaysWhy(t *testing.T) {
	s := newSite(t)
	turn := func(answer *string, sent int) *store.Turn {
		seq := s.add(family, "?", scored(1))
		turn := &store.Turn{ID: seq, Agent: "fast", Messages: []int64{seq}, Through: seq, Started: time.Now(), Answer: answer, Sent: sent}
		s.db.StartTurn(turn)
		return turn
	}
	s.db.FinishTurn(turn(new("yes"), 1), nil, nil, "")
	s.db.FinishTurn(turn(new(""), 0), nil, nil, "")
	failed := turn(nil, 0)
	s.db.FinishTurn(failed, errors.New("status 502"), nil, "")
	s.db.Dispatch(nil, []*store.Delivery{
		{Position: 1, Agent: "main", Record: &store.Record{Seq: failed.ID}, Wake: true},
		{Position: 2, Agent: "own", Record: &store.Record{Seq: s.add(family, "?", scored(1))}, Wake: true},
	})
	var got []string
	for _, m := range s.messages("") {
		got = append(got, m.Silence)
	}
	s.want(got, []string{
		"", "Agent fast got it, and chose to say nothing.", "Agent fast failed to answer: status 502. Waiting for main.", "Waiting for own.",
	})
}

func TestALabelCanBeSetChangedAndTakenBack(t *testing.T) {
	s := newSite(t)
	seq := s.add(family, "hi", scored(0))
	for _, label := range []gate.Label{gate.QuickFact, gate.NotForBot, ""} {
		s.label(seq, label)
		s.want(s.messages("")[0].Label, label)
	}
}

func TestActivity(t *testing.T) {
	s := newSite(t)
	joined, dropped := scored(1), scored(0)
	joined.Joined = true
	for _, v := range []gate.Verdict{
		dropped, joined, scored(1), shadowed(scored(1)), shadowed(failedOpen), failedOpen, {},
		{Action: gate.Drop, Reason: gate.ReasonControl}, {Action: gate.Forward, Reason: gate.ReasonCorrected, Shadow: &dropped},
	} {
		s.add(family, "x", v)
	}
	s.add(work, "x", dropped)
	route := "GET /api/activity?hours=24&n=3&from=" + time.Now().Add(-36*time.Hour).UTC().Format(time.RFC3339)
	s.want(ask[[]store.Tally](s, route+"&chat=telegram:-1", ""), []store.Tally{{}, {Calls: 3, Saved: 2, Woke: 3, FailedOpen: 2, Shadow: 2, WouldWake: 2}, {}})
	s.want(ask[[]store.Tally](s, route, "")[1].Saved, 3)
}

func TestThresholds(t *testing.T) {
	s := newSite(t)
	vetoed, other := scored(0.5), scored(0.5)
	vetoed.Action, vetoed.Reason, vetoed.Scores.NotForBot = gate.Drop, gate.ReasonNotForBot, 0.95
	other.Scores.Model = "another"
	s.label(s.add(family, "missed", scored(0.1)), gate.QuickFact)
	s.label(s.add(family, "woke", shadowed(scored(0.6))), gate.NotForBot)
	s.label(s.add(family, "tag", gate.Verdict{Action: gate.Forward, Reason: gate.ReasonDirect}), gate.AgentTeam)
	s.label(s.add(family, "vetoed", vetoed), gate.NotForBot)
	s.label(s.add(family, "another model's", other), gate.NotForBot)
	s.label(s.add(work, "another threshold's", scored(0.1)), gate.QuickFact)

	type tuned struct {
		Section string
		Curve   []struct{ Heard, Muted struct{ Count, Total int } }
		Scored  []scoredView
	}
	got := ask[tuned](s, "GET /api/thresholds", "")
	s.want(fmt.Sprint(got.Curve[10], got.Curve[11], got.Curve[61]), "{{2 2} {1 2}} {{1 2} {1 2}} {{1 2} {2 2}}")
	s.want(got.Scored, []scoredView{{2, "woke", 0.6, gate.NotForBot}, {1, "missed", 0.1, gate.QuickFact}})
	got = ask[tuned](s, "GET /api/thresholds?chat=telegram:-2", "")
	s.want(fmt.Sprint(got.Section, len(got.Scored)), `[chats."telegram:-2"]1`)
}

func TestTryUsesTheChatsPolicyAndHistoryAndStoresNothing(t *testing.T) {
	s := newSite(t)
	s.db.SaveIdentity("telegram", channels.Identity{Name: "Jarvis", Handle: "jarvis_bot"})
	s.add(work, "remind me", scored(1))
	s.add(work, "When?", gate.Verdict{})
	for body, want := range map[string]gate.Reason{
		`{"text":"at 9"}`:                                   gate.ReasonNeedsReply,
		`{"text":"at 9","chat":"telegram:-2"}`:              gate.ReasonNoReplyNeeded,
		`{"text":"at 9","chat":"telegram:-2","sender":"1"}`: gate.ReasonFollowUp,
		`{"text":"hi @jarvis_bot","chat":"telegram:-2"}`:    gate.ReasonDirect,
	} {
		s.want(ask[messageView](s, "POST /api/try", body).Verdict.Reason, want)
	}
	s.want(len(s.messages("")), 2)
}

func TestTryShowsTheModelEachNameOnce(t *testing.T) {
	s := newSite(t)
	s.db.SaveIdentity("telegram", channels.Identity{Name: "Jarvis", Handle: "jarvis_bot"})
	s.db.SaveIdentity("discord", channels.Identity{Name: "Friday", Handle: "friday_bot"})
	s.add(family, "hi", scored(0))
	ask[messageView](s, "POST /api/try", `{"text":"at 9","chat":"telegram:-1"}`)
	s.want(s.state.(*scene.Scene).Assistant, []string{"Jarvis", "jarvis_bot"})
}
