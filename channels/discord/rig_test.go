package discord_test

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"gatebot/channels"
	"gatebot/channels/discord"
	fake "gatebot/internal/testing/fake/fakediscord"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const patience = time.Minute

// A rig is a channel on a fake Discord. Like the pipeline, it keeps the cursor
// and the events' keys from one run to the next.
type rig struct {
	*discord.Channel
	t    *testing.T
	chat *fake.Server

	events chan channels.Event
	cancel context.CancelFunc
	ended  chan error

	mu     sync.Mutex
	cursor string
	keys   map[string]bool
	log    bytes.Buffer
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, chat: fake.New(t), events: make(chan channels.Event, 1000), keys: map[string]bool{}}
	r.open()
	t.Cleanup(func() {
		r.stop()
		if strings.Contains(r.logged(), fake.Token) {
			t.Error("the log holds the token")
		}
	})
	return r
}

func (r *rig) open() {
	var err error
	r.Channel, err = discord.New(discord.Config{Token: fake.Token, APIURL: r.chat.APIURL, Log: slog.New(slog.NewTextHandler(r, nil))})
	if err == nil {
		_, err = r.Identify(r.t.Context())
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

// launch receives in the background, with a channel that remembers nothing.
func (r *rig) launch() {
	r.open()
	r.run()
}

// run receives in the background.
func (r *rig) run() {
	ctx, cancel := context.WithCancel(context.Background())
	channel, cursor, ended := r.Channel, r.saved(), make(chan error, 1)
	r.cancel, r.ended = cancel, ended
	go func() {
		ended <- channel.Receive(ctx, cursor, r.accept)
		close(ended)
	}()
}

// start launches for the first time, and waits until there is a cursor.
func (r *rig) start() *rig {
	r.launch()
	r.until("a cursor", func() bool { return r.saved() != "" })
	return r
}

func (r *rig) stop() {
	if r.cancel != nil {
		r.cancel()
		<-r.ended
	}
}

func (r *rig) accept(_ context.Context, b channels.Batch) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range b.Events {
		if !r.keys[e.Key] {
			r.keys[e.Key] = true
			r.events <- e
		}
	}
	if b.Cursor != "" {
		r.cursor = b.Cursor
	}
	return nil
}

func (r *rig) saved() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.cursor
}

// Write takes the log.
func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (r *rig) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s; the log has:\n%s", what, r.logged())
		}
	}
}

func (r *rig) next() channels.Event {
	r.t.Helper()
	r.until("an event", func() bool { return len(r.events) > 0 })
	return <-r.events
}

// want checks that the next events are messages with these texts.
func (r *rig) want(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if e := r.next(); e.Message == nil || e.Message.Text != text {
			r.t.Fatalf("got %s %s, want the message %q", e.Kind, e.Raw, text)
		}
	}
}

// failure returns the error that Receive gives up with.
func (r *rig) failure() error {
	r.t.Helper()
	select {
	case err := <-r.ended:
		return err
	case <-time.After(patience):
		r.t.Fatal("Receive did not give up")
		return nil
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), fake.Token) {
			t.Errorf("got the error %q, want one with %q and without the token", err, part)
		}
	}
}
