package discordapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"gatebot/channels"
)

const (
	pageSize        = 100
	backfillWorkers = 8
	// Live events wait behind a backfill, to keep the order. If its requests fail
	// for backfillPatience they go ahead, and it is tried every backfillRetry.
	backfillPatience = 10 * time.Second
	backfillRetry    = 5 * time.Second
)

// BackfillOnly limits the fetching of missed messages to the servers' channels
// and threads that allowed accepts. It comes before Receive.
func (c *Client) BackfillOnly(allowed func(channels.Chat) bool) { c.backfills = allowed }

// A gap is what may have been missed in one server or private chat.
type gap struct {
	private bool
	// unknown says that the server has yet to list its channels.
	unknown bool
	// end is the server's newest message then. Later ones arrive live.
	end     snowflake
	sources []*source
}

// A source is a channel with history left to fetch.
type source struct {
	id    string
	after snowflake
	done  bool
}

// sessionBegan opens a gap wherever there is a mark. A first start has none.
func (r *receiver) sessionBegan(data []byte) {
	var session ready
	_ = json.Unmarshal(data, &session) // the socket has checked it
	r.horizon = r.cursor.newest()
	clear(r.gaps)
	for _, g := range session.Guilds {
		r.gaps[g.ID] = &gap{unknown: true}
	}
	maps.DeleteFunc(r.cursor.Guilds, func(id string, _ snowflake) bool { return r.gaps[id] == nil })
	for id, mark := range r.cursor.Private {
		r.gaps[id] = &gap{private: true, sources: []*source{{id: id, after: mark}}}
	}
}

// guildArrived finds the channels and threads that have spoken since the mark.
func (r *receiver) guildArrived(data []byte) {
	var g guild
	if json.Unmarshal(data, &g) != nil {
		r.log.Warn("could not read all of a Discord server's description", "server", g.ID)
	}
	if g.ID == "" || g.Unavailable {
		return
	}
	places := slices.Concat(g.Channels, g.Threads)
	missed := &gap{}
	for _, p := range places {
		missed.end = max(missed.end, parseSnowflake(p.LastMessage))
	}
	mark, known := r.cursor.Guilds[g.ID]
	if !known {
		mark = missed.end
		if joined := snowflakeAt(g.Joined); r.horizon > 0 && joined > r.horizon {
			mark = joined // the bot was added while we were away
		}
	}
	for _, p := range places {
		if !p.forum() && parseSnowflake(p.LastMessage) > mark && r.backfills(r.Chat(p.ID, g.ID)) {
			missed.sources = append(missed.sources, &source{id: p.ID, after: mark})
		}
	}
	r.cursor.Guilds[g.ID], r.gaps[g.ID] = mark, missed
}

// backfill fetches what it can of every gap, and closes those that it finishes.
func (r *receiver) backfill(ctx context.Context, patience time.Duration) error {
	if err := r.flush(ctx); err != nil {
		return err
	}
	var accepting sync.Mutex
	var refused error
	accept := func(events []channels.Event) error {
		accepting.Lock()
		defer accepting.Unlock()
		if refused == nil && len(events) > 0 {
			refused = r.accept(ctx, channels.Batch{Events: events})
		}
		return refused
	}
	var group errgroup.Group
	group.SetLimit(backfillWorkers)
	// One failure among many channels is an outage, so the rest do not wait it out too.
	deadline := time.Now().Add(patience)
	for _, g := range r.gaps {
		for _, s := range g.sources {
			if !s.done {
				group.Go(func() error { return r.fetch(ctx, s, deadline, accept) })
			}
		}
	}
	err := group.Wait()
	if fatal := cmp.Or(refused, ctx.Err()); fatal != nil {
		return fatal
	}
	r.closeGaps()
	if r.retry = nil; err != nil {
		if patience > 0 {
			r.log.Warn("could not fetch the Discord messages that were missed; will keep trying", "error", err)
		}
		r.retry = time.After(backfillRetry)
	}
	return nil
}

func (r *receiver) closeGaps() {
	for id, g := range r.gaps {
		if g.unknown || slices.ContainsFunc(g.sources, func(s *source) bool { return !s.done }) {
			continue
		}
		if g.private {
			r.cursor.advancePrivate(id, g.sources[0].after)
		} else {
			r.cursor.advanceGuild(id, g.end)
		}
		delete(r.gaps, id)
	}
}

// fetch reads a channel's history to its end, a page at a time.
func (c *Client) fetch(ctx context.Context, s *source, deadline time.Time, accept func([]channels.Event) error) error {
	for !s.done {
		var page []json.RawMessage
		path := fmt.Sprintf("/channels/%s/messages?after=%s&limit=%d", s.id, s.after, pageSize)
		err := c.call(ctx, request{method: http.MethodGet, path: path, patience: time.Until(deadline)}, &page)
		if _, refused := errors.AsType[*apiError](err); refused && !temporary(err) {
			// Servers list their hidden channels too.
			c.log.Debug("may not read a Discord channel's history", "channel", s.id, "error", err)
		} else if err != nil {
			return err
		}
		var events []channels.Event
		last := s.after
		for _, raw := range slices.Backward(page) {
			if e, id, ok := c.parse(ctx, dispatch{kind: MessageCreate, data: raw}); ok {
				events, last = append(events, e), max(last, id)
			}
		}
		if err := accept(events); err != nil {
			return err
		}
		s.after, s.done = last, len(page) < pageSize || last == s.after
	}
	return nil
}
