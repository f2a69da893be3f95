package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/go-telegram/bot"

	"gatebot/channels"
	"gatebot/internal/platform/botapi"
)

const (
	noticeOutage  = "Telegram cannot be reached; trying again until it can"
	noticeWebhook = "Telegram sends this bot's updates to a webhook, so gatebot gets none; " +
		"stop the program that set it, then call the Bot API's deleteWebhook"
	noticePoller = "another program is polling Telegram with this token and takes some of the messages; " +
		"stop it, or if it is your assistant, point it at gatebot's proxy"
)

// maxFailures is how many polls in a row must fail to make a Problem.
const maxFailures = 3

// Receive polls for updates. It needs no cursor, because Telegram keeps what is
// unconfirmed. A stored offset would do harm: after a quiet week update ids
// start again at random, and an old offset could confirm updates never seen.
func (c *Channel) Receive(ctx context.Context, _ string, accept func(context.Context, channels.Batch) error) error {
	var (
		offset   int64
		wait     backoff
		warned   notices
		failures int // in a row
	)
	for ctx.Err() == nil {
		timeout := pollTimeout
		if failures >= maxFailures {
			timeout = 0 // so that a recovery shows at once
		}
		updates, err := c.poll(ctx, offset, timeout)
		switch {
		case errors.Is(err, context.Canceled): // by ctx or by Subscribe
			continue
		case errors.Is(err, bot.ErrorUnauthorized):
			return errToken
		case err != nil && ctx.Err() == nil:
			warned.once(c.log, notice(err), c.api.Scrub(err))
			if failures++; failures >= maxFailures {
				c.setProblem(errors.New(notice(err)))
			}
			wait.sleep(ctx, err)
			continue
		}
		failures = 0
		c.setProblem(nil)
		events, next := c.parse(updates)
		if len(events) > 0 {
			if err := accept(ctx, channels.Batch{Events: events}); err != nil {
				return err
			}
		}
		if offset = next; next == 0 && len(updates) > 0 {
			wait.sleep(ctx, nil) // nothing in it has an id, so it will come again
		} else {
			wait = 0
		}
	}
	return ctx.Err()
}

// Problem says why Receive gets no updates, or is nil if its polls work.
func (c *Channel) Problem() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.problem
}

func (c *Channel) setProblem(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.problem = err
}

func notice(err error) string {
	switch {
	case !errors.Is(err, bot.ErrorConflict):
		return noticeOutage
	case strings.Contains(strings.ToLower(err.Error()), "webhook"):
		return noticeWebhook
	}
	return noticePoller
}

// poll calls getUpdates itself, since the library confirms updates before they
// are handled and hides their JSON.
func (c *Channel) poll(ctx context.Context, offset int64, timeout time.Duration) ([]json.RawMessage, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	kinds, err := c.subscription(ctx, cancel)
	if err != nil {
		return nil, err
	}
	return call[[]json.RawMessage](ctx, c, "getUpdates", struct {
		Offset  int64    `json:"offset,omitzero"`
		Timeout float64  `json:"timeout"`
		Kinds   []string `json:"allowed_updates"`
	}{offset, timeout.Seconds(), kinds})
}

// parse returns the events in updates, and the offset that confirms them.
func (c *Channel) parse(updates []json.RawMessage) (events []channels.Event, offset int64) {
	c.mu.Lock()
	me := c.me
	c.mu.Unlock()
	for _, raw := range updates {
		e, id, err := botapi.ParseUpdate(raw, me)
		if id != 0 {
			offset = id + 1
		}
		if err != nil {
			c.log.Warn("skipped a malformed update from Telegram", "update_id", id, "error", err)
			continue
		}
		if e.Move != nil {
			c.moved.Store(e.Move.From.ID, e.Move.To.ID)
		}
		events = append(events, e)
	}
	return events, offset
}
