// Package pipeline takes each event from a channel through the log and the gate
// to an agent, and the answer back. It is the only writer of the store.
//
// Memory is the working state, and the store follows it in order. Wherever a
// promise depends on the disk, the pipeline waits for the store to catch up,
// and goes on regardless if the store is failing.
package pipeline

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/proxy"
	"gatebot/internal/recent"
	"gatebot/internal/store"
	"gatebot/router"
)

// Settings is all that a reload can change.
type Settings struct {
	Config *config.Config
	Gate   *gate.Gate
	Router *router.Router
	// Transcriber is nil unless voice notes are transcribed.
	Transcriber Transcriber
}

// A Transcriber says what a voice note says.
type Transcriber interface {
	Transcribe(ctx context.Context, audio io.Reader, name, mime string) (string, error)
}

// An Observer is told what happens, for metrics. Its methods must not block.
type Observer interface {
	Judged(v gate.Verdict, took time.Duration)
	Called(agent string, took time.Duration, err error)
}

// A Pipeline is the running gate.
type Pipeline struct {
	store     *store.Store
	log       *slog.Logger
	observer  Observer
	settings  atomic.Pointer[Settings]
	platforms map[string]*platform
	chats     *chats
	outages   *outages
	lastTurn  atomic.Int64
	// warnUnmarked is for the one warning that the assistant is not in mention-only mode.
	warnUnmarked sync.Once

	// stopping ends when no new work may start, and ctx when running work must give up.
	stopping, ctx context.Context
	stop, abort   context.CancelFunc
	running       sync.WaitGroup

	// mu orders the log, and guards the conversations and their mailboxes.
	mu            sync.Mutex
	lastSeq       int64
	conversations *conversations
	// backlog counts the messages that wait for the gate or an agent.
	backlog atomic.Int64
}

// A platform is a channel and what the pipeline keeps for it.
type platform struct {
	channels.Channel
	name string
	feed *feed
	// account is what the last run knew of the bot.
	account store.Account
	// keys holds the events seen lately, which the store may not have yet.
	keys *recent.Map[struct{}]

	// ready is closed once identity is known.
	ready    chan struct{}
	identity channels.Identity
	failure  atomic.Pointer[error]
}

// New returns a pipeline over channels by platform name, and takes up the work
// that the store holds unfinished. Nothing arrives until Serve is called.
func New(ctx context.Context, s *store.Store, byPlatform map[string]channels.Channel, settings Settings, observer Observer, log *slog.Logger) (*Pipeline, error) {
	p := &Pipeline{store: s, log: log, observer: observer, platforms: map[string]*platform{}, conversations: newConversations(settings.Config.DataDir)}
	p.settings.Store(&settings)
	p.outages = newOutages(log, p.tellOwners)
	p.ctx, p.abort = context.WithCancel(context.WithoutCancel(ctx))
	p.stopping, p.stop = context.WithCancel(p.ctx)
	for name, channel := range byPlatform {
		pl := &platform{Channel: channel, name: name, keys: recent.New[struct{}](5000), ready: make(chan struct{})}
		pl.feed = newFeed(p, pl)
		p.platforms[name] = pl
	}
	if err := p.restore(ctx); err != nil {
		p.Close(ctx)
		return nil, err
	}
	p.spawn(p.housekeep)
	return p, nil
}

// Serve receives from one platform until ctx ends, or until a fault that only
// the owner can fix. identified is called before the first event.
func (p *Pipeline) Serve(ctx context.Context, platformName string, identified func(channels.Identity) error) error {
	pl := p.platforms[platformName]
	err := p.serve(ctx, pl, identified)
	if ctx.Err() != nil {
		return nil
	}
	pl.failure.Store(&err)
	return err
}

func (p *Pipeline) serve(ctx context.Context, pl *platform, identified func(channels.Identity) error) (err error) {
	if pl.identity, err = pl.Identify(ctx); err != nil {
		return err
	}
	if was := pl.account; was.ID != "" && was.ID != pl.identity.ID {
		p.log.Warn("the token is another bot's; the history stays, but what waited for the proxied assistant is dropped",
			"platform", pl.name, "was", "@"+was.Handle)
		p.store.RetireBot(pl.name)
		p.sync()
		pl.account = store.Account{}
		pl.feed.discard(func(*slot) bool { return true })
	}
	if err := identified(pl.identity); err != nil {
		return err
	}
	close(pl.ready)
	p.store.SaveIdentity(pl.name, pl.identity)
	p.log.Info("listening", "platform", pl.name, "as", "@"+pl.identity.Handle)
	return pl.Receive(ctx, pl.account.Cursor, func(ctx context.Context, b channels.Batch) error {
		return p.accept(ctx, pl, b)
	})
}

// Feed returns a platform's events for the proxy.
func (p *Pipeline) Feed(platformName string) proxy.Feed { return p.platforms[platformName].feed }

// Settings returns the settings in force.
func (p *Pipeline) Settings() Settings { return *p.settings.Load() }

// Reload applies new settings to all that is judged or started from now on.
func (p *Pipeline) Reload(s Settings) {
	p.settings.Store(&s)
	p.outages.keepOnly(s.Config)
}

// Close starts nothing new, and gives running turns until ctx ends to finish.
// What is left undone is in the store for the next start.
func (p *Pipeline) Close(ctx context.Context) {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	defer context.AfterFunc(ctx, p.abort)()
	p.running.Wait()
	p.abort()
	p.conversations.shelf.Close()
}

// spawn runs f in the background, unless the pipeline is stopping.
func (p *Pipeline) spawn(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopping.Err() == nil {
		p.running.Go(f)
	}
}

// sync waits for the store. A failure is the store's to report, and stops nothing.
func (p *Pipeline) sync() { _ = p.store.Sync(p.ctx) }

// await waits until a platform can be used, and reports whether it can.
func (p *Pipeline) await(pl *platform) bool {
	if !pl.isReady() {
		select {
		case <-pl.ready:
		case <-p.stopping.Done():
		}
	}
	return p.stopping.Err() == nil
}

func (pl *platform) isReady() bool {
	select {
	case <-pl.ready:
		return true
	default:
		return false
	}
}
