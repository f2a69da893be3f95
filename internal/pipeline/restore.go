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
		pl.redeliver(work)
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
	check(p.loadOverrides(ctx))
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
func (pl *platform) redeliver(work unfinished) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	type pair struct {
		agent string
		seq   int64
	}
	turnOf, woken := map[pair]*store.Turn{}, map[pair]bool{}
	for _, t := range work.turns {
		for _, seq := range t.Messages {
			turnOf[pair{t.Agent, seq}] = t
		}
	}
	var rest []*store.Delivery
	resumed := map[*store.Turn][]*store.Delivery{}
	for _, d := range work.deliveries {
		t := turnOf[pair{d.Agent, d.Seq}]
		switch {
		case d.Platform != pl.name:
		case pl.env.Histories.Left(d.Record) == nil || d.Event.Chat.ID != "" && !pl.Policy(d.Event.Chat).Allowed:
			pl.env.Store.Dequeue(d)
		case t != nil && (t.Answer != nil || pl.recipient(d) == t.Agent && pl.queues[t.Agent] == nil):
			resumed[t] = append(resumed[t], d)
		default:
			if agent := pl.recipient(d); agent != d.Agent {
				d.Agent = agent
				pl.env.Store.Dispatch(nil, []*store.Delivery{d})
			}
			woken[pair{d.Agent, d.Seq}] = woken[pair{d.Agent, d.Seq}] || d.Wake && d.Carrier == nil
			rest = append(rest, d)
		}
	}
	for _, t := range work.turns {
		if resumed[t] != nil {
			pl.turnsOf(t.Agent).Resume(t, resumed[t])
		} else if strings.HasPrefix(t.Conversation, pl.name+":") {
			pl.env.Store.FinishTurn(t, errors.New("the agent was replaced, or its messages are gone"), nil)
		}
	}
	for _, d := range rest {
		if outlet := pl.outlet(d.Agent); d.Wake || outlet.Wants(d.Record) && !woken[pair{d.Agent, d.Seq}] {
			outlet.Add(d)
		} else {
			pl.env.Store.Dequeue(d)
		}
	}
}

// recipient returns the agent that a stored delivery goes to now. A request for
// one that the config no longer has goes to the default.
func (pl *platform) recipient(d *store.Delivery) string {
	switch _, exists := pl.Config().Agents[d.Agent]; {
	case exists:
		return d.Agent
	case d.Agent == "" && len(pl.queues) > 0:
		return pl.assistantFor(d.Event.Chat, "")
	case !d.Wake:
		return d.Agent
	}
	return pl.Policy(d.Event.Chat).Default
}
