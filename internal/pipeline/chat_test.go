package pipeline_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/model/scene"
	"gatebot/internal/pipeline"
	"gatebot/internal/store"
	"gatebot/router"
)

// A chat is a pipeline with a real store, and its channel, model and agents.
// It runs in a synctest bubble, so time is exact and a leaked goroutine fails the test.
// Sleeping synchronises nothing, so a test reads what the pipeline did through the methods that lock.
type chat struct {
	*pipeline.Pipeline
	t     *testing.T
	dir   string
	began time.Time
	inbox chan channels.Batch
	stop  func()
	botID string
	db    *store.Store

	mu     sync.Mutex
	lastID int
	turns  []turn
	posts  []channels.Post
	// signs are the typing signs and reactions.
	signs []string
	// think is how long an agent takes, answer what it says, and broken names one that fails.
	think  time.Duration
	answer string
	broken string
}

// A turn is an agent's call.
type turn struct {
	router.Turn
	at time.Duration
}

// String writes a turn as "main at 2s: one | two".
func (t turn) String() string {
	var texts []string
	for _, m := range t.Messages {
		texts = append(texts, m.Text)
	}
	return fmt.Sprintf("%s at %s: %s", t.Agent, t.at, strings.Join(texts, " | "))
}

const baseConfig = `allow = ["*"]
agents.fast = { kind = "openai", url = "http://127.0.0.1:1" }
routes = { default = "main", quick_fact = "fast" }
`

const (
	bridged = `agents.main = { kind = "openai", images = true, url = "http://127.0.0.1:1" }` + "\n"
	proxied = `agents.main = { kind = "proxy" }` + "\n"
	atOnce  = `gate.settle = "0s"` + "\n"
)

func inChat(t *testing.T, configText string, test func(*chat)) {
	synctest.Test(t, func(t *testing.T) {
		c := &chat{t: t, dir: t.TempDir(), began: time.Now(), inbox: make(chan channels.Batch)}
		c.start(c.load(baseConfig + configText))
		defer func() { c.stop() }()
		test(c)
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *chat) load(text string) *config.Config {
	path := filepath.Join(c.dir, "config.toml")
	must(c.t, os.WriteFile(path, []byte("data_dir = \"data\"\n"+text), 0o600))
	cfg, err := config.Load(path)
	must(c.t, err)
	return cfg
}

func (c *chat) start(cfg *config.Config) {
	ctx, cancel := context.WithCancel(c.t.Context())
	log := slog.New(slog.DiscardHandler)
	db, err := store.Open(ctx, cfg.DataDir, log)
	must(c.t, err)
	c.db = db
	c.Pipeline, err = pipeline.New(ctx, db, map[string]channels.Channel{"telegram": c}, pipeline.Settings{
		Config: cfg,
		Gate:   gate.New(gate.Config{Models: map[string]gate.Model{"builtin": {ID: "stub", Provider: decision.Guard(c, decision.GuardOptions{})}}}),
		Router: router.New(map[string]router.Agent{"main": c, "fast": c}),
	}, c, log)
	must(c.t, err)
	served := make(chan error)
	go func() { served <- c.Serve(ctx, "telegram", func(channels.Identity) error { return nil }) }()
	c.stop = func() {
		time.Sleep(20 * time.Millisecond) // a quick turn waits for two commits
		cancel()
		must(c.t, <-served)
		c.Close(ctx) // with no time to finish
		must(c.t, db.Close())
	}
}

func (c *chat) restart() {
	c.stop()
	c.start(c.Settings().Config)
}

// say sends a message to the first topic, changed by each option, and returns its id.
func (c *chat) say(sender, text string, options ...func(*channels.Message)) string {
	m := c.message(sender, text)
	for _, set := range options {
		set(m)
	}
	c.inbox <- channels.Batch{Events: []channels.Event{c.event(m)}}
	synctest.Wait()
	return m.ID
}

var group = channels.Chat{Platform: "telegram", ID: "-1"}

func (c *chat) message(sender, text string) *channels.Message {
	return &channels.Message{
		Chat: group, ID: c.nextID(), Time: time.Now(),
		Sender: channels.Sender{ID: sender, Name: sender}, Text: text, Tagged: strings.Contains(text, "@bot"),
	}
}

func (c *chat) event(m *channels.Message) channels.Event {
	return channels.Event{Key: c.nextID(), Kind: "message", Raw: []byte("{}"), Message: m}
}

func editOf(id string) func(*channels.Message) {
	return func(m *channels.Message) { m.ID, m.Edited = id, time.Now() }
}

func with(media channels.Media) func(*channels.Message) {
	return func(m *channels.Message) { m.Media = []channels.Media{media} }
}

func inTopic(n int) func(*channels.Message) {
	return func(m *channels.Message) { m.Chat.Topic = fmt.Sprint(n) }
}

func (c *chat) nextID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	return fmt.Sprint(c.lastID)
}

// newestID returns the id of the last post, if nobody has written since.
func (c *chat) newestID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return fmt.Sprint(c.lastID)
}

// finish lets all that is due happen, and returns the turns.
func (c *chat) finish() []turn {
	time.Sleep(time.Hour)
	return c.turnsSoFar()
}

func (c *chat) posted() []channels.Post {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.posts)
}

func (c *chat) signsShown() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.signs)
}

func (c *chat) turnsSoFar() []turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.turns)
}

func (c *chat) wantTurns(want ...string) []turn {
	c.t.Helper()
	turns := c.finish()
	if got := fmt.Sprintf("%q", turns); got != fmt.Sprintf("%q", want) {
		c.t.Fatalf("turns:\n got %s\nwant %q", got, want)
	}
	return turns
}

// Answer makes the chat its agents.
func (c *chat) Answer(ctx context.Context, t router.Turn) (string, error) {
	c.mu.Lock()
	c.turns = append(c.turns, turn{t, time.Since(c.began).Truncate(100 * time.Millisecond)})
	think, answer, broken := c.think, c.answer, c.broken
	c.mu.Unlock()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(think):
	}
	if t.Agent == broken {
		return "", io.ErrUnexpectedEOF
	}
	return cmp.Or(answer, "Done."), nil
}

// Decide makes the chat its model, which does what the message says.
func (c *chat) Decide(ctx context.Context, req decision.Request) (decision.Result, error) {
	reply, choice, labels := 0.0, "not_for_bot", []float64{0, 0, 1}
	switch word, _, _ := strings.Cut(req.State.(*scene.Scene).Message.Text, " "); word {
	case "fact":
		reply, choice, labels = 1, "quick_fact", []float64{1, 0, 0}
	case "task":
		reply, choice, labels = 1, "agent_team", []float64{0, 1, 0}
	case "hang":
		<-ctx.Done()
	case "garbage":
		reply = -7
	case "panic":
		panic("in the model")
	}
	return decision.Result{Model: "stub", Answers: map[string]decision.Answer{
		"reply": {Type: decision.Boolean, ProbabilityTrue: reply},
		"route": {Type: decision.Choice, Choice: choice, Probabilities: labels},
	}}, nil
}

// The rest makes it its observer and its channel.

func (*chat) Judged(gate.Verdict, time.Duration)  {}
func (*chat) Ended(string, bool, gate.Outcome)    {}
func (*chat) Called(string, time.Duration, error) {}

func (c *chat) Receive(ctx context.Context, _ string, accept func(context.Context, channels.Batch) error) (err error) {
	for err == nil {
		select {
		case batch := <-c.inbox:
			err = accept(ctx, batch)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

func (c *chat) Identify(context.Context) (channels.Identity, error) {
	return channels.Identity{ID: cmp.Or(c.botID, "1")}, nil
}
func (*chat) Split(text string) []string                                  { return []string{text} }
func (*chat) Open(context.Context, channels.Media) (io.ReadCloser, error) { return http.NoBody, nil }

func (c *chat) Send(_ context.Context, post channels.Post) (string, error) {
	id := c.nextID()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.posts = append(c.posts, post)
	return id, nil
}

func (c *chat) Typing(ctx context.Context, chat channels.Chat) error {
	return c.React(ctx, chat, "", "typing")
}

func (c *chat) React(_ context.Context, _ channels.Chat, _, emoji string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.signs = append(c.signs, emoji)
	return nil
}
