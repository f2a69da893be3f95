package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/store"
)

var (
	// ErrOwnMessage means that an id is that of the assistant's own message, which has no verdict.
	ErrOwnMessage = errors.New("the assistant's own message has that id")

	errStopping  = errors.New("gatebot is stopping")
	errForgotten = errors.New("the message was forgotten before it was judged")
)

// An Answer is what the verdict API's caller is told of a message.
type Answer struct {
	Verdict gate.Verdict
	// Context is what else was said that a pass's agent has not been shown.
	Context gate.History
}

// A call is the wait for one message's answer, which all who ask about the
// message share. It lasts until the store has the answer. platform.mu guards it.
type call struct {
	callers int
	// judged is closed once there is a verdict, which may be held, and settled once it is final.
	judged, settled chan struct{}

	record  *store.Record
	context gate.History
	err     error
}

// Ask logs a message of the verdict API and returns its answer, which is the same
// whenever it is asked about again. A held pass is waited out only with waitOut.
func (p *Pipeline) Ask(ctx context.Context, m channels.Message, waitOut bool) (Answer, error) {
	pl, event := p.platforms[config.API], callEvent(m)
	if !p.Policy(m.Chat).Allowed {
		pl.refuse(event)
		return Answer{Verdict: gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNotAllowed}}, nil
	}
	if p.backlog() >= maxBacklog {
		return Answer{}, errBacklogFull
	}

	pl.mu.Lock()
	c, isNew := pl.callers().call(event.Key)
	c.callers++
	pl.mu.Unlock()
	if isNew {
		pl.begin(c, event)
	}
	answer, err := pl.awaitAnswer(ctx, c, waitOut)
	_ = p.store.Sync(ctx) // a failure is the store's to report
	return answer, err
}

func callEvent(m channels.Message) channels.Event {
	key := store.MessageKey(m.Chat, m.ID)
	if !m.Edited.IsZero() {
		key = fmt.Sprint("edit ", m.Edited.Format(time.RFC3339Nano), key)
	}
	return channels.Event{Key: key, Kind: "message", Chat: m.Chat, UserID: m.Sender.ID, Message: &m}
}

// begin logs a call's message, unless the store has it.
func (pl *platform) begin(c *call, event channels.Event) {
	ctx := pl.pipeline.ctx
	stored, _ := pl.env.Store.ByKey(ctx, pl.name, event.Key) // if the store cannot say, a repeat is better than a loss
	if stored == nil {
		pl.record(&store.Record{Platform: pl.name, Conversation: pl.conversationOf(event), Event: event, State: store.Unjudged})
		return
	}
	history := pl.storedContext(ctx, stored)
	pl.mu.Lock()
	defer pl.mu.Unlock()
	switch {
	case c.record != nil, c.err != nil, stored.State == store.Unjudged: // an earlier run left it, and this one sees to it
	case stored.Event.Message.Sender.Role == channels.Assistant:
		pl.fail(c, event.Key, ErrOwnMessage)
	default:
		pl.resolve(c, stored, history)
	}
}

func (pl *platform) awaitAnswer(ctx context.Context, c *call, waitOut bool) (Answer, error) {
	select {
	case <-c.judged:
	case <-ctx.Done():
	}
	if waitOut {
		select {
		case <-c.settled:
		case <-pl.callers().stopped: // a hold would outlast the stop
		case <-ctx.Done():
		}
	}

	pl.mu.Lock()
	defer pl.mu.Unlock()
	c.callers--
	switch {
	case c.err != nil:
		return Answer{}, c.err
	case ctx.Err() != nil:
		return Answer{}, ctx.Err()
	case waitOut && c.record.State == store.Held:
		return Answer{}, errStopping
	}
	return Answer{c.record.Verdict, c.context}, nil
}

// The methods below need pl.mu held.

// answer gives a dispatched message's verdict to those who wait for it, or will ask.
func (pl *platform) answer(r *store.Record) {
	unseen := pl.unseen(r)
	pl.env.Store.SaveContext(r.Seq, seqs(unseen))
	c, _ := pl.callers().call(r.Event.Key)
	pl.resolve(c, r, unseen)
}

func (pl *platform) resolve(c *call, r *store.Record, unseen gate.History) {
	switch {
	case c.record == nil:
		close(c.judged)
	case c.record.State == store.Done:
		return // it was logged twice while the store could not be read
	}
	c.record, c.context = new(*r), unseen // a held record changes when it is settled
	if r.State == store.Held {
		return
	}
	// If nobody is there to take the context, it is also the next pass's.
	if c.callers > 0 {
		pl.markShown(r, unseen)
	}
	close(c.settled)
	pl.Go(func(ctx context.Context) {
		_ = pl.env.Store.Sync(ctx) // a failure is the store's to report
		pl.mu.Lock()
		defer pl.mu.Unlock()
		pl.callers().end(r.Event.Key, c)
	})
}

// abandon ends the call about a message that will not be judged.
func (pl *platform) abandon(r *store.Record) {
	c, _ := pl.callers().call(r.Event.Key)
	if c.record == nil {
		pl.fail(c, r.Event.Key, errForgotten)
	}
}

// fail ends a call that has no verdict.
func (pl *platform) fail(c *call, key string, err error) {
	c.err = err
	close(c.judged)
	close(c.settled)
	pl.callers().end(key, c)
}
