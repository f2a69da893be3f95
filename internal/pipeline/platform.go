package pipeline

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/delivery"
	"gatebot/internal/recent"
	"gatebot/internal/store"
	"gatebot/router"
)

// A platform is one channel's share of the pipeline: its conversations, and its
// outlets to the agents.
type platform struct {
	pipeline      *Pipeline
	name          string
	env           delivery.Env
	conversations *conversations
	// account is what the last run knew of the bot.
	account store.Account
	// keys holds the events seen lately, which the store may not have yet.
	keys *recent.Map[struct{}]
	// authors holds the agent of each recent post.
	authors *recent.Map[string]
	// originals holds each conversation's last messages, which a relay may post again.
	originals *recent.Map[[]*original]

	// ready is closed once identity is known.
	ready    chan struct{}
	identity channels.Identity
	failure  atomic.Pointer[error]

	// queues has the proxied assistants, which only a restart can change.
	queues map[string]*delivery.Queue
	// mu makes each dispatch, and each erasure, one step. It guards the rest.
	mu    sync.Mutex
	turns map[string]*delivery.Turns
	// undecided holds the Seq of each event that is unjudged or held, in order.
	undecided []int64
}

func newPlatform(p *Pipeline, name string, channel channels.Channel) *platform {
	pl := &platform{
		pipeline: p, name: name, ready: make(chan struct{}),
		keys: recent.New[struct{}](5000), authors: recent.New[string](1000), originals: recent.New[[]*original](200),
		queues: map[string]*delivery.Queue{}, turns: map[string]*delivery.Turns{},
	}
	pl.env = delivery.Env{Host: pl, Platform: name, Channel: channel, Store: p.store, Histories: p.histories, Log: p.log}
	pl.conversations = &conversations{platform: pl, byKey: map[string]*conversation{}}
	return pl
}

func (pl *platform) serve(ctx context.Context, identified func(channels.Identity) error) (err error) {
	env := pl.env
	if pl.identity, err = env.Channel.Identify(ctx); err != nil {
		return err
	}
	if was := pl.account; was.ID != "" && was.ID != pl.identity.ID {
		env.Log.Warn("the token is another bot's; the history stays, but what waited for the proxied assistant is dropped",
			"platform", pl.name, "was", "@"+was.Handle)
		for _, q := range pl.queues {
			q.Clear()
		}
		env.Store.RetireBot(pl.name)
		_ = env.Store.Sync(ctx) // a failure is the store's to report
		pl.account = store.Account{}
	}
	if err := identified(pl.identity); err != nil {
		return err
	}
	close(pl.ready)
	env.Store.SaveIdentity(pl.name, pl.identity)
	fields := []any{"platform", pl.name}
	if handle := pl.identity.Handle; handle != "" {
		fields = append(fields, "as", "@"+handle)
	}
	env.Log.Info("listening", fields...)
	return env.Channel.Receive(ctx, pl.account.Cursor, pl.accept)
}

// await waits until the platform can be used, and reports whether it can.
func (pl *platform) await() bool {
	select {
	case <-pl.ready:
	case <-pl.pipeline.stopping.Done():
	}
	return !pl.Stopping()
}

func (pl *platform) problem() error {
	if err := pl.failure.Load(); err != nil {
		return fmt.Errorf("%s has stopped: %w", pl.name, *err)
	}
	select {
	case <-pl.ready:
	default:
		return fmt.Errorf("%s is not connected yet", pl.name)
	}
	if monitor, ok := pl.env.Channel.(channels.Monitor); ok {
		return monitor.Problem()
	}
	return nil
}

// The rest, with Said and Redirect, implements delivery.Host.

func (pl *platform) Config() *config.Config                { return pl.pipeline.Settings().Config }
func (pl *platform) Router() *router.Router                { return pl.pipeline.Settings().Router }
func (pl *platform) Policy(chat channels.Chat) gate.Policy { return pl.pipeline.Policy(chat) }
func (pl *platform) Conversation(chat channels.Chat) string {
	return pl.pipeline.chats.conversation(chat)
}
func (pl *platform) Go(work func(context.Context)) { pl.pipeline.spawn(work) }
func (pl *platform) Stopping() bool                { return pl.pipeline.stopping.Err() != nil }
func (pl *platform) NextTurnID() int64             { return pl.pipeline.lastTurn.Add(1) }

func (pl *platform) At(key string, due time.Time, run func()) {
	pl.conversations.schedule(key, due, func(*conversation) { run() })
}

func (pl *platform) Called(agent string, took time.Duration, err error) {
	if _, exists := pl.Config().Agents[agent]; exists {
		pl.pipeline.observer.Called(agent, took, err)
		pl.pipeline.outages.noteAgent(agent, err)
	}
}

func (pl *platform) Ended(agent, key string, messages []*gate.Entry, outcome gate.Outcome) {
	guess := true
	for _, e := range messages {
		guess = guess && e.Verdict.Guess()
		pl.env.Histories.Revise(key, e.Seq, func(v *gate.Verdict) { v.Outcome = outcome })
	}
	if outcome == gate.Declined {
		pl.env.Log.Info("declined", "chat", key, "id", messages[0].Message.ID, "agent", agent)
	}
	pl.pipeline.observer.Ended(agent, guess, outcome)
}
