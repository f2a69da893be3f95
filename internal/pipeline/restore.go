package pipeline

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/internal/delivery"
	"gatebot/internal/store"
)

// unfinished is the work that the last run left in the store.
type unfinished struct {
	deliveries []*store.Delivery
	turns      []*store.Turn
	records    []*store.Record
}

// restore takes up where the last run stopped. Work for a platform that is no
// longer configured stays in the store.
func (p *Pipeline) restore(ctx context.Context) error {
	work, err := p.load(ctx)
	if err != nil {
		// If that found damage, the store is mending it.
		for p.store.Mending() && ctx.Err() == nil {
			time.Sleep(100 * time.Millisecond)
		}
		if work, err = p.load(ctx); err != nil {
			return fmt.Errorf("cannot read the database: %w", err)
		}
	}
	if n := len(work.deliveries) + len(work.records); n > 0 {
		p.log.Info("taking up unfinished work", "messages", n, "turns", len(work.turns))
	}
	for _, pl := range p.platforms {
		for _, d := range pl.redeliver(work) {
			pl.Redirect([]*store.Delivery{d}, pl.Policy(d.Event.Chat).Default)
		}
	}
	for _, r := range work.records {
		if pl := p.platforms[r.Platform]; pl != nil {
			pl.enqueue(r)
		}
	}
	return nil
}

func (p *Pipeline) load(ctx context.Context) (work unfinished, err error) {
	check := func(e error) { err = errors.Join(err, e) }
	must := func(n int64, e error) int64 {
		check(e)
		return n
	}
	p.lastSeq = must(p.store.LastSeq(ctx))
	p.lastTurn.Store(must(p.store.LastTurnID(ctx)))
	p.lastPosition.Store(must(p.store.LastPosition(ctx)))
	for _, pl := range p.platforms {
		for _, agent := range pl.Config().Proxied() {
			client, e := p.store.Client(ctx, pl.name, agent)
			check(e)
			pl.queues[agent] = delivery.NewQueue(pl.env, agent, p.lastPosition.Load(), client)
		}
	}
	accounts, e := p.store.Accounts(ctx)
	check(e)
	for _, account := range accounts {
		if pl := p.platforms[account.Platform]; pl != nil {
			pl.account = account
		}
	}
	p.changeSettings(func(s *Settings) { s.Config, e = p.store.Overridden(ctx, s.Config) })
	check(e)
	p.chats, e = loadChats(ctx, p.store)
	check(e)
	work.deliveries, e = p.store.Deliveries(ctx)
	check(e)
	work.turns, e = p.store.OpenTurns(ctx)
	check(e)
	work.records, e = p.store.Unfinished(ctx)
	check(e)
	for _, d := range work.deliveries {
		check(p.revive(ctx, d.Record))
	}
	for _, r := range work.records {
		check(p.revive(ctx, r))
	}
	return work, err
}

// revive makes a stored record fit to go on with.
func (p *Pipeline) revive(ctx context.Context, r *store.Record) error {
	// If the clock has been put back, nothing must wait for it to catch up.
	if ahead := time.Until(r.Arrived); ahead > 0 {
		if r.Arrived = r.Arrived.Add(-ahead); r.State == store.Held {
			r.Verdict.HeldUntil = r.Verdict.HeldUntil.Add(-ahead)
		}
	}
	if r.Event.Message != nil || r.Conversation == "" {
		return nil
	}
	// Only a message is stored with its chat.
	id, topic, _ := strings.Cut(strings.TrimPrefix(r.Conversation, r.Platform+":"), "/")
	r.Event.Chat = channels.Chat{Platform: r.Platform, ID: id, Topic: topic}
	last, err := p.store.LastMessage(ctx, r.Conversation)
	if last != nil {
		r.Event.Chat = last.Event.Chat
	}
	return err
}

// redeliver hands the stored deliveries to their outlets, as today's config has it.
// It returns the requests whose agent is gone.
func (pl *platform) redeliver(work unfinished) (orphans []*store.Delivery) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	turnOf := map[int64]*store.Turn{}
	for _, t := range work.turns {
		for _, seq := range t.Messages {
			turnOf[seq] = t
		}
	}
	resumed := map[*store.Turn][]*store.Delivery{}
	for _, d := range work.deliveries {
		if d.Platform != pl.name {
			continue
		}
		if d.Agent == "" { // format 1 did not name its one proxied assistant
			d.Agent = pl.assistantFor(d.Event.Chat, "")
			pl.env.Store.Replace(d, d)
		}
		_, exists := pl.Config().Agents[d.Agent]
		switch t := turnOf[d.Seq]; {
		case pl.deliverable(d.Record) == nil, !d.Wake && (!exists || !pl.outlet(d.Agent).Wants(d.Record)):
			pl.env.Store.Dequeue(d)
		case t != nil && t.Agent == d.Agent && (t.Answer != nil || exists && pl.queues[d.Agent] == nil):
			resumed[t] = append(resumed[t], d)
		case exists:
			pl.outlet(d.Agent).Add(d)
		default:
			orphans = append(orphans, d)
		}
	}
	for _, t := range work.turns {
		if resumed[t] != nil {
			pl.turnsOf(t.Agent).Resume(t, resumed[t])
		} else if strings.HasPrefix(t.Conversation, pl.name+":") {
			pl.env.Store.FinishTurn(t, errors.New("the agent was replaced, or its messages are gone"), nil, "")
		}
	}
	return orphans
}
