// Package pipeline takes each event from a channel through the log and the gate
// to an agent, and the answer back. In the daemon, all writes go through it.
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
	"gatebot/internal/history"
	"gatebot/internal/proxy"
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
	// Ended is told of each waking of an agent, once it is known how it went.
	Ended(agent string, guess bool, outcome gate.Outcome)
}

// A Pipeline is the running gate.
type Pipeline struct {
	store     *store.Store
	histories *history.Cache
	log       *slog.Logger
	observer  Observer
	settings  atomic.Pointer[Settings]
	platforms map[string]*platform
	chats     *chats
	outages   *outages

	// settingsMu is held to replace the settings.
	settingsMu sync.Mutex

	// The last numbers given to a turn and to a delivery.
	lastTurn, lastPosition atomic.Int64
	// logMu keeps the log in the order of its numbers.
	logMu   sync.Mutex
	lastSeq int64

	// stopping ends when no new work may start, and ctx when running work must give up.
	stopping, ctx context.Context
	stop, abort   context.CancelFunc
	runMu         sync.Mutex
	running       sync.WaitGroup
}

// New returns a pipeline over channels by platform name, and takes up the work
// that the store holds unfinished. Nothing arrives until Serve is called.
func New(ctx context.Context, s *store.Store, byPlatform map[string]channels.Channel, settings Settings, observer Observer, log *slog.Logger) (*Pipeline, error) {
	p := &Pipeline{store: s, histories: history.New(s), log: log, observer: observer, platforms: map[string]*platform{}}
	p.settings.Store(&settings)
	p.outages = &outages{log: log, notify: p.tellOwners, by: map[part]*outage{}}
	p.ctx, p.abort = context.WithCancel(context.WithoutCancel(ctx))
	p.stopping, p.stop = context.WithCancel(p.ctx)
	for name, channel := range byPlatform {
		p.platforms[name] = newPlatform(p, name, channel)
	}
	if err := p.restore(ctx); err != nil {
		p.Close(ctx)
		return nil, err
	}
	p.spawn(func(context.Context) { p.housekeep() })
	p.spawn(func(context.Context) { p.trimHistories() })
	return p, nil
}

// Serve receives from one platform until ctx ends, or until a fault that only
// the owner can fix. identified is called before the first event.
func (p *Pipeline) Serve(ctx context.Context, platformName string, identified func(channels.Identity) error) error {
	pl := p.platforms[platformName]
	err := pl.serve(ctx, identified)
	if ctx.Err() != nil {
		return nil
	}
	pl.failure.Store(&err)
	return err
}

// Feed returns a platform's events for a proxied assistant.
func (p *Pipeline) Feed(platformName, agent string) proxy.Feed {
	return p.platforms[platformName].queues[agent]
}

// AssistantFor returns the proxied assistant that is to get what people do with
// a message, such as pressing its button: the one that wrote it, or else the chat's default.
func (p *Pipeline) AssistantFor(chat channels.Chat, messageID string) string {
	return p.platforms[chat.Platform].assistantFor(chat, messageID)
}

// Settings returns the settings in force.
func (p *Pipeline) Settings() Settings { return *p.settings.Load() }

// Reload applies new settings to all that is judged or delivered from now on.
// The overrides and examples stay.
func (p *Pipeline) Reload(next Settings) {
	p.changeSettings(func(s *Settings) {
		next.Config = next.Config.WithOverrides(s.Config.Overrides()).WithExamples(s.Config.Examples())
		*s = next
	})
	p.outages.keepOnly(next.Config)
	for _, pl := range p.platforms {
		pl.revise("", pl.deliverable)
	}
}

// Close starts nothing new, and gives running turns until ctx ends to finish.
// What is left undone is in the store for the next start.
func (p *Pipeline) Close(ctx context.Context) {
	p.runMu.Lock()
	p.stop()
	p.runMu.Unlock()
	defer context.AfterFunc(ctx, p.abort)()
	p.running.Wait()
	p.abort()
}

// spawn runs work in the background, unless the pipeline is stopping.
func (p *Pipeline) spawn(work func(context.Context)) {
	p.runMu.Lock()
	defer p.runMu.Unlock()
	if p.stopping.Err() == nil {
		p.running.Go(func() { work(p.ctx) })
	}
}
