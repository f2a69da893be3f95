// Package delivery takes judged events to the agents. Each agent has an Outlet
// on each platform: Turns calls an HTTP agent and posts its answers, and a Queue
// keeps events until a proxied assistant fetches them.
package delivery

import (
	"context"
	"log/slog"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/history"
	"gatebot/internal/store"
	"gatebot/router"
)

// An Outlet leads to one agent. Its methods may be called concurrently, and none
// waits for the agent.
type Outlet interface {
	// Wants reports whether the agent is to get an event as context, although it
	// did not pass for this agent.
	Wants(r *store.Record) bool

	// Add takes a stored delivery, and removes it from the store once it is made.
	Add(d *store.Delivery)

	// Take gives back the deliveries that fit, of those that wait in a conversation,
	// or with "" in any. They stay in the store. fits may replace a delivery's Record,
	// and begun tells it that the agent may have been handed that one already.
	Take(conversation string, fits func(d *store.Delivery, begun bool) bool) []*store.Delivery
}

// An Env is what the outlets of one platform work with.
type Env struct {
	Host
	Platform  string
	Channel   channels.Channel
	Store     *store.Store
	Histories *history.Cache
	Log       *slog.Logger
}

// A Host is the pipeline, as the outlets see it.
type Host interface {
	// Config and Router return what is in force.
	Config() *config.Config
	Router() *router.Router
	Policy(chat channels.Chat) gate.Policy
	// Conversation returns the key of a chat's conversation.
	Conversation(chat channels.Chat) string

	// At runs a task in a conversation, once the time has come and all that
	// arrived by then has been judged.
	At(conversation string, due time.Time, task func())
	// Go runs work in the background, unless gatebot is stopping.
	Go(work func(context.Context))
	// Stopping reports whether gatebot is stopping, so that no turn may start.
	Stopping() bool
	// NextTurnID numbers a turn.
	NextTurnID() int64

	// Said puts an agent's post in the log, as context.
	Said(agent string, m channels.Message)
	// Called reports how a call to an HTTP agent went.
	Called(agent string, took time.Duration, err error)
	// Ended reports what an agent made of the messages that woke it together,
	// once that is queued in the store.
	Ended(agent, conversation string, messages []*gate.Entry, outcome gate.Outcome)
	// Redirect gives deliveries to another agent.
	Redirect(deliveries []*store.Delivery, agent string)
}

// RecordOutcome stores and reports what an agent made of messages that it got in no turn.
func (e Env) RecordOutcome(agent, conversation string, messages []*gate.Entry, outcome gate.Outcome) {
	for _, m := range messages {
		e.Store.SaveOutcome(m.Seq, outcome)
	}
	e.Ended(agent, conversation, messages, outcome)
}

// sync waits for the store. A failure is the store's to report, and stops nothing.
func (e Env) sync(ctx context.Context) { _ = e.Store.Sync(ctx) }
