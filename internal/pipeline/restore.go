package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gatebot/gate"
	"gatebot/internal/proxy"
	"gatebot/internal/store"
)

// restore takes up where the last run stopped. Work for a platform that is no
// longer configured stays in the store.
func (p *Pipeline) restore(ctx context.Context) error {
	if p.tryRestore(ctx) == nil {
		return nil
	}
	// If that found damage, the store is mending it.
	for p.store.Mending() && ctx.Err() == nil {
		time.Sleep(100 * time.Millisecond)
	}
	for _, pl := range p.platforms {
		pl.feed = newFeed(p, pl)
	}
	return p.tryRestore(ctx)
}

func (p *Pipeline) tryRestore(ctx context.Context) error {
	chats, err := loadChats(ctx, p.store)
	if p.chats = chats; err == nil {
		err = p.restoreFeeds(ctx)
	}
	lastSeq, seqErr := p.store.LastSeq(ctx)
	lastTurn, turnErr := p.store.LastTurnID(ctx)
	accounts, accountsErr := p.store.Accounts(ctx)
	turns, turnsErr := p.store.OpenTurns(ctx)
	records, recordsErr := p.store.Unfinished(ctx)
	if err := errors.Join(err, seqErr, turnErr, accountsErr, turnsErr, recordsErr); err != nil {
		return fmt.Errorf("cannot read the database: %w", err)
	}
	p.lastSeq = lastSeq
	p.lastTurn.Store(lastTurn)
	for _, account := range accounts {
		if pl := p.platforms[account.Platform]; pl != nil {
			pl.account = account
		}
	}
	if len(records) > 0 {
		p.log.Info("taking up unfinished work", "messages", len(records), "turns", len(turns))
	}
	p.resume(turns, records)
	return nil
}

func (p *Pipeline) restoreFeeds(ctx context.Context) error {
	deliveries, err := p.store.Deliveries(ctx)
	if err != nil {
		return err
	}
	for _, d := range deliveries {
		r, err := p.store.Record(ctx, d.Seq)
		message := r
		if d.Resend != 0 && err == nil {
			message, err = p.store.Record(ctx, d.Resend)
		}
		if err != nil {
			return err
		}
		switch pl := p.platforms[d.Platform]; {
		case r == nil || message == nil || pl == nil:
		case p.Settings().Config.Proxy() == "":
			p.inherit(d, message)
		case d.Resend != 0:
			pl.feed.add(r, proxy.Item{Seq: d.Seq, Event: r.Event, Wake: d.Wake, Resend: &message.Event}, true)
		default:
			pl.feed.add(r, proxy.Item{Seq: d.Seq, Event: r.Event, Wake: d.Wake}, true)
		}
	}
	p.sync()
	return nil
}

// inherit gives the default agent what passed for a proxied assistant that the config no longer has.
func (p *Pipeline) inherit(d store.Delivery, r *store.Record) {
	if d.Wake {
		r.State, r.Agent = store.Waiting, p.Policy(r.Event.Chat).Default
		p.store.SaveVerdicts([]*store.Record{r}, nil)
	}
	p.store.Dequeue(d.Platform, d.Seq, d.Seq)
}

// resume restarts the open turns as they were, drafts the other messages that
// had passed, and has the rest judged.
func (p *Pipeline) resume(turns []*store.Turn, records []*store.Record) {
	p.mu.Lock()
	defer p.mu.Unlock()
	turnOf := map[int64]*store.Turn{}
	for _, t := range turns {
		for _, seq := range t.Messages {
			turnOf[seq] = t
		}
	}
	settings := p.Settings()
	messages := map[*store.Turn][]*gate.Entry{}
	owners := map[*store.Turn]*conversation{}
	for _, r := range records {
		pl := p.platforms[r.Platform]
		if pl == nil {
			continue
		}
		c := p.conversation(pl, r.Conversation)
		switch t := turnOf[r.Seq]; {
		case r.State == store.Unjudged:
			p.enqueue(pl, r, settings.Config.Proxy() != "")
		case t != nil:
			messages[t], owners[t] = append(messages[t], r.Entry()), c
		default:
			c.tasks = append(c.tasks, func() {
				_ = c.load() // a turn can do without context
				c.draft(r.Agent, r.Entry(), c.policy(settings, r.Event.Chat).Settle)
			})
			c.poke()
		}
	}
	for t, c := range owners {
		c.tasks = append(c.tasks, func() {
			_ = c.load()
			c.launch(t, messages[t], nil)
		})
		c.poke()
	}
}
