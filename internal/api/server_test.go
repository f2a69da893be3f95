package api_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/api"
	"gatebot/internal/config"
	"gatebot/internal/model/scene"
	"gatebot/internal/pipeline"
	"gatebot/internal/store"
)

const key = "test-key"

// A server is the API over a real pipeline and store, with a stand-in for the
// model. It runs in a synctest bubble, and holds every exchange to the OpenAPI file.
type server struct {
	*pipeline.Pipeline
	t    *testing.T
	cfg  *config.Config
	db   *store.Store
	mux  *http.ServeMux
	stop func()

	// think is how long the model takes, and asked counts its calls.
	think time.Duration
	asked atomic.Int64
	// ended counts the outcomes that the metrics were told of.
	ended atomic.Int64
}

func withServer(t *testing.T, configText string, test func(*server)) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{t: t, cfg: load(t, "api.key = '"+key+"'\nassistant.names = ['Marvin']\ngate.settle = '0s'\n"+configText)}
		s.start()
		defer func() { s.stop() }()
		test(s)
	})
}

func load(t *testing.T, text string) *config.Config {
	path := filepath.Join(t.TempDir(), "config.toml")
	must(t, os.WriteFile(path, []byte("data_dir = 'data'\n"+text), 0o600))
	cfg, err := config.Load(path)
	must(t, err)
	return cfg
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *server) start() {
	ctx, cancel := context.WithCancel(s.t.Context())
	log := slog.New(slog.DiscardHandler)
	db, err := store.Open(ctx, s.cfg.DataDir, log)
	must(s.t, err)
	model := gate.Model{ID: "stub", Provider: decision.Guard(s, decision.GuardOptions{})}
	settings := pipeline.Settings{Config: s.cfg, Gate: gate.New(gate.Config{Models: map[string]gate.Model{"builtin": model}})}
	p, err := pipeline.New(ctx, db, map[string]channels.Channel{config.API: pipeline.NewCallers()}, settings, s, log)
	must(s.t, err)
	s.Pipeline, s.db, s.mux = p, db, http.NewServeMux()
	api.Mount(s.mux, p)
	served := make(chan error)
	go func() { served <- p.Serve(ctx, config.API, func(channels.Identity) error { return nil }) }()
	s.stop = func() {
		cancel()
		must(s.t, <-served)
		synctest.Wait() // as the HTTP server waits for its calls
		p.Close(ctx)
		must(s.t, db.Close())
	}
}

func (s *server) restart() {
	s.stop()
	s.start()
}

// Decide takes a message with "fact" for a quick fact, one with "task" for a task, and the rest for chatter.
func (s *server) Decide(ctx context.Context, req decision.Request) (decision.Result, error) {
	s.asked.Add(1)
	select {
	case <-time.After(s.think):
	case <-ctx.Done():
		return decision.Result{}, ctx.Err()
	}
	reply, choice, labels := 0.0, "not_for_bot", []float64{0, 0, 1}
	switch text := req.State.(*scene.Scene).Message.Text; {
	case strings.Contains(text, "fact"):
		reply, choice, labels = 1, "quick_fact", []float64{1, 0, 0}
	case strings.Contains(text, "task"):
		reply, choice, labels = 1, "agent_team", []float64{0, 1, 0}
	}
	return decision.Result{Model: "stub", Answers: map[string]decision.Answer{
		"reply": {Type: decision.Boolean, ProbabilityTrue: reply},
		"route": {Type: decision.Choice, Choice: choice, Probabilities: labels},
	}}, nil
}

func (*server) Judged(gate.Verdict, time.Duration)  {}
func (*server) Called(string, time.Duration, error) {}
func (s *server) Ended(string, bool, gate.Outcome)  { s.ended.Add(1) }

// An answer is a response.
type answer struct {
	status int
	body   string

	Chat, ID, Action, Reason, Agent, Error string
	Guess                                  *bool
	Context                                []struct{ Text string }
	HeldUntil                              time.Time `json:"held_until"`
}

// String writes a verdict as "forward needs-reply main guess [one | two]", and else the status.
func (a answer) String() string {
	if a.status != http.StatusOK {
		return fmt.Sprint(a.status)
	}
	text := strings.TrimSpace(a.Action + " " + a.Reason + " " + a.Agent)
	if a.Guess != nil && *a.Guess {
		text += " guess"
	}
	if a.Context == nil {
		return text
	}
	var lines []string
	for _, line := range a.Context {
		lines = append(lines, line.Text)
	}
	return text + " [" + strings.Join(lines, " | ") + "]"
}

func (s *server) want(got answer, want string) {
	s.t.Helper()
	if got.String() != want {
		s.t.Errorf("got %q, want %q; the body is %s", got, want, got.body)
	}
}

// line returns a message of the chat "family". Each of more is a further field.
func line(id, sender, text string, more ...string) string {
	return fmt.Sprintf(`{"chat":"family","id":%q,"sender":%q,"text":%q%s}`, id, sender, text, strings.Join(append([]string{""}, more...), ","))
}

func (s *server) say(id, sender, text string, more ...string) answer {
	return s.post("/v1/messages", line(id, sender, text, more...))
}

// later makes a call that may take its time.
func later(call func() answer) <-chan answer {
	answers := make(chan answer, 1)
	go func() { answers <- call() }()
	time.Sleep(time.Second)
	return answers
}

// post makes a call, with each of headers as "Name: value".
func (s *server) post(path, body string, headers ...string) answer {
	return s.postWithin(s.t.Context(), path, body, headers...)
}

func (s *server) postWithin(ctx context.Context, path, body string, headers ...string) answer {
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Authorization", "Bearer "+key)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	w := httptest.NewRecorder()
	s.mux.ServeHTTP(w, r)
	a := answer{status: w.Code, body: w.Body.String()}
	_ = json.Unmarshal(w.Body.Bytes(), &a) // the check reports a body that is wrong

	r.Body = io.NopCloser(strings.NewReader(body))
	if err := checkExchange(r, w); err != nil {
		s.t.Errorf("the OpenAPI file does not allow %.200s, answered with %d %s: %v", body, a.status, a.body, err)
	}
	return a
}

// spec is the OpenAPI file, made to allow no field in an answer that it does not list.
var spec = sync.OnceValues(func() (*openapi3.T, error) {
	doc, err := openapi3.NewLoader().LoadFromFile("openapi.yaml")
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"Verdict", "ContextLine", "Held", "Problem"} {
		doc.Components.Schemas[name].Value.AdditionalProperties.Has = new(false)
	}
	return doc, doc.Validate(context.Background())
})

// checkExchange holds a response to the OpenAPI file, and also its request if that was taken.
func checkExchange(r *http.Request, w *httptest.ResponseRecorder) error {
	doc, err := spec()
	if err != nil {
		return err
	}
	item := doc.Paths.Find(r.URL.Path)
	options := &openapi3filter.Options{IncludeResponseStatus: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	request := &openapi3filter.RequestValidationInput{
		Request: r, Options: options,
		Route: &routers.Route{Spec: doc, Path: r.URL.Path, PathItem: item, Method: r.Method, Operation: item.GetOperation(r.Method)},
	}
	if w.Code < http.StatusBadRequest {
		if err := openapi3filter.ValidateRequest(context.Background(), request); err != nil {
			return err
		}
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Status: w.Code, Header: w.Header(), Body: io.NopCloser(w.Body), Options: options,
	})
}
