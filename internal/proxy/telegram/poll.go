package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"gatebot/internal/proxy"
)

const (
	page       = 100 // the most updates in one answer
	maxTimeout = 50  // seconds
)

// optIn lists the kinds of update that a client gets only by naming them.
var optIn = []string{"chat_member", "message_reaction", "message_reaction_count"}

var errReplaced = errors.New("terminated by other getUpdates request; make sure that only one bot instance is running")

func (p *Proxy) getUpdates(ctx context.Context, w http.ResponseWriter, args params) {
	ctx, end := p.takeOver(ctx)
	defer end(nil)
	timeout := time.Duration(min(args.number("timeout"), maxTimeout)) * time.Second
	waitCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	offset, limit := args.number("offset"), int(args.number("limit"))
	if offset < 0 {
		p.keepLast(int(-offset))
	}
	if limit < 1 {
		limit = page
	}
	updates := p.next(waitCtx, offset, p.allow(args["allowed_updates"]))
	if errors.Is(context.Cause(ctx), errReplaced) {
		refuse(w, http.StatusConflict, errReplaced.Error())
		return
	}
	reply(w, slices.Concat([]byte("["), bytes.Join(updates[:min(limit, len(updates))], []byte(",")), []byte("]")))
}

// takeOver ends the poll before this one, as Telegram does.
func (p *Proxy) takeOver(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endPoll(errReplaced)
	ctx, p.endPoll = context.WithCancelCause(ctx)
	return ctx, p.endPoll
}

// allow takes a poll's allowed_updates, and returns the list now in force.
func (p *Proxy) allow(list string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var kinds []string
	if json.Unmarshal([]byte(list), &kinds) == nil && kinds != nil {
		p.kinds = kinds
		p.subscribe(kinds)
	}
	return p.kinds
}

func wanted(kinds []string, kind string) bool {
	if len(kinds) == 0 {
		return kinds == nil || !slices.Contains(optIn, kind)
	}
	return slices.Contains(kinds, kind)
}

// next confirms what offset covers, and waits for updates to deliver.
func (p *Proxy) next(ctx context.Context, offset int64, kinds []string) [][]byte {
	var after int64
	for {
		items := p.feed.Next(ctx, after, page)
		if len(items) == 0 {
			return nil
		}
		if after = p.covered(offset, items); after == 0 {
			var updates [][]byte
			for _, item := range items {
				if kind, update := p.present(item); wanted(kinds, kind) {
					updates = append(updates, update)
				}
			}
			if len(updates) > 0 {
				return updates
			}
			after = items[len(items)-1].Seq // the client would never confirm these
		}
		p.feed.Confirm(after)
	}
}

// covered returns the Seq up to which offset confirms the feed, or zero. items
// is the feed's first page.
//
// An offset is one past an update that the client has had. It confirms that
// update and all before it in the feed. One that is near no waiting update
// confirms nothing: after a quiet week Telegram's ids start again at random,
// and the client's old offset says nothing about the new ones.
func (p *Proxy) covered(offset int64, items []proxy.Item) (seq int64) {
	const near = 100
	for len(items) > 0 && offset > 0 {
		var gap int64
		for _, item := range items {
			if gap = offset - updateID(item); 0 < gap && gap <= near {
				seq = item.Seq
			}
		}
		if gap <= 1 || len(items) < page {
			break
		}
		items = p.feed.Next(noWait(), items[len(items)-1].Seq, page)
	}
	return seq
}

// keepLast drops all but the last n updates, as a negative offset asks.
func (p *Proxy) keepLast(n int) {
	seqs := p.waiting()
	if drop := len(seqs) - n; drop > 0 {
		p.log.Warn("the assistant polled with a negative offset, which drops its backlog", "dropped", drop)
		p.feed.Confirm(seqs[drop-1])
	}
}

// waiting returns the Seq of each item that is ready.
func (p *Proxy) waiting() (seqs []int64) {
	for after := int64(0); ; after = seqs[len(seqs)-1] {
		items := p.feed.Next(noWait(), after, page)
		for _, item := range items {
			seqs = append(seqs, item.Seq)
		}
		if len(items) < page {
			return seqs
		}
	}
}

// noWait returns a context with which the feed gives only what is ready.
func noWait() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func updateID(item proxy.Item) int64 {
	var u struct {
		ID int64 `json:"update_id"`
	}
	_ = json.Unmarshal(item.Event.Raw, &u) // the channel has read it before
	return u.ID
}
