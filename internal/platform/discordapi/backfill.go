package discordapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"gatebot/channels"
)

const (
	pageSize        = 100
	backfillWorkers = 8
	// A channel's live events wait for what it missed, to keep the order. If its
	// requests fail for backfillPatience they go ahead, and it is tried every backfillRetry.
	backfillPatience = 10 * time.Second
	backfillRetry    = 5 * time.Second
)

// BackfillOnly limits the fetching of missed messages to the servers' channels
// and threads that allowed accepts. It comes before Receive.
func (c *Client) BackfillOnly(allowed func(channels.Chat) bool) { c.backfills = allowed }

// A gap is what may have been missed in one server or private chat.
type gap struct {
	id      string
	private bool
	// end is the server's newest message then. Later ones arrive live.
	end snowflake
	// sources is by channel id. It is nil until the server has listed its channels.
	sources map[string]*source
}

// A source is a channel with history left to fetch.
type source struct {
	gap   *gap
	id    string
	after snowflake
	// held is the live events that wait for the history.
	held []channels.Event

	fetching, failed, done bool
}

// A page is the answer to one request for a source's history.
type page struct {
	source *source
	events []channels.Event
	last   snowflake
	more   bool
	err    error
}

// sessionBegan opens a gap wherever there is a mark. A first start has none.
func (r *receiver) sessionBegan(data []byte) {
	var session ready
	_ = json.Unmarshal(data, &session) // the socket has checked it
	r.horizon = r.cursor.newest()
	for id := range r.gaps {
		r.dropGap(id)
	}
	for _, g := range session.Guilds {
		r.gaps[g.ID] = &gap{id: g.ID}
	}
	maps.DeleteFunc(r.cursor.Guilds, func(id string, _ snowflake) bool { return r.gaps[id] == nil })
	for id, mark := range r.cursor.Private {
		r.openGap(&gap{id: id, private: true}, mark, []string{id})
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
	missed := &gap{id: g.ID}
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
	var spoken []string
	for _, p := range places {
		if !p.forum() && parseSnowflake(p.LastMessage) > mark && r.backfills(r.Chat(p.ID, g.ID)) {
			spoken = append(spoken, p.ID)
		}
	}
	r.cursor.Guilds[g.ID] = mark
	r.openGap(missed, mark, spoken)
}

func (r *receiver) openGap(g *gap, mark snowflake, channelIDs []string) {
	r.dropGap(g.id)
	r.gaps[g.id], g.sources = g, map[string]*source{}
	for _, id := range channelIDs {
		g.sources[id] = &source{gap: g, id: id, after: mark}
		r.waiting = append(r.waiting, g.sources[id])
	}
	r.closeIfFetched(g)
}

// dropGap gives up a gap that a new one will cover, as its mark has not moved.
func (r *receiver) dropGap(id string) {
	if g := r.gaps[id]; g != nil {
		for _, s := range g.sources {
			s.done = true
			r.release(s)
		}
		delete(r.gaps, id)
	}
}

func (r *receiver) closeIfFetched(g *gap) {
	if len(g.sources) > 0 {
		return
	}
	if g.private {
		r.cursor.advancePrivate(g.id, g.end)
	} else {
		r.cursor.advanceGuild(g.id, g.end)
	}
	delete(r.gaps, g.id)
}

// hold keeps a live event back if its channel has history still to come, and
// reports whether it did. That channel then waits for no other.
func (r *receiver) hold(ctx context.Context, g *gap, channelID string, e channels.Event) bool {
	if g == nil {
		return false
	}
	s := g.sources[channelID]
	if s == nil || s.failed {
		return false
	}
	if s.held = append(s.held, e); len(s.held) >= queueSize {
		r.release(s)
	}
	r.start(ctx, s)
	return true
}

func (r *receiver) release(s *source) {
	r.batch, s.held = append(r.batch, s.held...), nil
}

// startWaiting gives each idle worker a source.
func (r *receiver) startWaiting(ctx context.Context) {
	for ; r.fetching < backfillWorkers && len(r.waiting) > 0; r.waiting = r.waiting[1:] {
		r.start(ctx, r.waiting[0])
	}
}

// start asks for a source's next page, which comes back through r.pages.
func (r *receiver) start(ctx context.Context, s *source) {
	if s.fetching || s.done {
		return
	}
	s.fetching = true
	r.fetching++
	after, patience := s.after, backfillPatience
	if s.failed {
		patience = 0
	}
	r.workers.Go(func() {
		p := r.fetchPage(ctx, s.id, after, patience)
		p.source = s
		select {
		case r.pages <- p:
		case <-ctx.Done():
		}
	})
}

func (r *receiver) pageArrived(ctx context.Context, p page) {
	s := p.source
	s.fetching = false
	r.fetching--
	if s.done || ctx.Err() != nil {
		return
	}
	r.batch, s.after = append(r.batch, p.events...), p.last
	switch {
	case p.err != nil:
		r.retryLater(s, p.err)
	case p.more && len(s.held) > 0:
		r.start(ctx, s)
	case p.more:
		r.waiting = append(r.waiting, s)
	default:
		s.done = true
		r.release(s)
		if s.gap.private {
			s.gap.end = s.after
		}
		delete(s.gap.sources, s.id)
		r.closeIfFetched(s.gap)
	}
}

func (r *receiver) retryLater(s *source, err error) {
	if r.retry == nil {
		if !s.failed {
			r.log.Warn("could not fetch the Discord messages that were missed; will keep trying", "error", err)
		}
		r.retry = time.After(backfillRetry)
	}
	s.failed, r.failed = true, append(r.failed, s)
	r.release(s)
}

func (c *Client) fetchPage(ctx context.Context, channelID string, after snowflake, patience time.Duration) page {
	var messages []json.RawMessage
	path := fmt.Sprintf("/channels/%s/messages?after=%s&limit=%d", channelID, after, pageSize)
	p := page{last: after, err: c.call(ctx, request{method: http.MethodGet, path: path, patience: patience}, &messages)}
	if _, refused := errors.AsType[*apiError](p.err); refused && !isTransient(p.err) {
		// Servers list their hidden channels too.
		c.log.Debug("may not read a Discord channel's history", "channel", channelID, "error", p.err)
		p.err = nil
	}
	for _, raw := range slices.Backward(messages) {
		if e, id, ok := c.parse(ctx, dispatch{kind: MessageCreate, data: raw}); ok {
			p.events, p.last = append(p.events, e), max(p.last, id)
		}
	}
	p.more = len(messages) >= pageSize && p.last > after
	return p
}
