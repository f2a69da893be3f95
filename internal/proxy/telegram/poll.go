package telegram

import (
	"bytes"
	"context"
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

var errReplaced = errors.New("terminated by other getUpdates request; make sure that only one bot instance is running")

func (p *Proxy) getUpdates(ctx context.Context, w http.ResponseWriter, args proxy.Fields) {
	ctx, end := p.takeOver(ctx)
	defer end(nil)
	p.polling.Lock()
	defer p.polling.Unlock()
	timeout := time.Duration(min(number(args, "timeout"), maxTimeout)) * time.Second
	waitCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	offset, limit := number(args, "offset"), int(number(args, "limit"))
	if offset < 0 {
		p.keepLast(int(-offset))
	}
	if limit < 1 {
		limit = page
	}
	updates := p.next(waitCtx, offset, limit, p.allow(args.Get("allowed_updates")))
	if errors.Is(context.Cause(ctx), errReplaced) {
		refuse(w, http.StatusConflict, errReplaced.Error())
		return
	}
	reply(w, slices.Concat([]byte("["), bytes.Join(updates, []byte(",")), []byte("]")))
}

// takeOver ends the poll before this one, as Telegram does.
func (p *Proxy) takeOver(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endPoll(errReplaced)
	ctx, p.endPoll = context.WithCancelCause(ctx)
	return ctx, p.endPoll
}

// next confirms what offset covers, and waits for up to limit updates to deliver.
func (p *Proxy) next(ctx context.Context, offset int64, limit int, kinds []string) [][]byte {
	var after int64
	for {
		items := p.feed.Next(ctx, after, page)
		if len(items) == 0 {
			return nil
		}
		if after = covered(items, offset); after == 0 {
			if updates := p.serve(items, offset, limit, kinds); len(updates) > 0 {
				return updates
			}
			after = items[len(items)-1].Seq // the client would never confirm these
		}
		p.feed.Confirm(after)
	}
}

// serve returns the first updates among items that the assistant wants.
func (p *Proxy) serve(items []proxy.Item, offset int64, limit int, kinds []string) (updates [][]byte) {
	var picked []int
	for i, item := range items {
		if len(picked) < limit && wanted(kinds, kindOf(item)) {
			picked = append(picked, i)
		}
	}
	if len(picked) == 0 {
		return nil
	}
	// Those in between get ids too, in case a later poll wants their kinds.
	items = slices.Clone(items[:picked[len(picked)-1]+1])
	p.number(items, offset)
	for _, i := range picked {
		p.guesses.Served(items[i])
		updates = append(updates, p.present(items[i]))
	}
	return updates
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
