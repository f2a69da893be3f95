package discordapi

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"gatebot/channels"
)

const (
	// queueSize is how many events may wait for accept before the socket is no
	// longer read.
	queueSize = 10_000
	maxBatch  = 500
)

// A dispatch is an event on its way from the socket to accept.
type dispatch struct {
	kind string
	data []byte
	id   string // its session and number
}

// caughtUp is the kind of a dispatch that stands for an answered heartbeat.
const caughtUp = ""

// Receive keeps a gateway session and hands its stored events to accept. Each
// new session begins with what was said since the cursor.
func (c *Client) Receive(ctx context.Context, saved string, accept func(context.Context, channels.Batch) error) error {
	position, ok := parseCursor(saved)
	if !ok {
		c.log.Warn("the stored Discord cursor is unreadable; messages sent while gatebot was down will not be fetched")
	}
	defer c.files.CloseIdleConnections()
	queue := make(chan dispatch, queueSize)
	r := &receiver{
		Client: c, accept: accept, cursor: position, saved: position.String(),
		newest: map[string]snowflake{}, gaps: map[string]*gap{}, pages: make(chan page),
	}
	defer r.workers.Wait()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return (&gateway{Client: c, out: queue}).run(ctx) })
	group.Go(func() error { return r.run(ctx, queue) })
	return group.Wait()
}

// A receiver turns dispatches into batches, and owns the cursor.
type receiver struct {
	*Client
	accept func(context.Context, channels.Batch) error
	batch  []channels.Event

	cursor cursor
	saved  string               // the cursor as last accepted
	newest map[string]snowflake // the latest live message of each server
	// horizon is the newest mark there was when this session began.
	horizon snowflake
	// gaps has the servers and private chats, by id, whose marks must not move.
	gaps map[string]*gap

	// The gaps' sources wait for a worker or, if they failed, for retry.
	waiting, failed []*source
	retry           <-chan time.Time
	workers         sync.WaitGroup
	fetching        int // how many workers are busy
	pages           chan page
}

func (r *receiver) run(ctx context.Context, queue <-chan dispatch) error {
	for {
		select {
		case d := <-queue:
			r.handle(ctx, d)
		case p := <-r.pages:
			r.pageArrived(ctx, p)
		case <-r.retry:
			r.waiting, r.failed, r.retry = append(r.waiting, r.failed...), nil, nil
		case <-ctx.Done():
			return ctx.Err()
		}
		r.startWaiting(ctx)
		if len(queue) == 0 || len(r.batch) >= maxBatch {
			if err := r.flush(ctx); err != nil {
				return err
			}
		}
	}
}

func (r *receiver) flush(ctx context.Context) error {
	b := channels.Batch{Events: r.batch}
	if now := r.cursor.String(); now != r.saved {
		b.Cursor, r.saved = now, now
	}
	if r.batch = nil; len(b.Events) == 0 && b.Cursor == "" {
		return nil
	}
	return r.accept(ctx, b)
}

func (r *receiver) handle(ctx context.Context, d dispatch) {
	switch d.kind {
	case caughtUp:
		// Nothing is in flight, so the marks need trail no longer.
		for id, newest := range r.newest {
			if r.gaps[id] == nil {
				r.cursor.advanceGuild(id, newest)
			}
		}
	case "READY":
		r.sessionBegan(d.data)
	case "GUILD_CREATE":
		r.guildArrived(d.data)
	default:
		r.add(ctx, d)
	}
}

func (r *receiver) add(ctx context.Context, d dispatch) {
	e, id, ok := r.parse(ctx, d)
	if !ok {
		return
	}
	if !r.hold(ctx, r.gaps[cmp.Or(e.Chat.Guild, e.Chat.ID)], cmp.Or(e.Chat.Topic, e.Chat.ID), e) {
		r.batch = append(r.batch, e)
	}
	// An id from the far future would hide every later message from a backfill.
	if d.kind != MessageCreate || time.Until(id.time()) > 24*time.Hour {
		return
	}
	if guild := e.Chat.Guild; guild != "" {
		r.newest[guild] = max(r.newest[guild], id)
		if r.gaps[guild] == nil {
			r.cursor.advanceGuild(guild, max(id, overlap)-overlap)
		}
	} else if r.gaps[e.Chat.ID] == nil {
		r.cursor.advancePrivate(e.Chat.ID, id)
	}
}

// parse returns an event and its message's id. It warns of one that is malformed.
func (c *Client) parse(ctx context.Context, d dispatch) (e channels.Event, id snowflake, ok bool) {
	m, err := decodeMessage(d.data)
	if err == nil {
		if m.Guild != "" {
			c.lookUp(ctx, m.Channel)
		}
		e, err = c.directory.event(d.kind, m, d.data, d.id)
	}
	if err != nil {
		c.log.Warn("skipped a malformed event from Discord", "kind", d.kind, "error", err)
		return e, 0, false
	}
	return e, parseSnowflake(m.ID), true
}
