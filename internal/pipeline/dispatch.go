package pipeline

import (
	"maps"
	"slices"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/delivery"
	"gatebot/internal/store"
)

// dispatch stores the records' verdicts, puts them in the history, and hands
// each to the agent that it passed for and to those that want it as context.
// corrected, if set, is an earlier message to deliver in the first one's place.
func (pl *platform) dispatch(records []*store.Record, corrected *store.Record) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	var deliveries []*store.Delivery
	for _, r := range records {
		if !r.Verdict.HeldUntil.IsZero() {
			r.State = store.Held
			continue
		}
		r.State = store.Done
		overtook := pl.decided(r)
		if pl.callers() != nil {
			continue // the answer is the delivery
		}
		if _, exists := pl.Config().Agents[r.Verdict.Agent]; !exists && r.Verdict.Passed() { // it left the config meanwhile
			r.Verdict.Action, r.Verdict.Agent = gate.Forward, pl.Policy(r.Event.Chat).Default
		}
		if corrected != nil {
			deliveries = append(deliveries, &store.Delivery{Agent: corrected.Verdict.Agent, Record: corrected, Wake: true, Carrier: r, Overtook: overtook})
		} else if left := pl.deliverable(r); left != nil {
			deliveries = append(deliveries, pl.recipients(left, overtook)...)
		}
	}
	if corrected != nil {
		records = append(records, corrected)
	}
	for _, d := range deliveries {
		d.Position = pl.pipeline.lastPosition.Add(1)
	}

	pl.env.Store.Dispatch(records, deliveries)
	for _, r := range records {
		if r.Event.Message != nil {
			pl.env.Histories.Add(r)
		}
	}
	for _, d := range deliveries {
		pl.outlet(d.Agent).Add(d)
	}
	if pl.callers() != nil {
		for _, r := range records {
			pl.answer(r)
		}
	}
}

// decided takes a record out of pl.undecided, and returns how many earlier ones
// are still there. The caller holds pl.mu.
func (pl *platform) decided(r *store.Record) (earlier int) {
	if pl.callers() != nil && r.State == store.Unjudged { // it was erased
		pl.abandon(r)
	}
	earlier, _ = slices.BinarySearch(pl.undecided, r.Seq)
	pl.undecided = slices.Delete(pl.undecided, earlier, earlier+1)
	return earlier
}

// deliverable returns what an agent may still be given of a record, or nil.
func (pl *platform) deliverable(r *store.Record) *store.Record {
	if chat := r.Event.Chat; chat.ID != "" && !pl.Policy(chat).Allowed {
		return nil
	}
	return pl.env.Histories.Left(r)
}

func (pl *platform) recipients(r *store.Record, overtook int) (deliveries []*store.Delivery) {
	woken := ""
	if r.Verdict.Passed() && !r.Event.Message.Reaction {
		woken = r.Verdict.Agent
		deliveries = append(deliveries, &store.Delivery{Agent: woken, Record: r, Wake: true, Overtook: overtook})
	}
	for agent, q := range pl.queues {
		if agent != woken && q.Wants(r) {
			deliveries = append(deliveries, &store.Delivery{Agent: agent, Record: r, Overtook: overtook})
		}
	}
	return deliveries
}

// outlet returns the way to an agent. The caller holds pl.mu.
func (pl *platform) outlet(agent string) delivery.Outlet {
	if q := pl.queues[agent]; q != nil {
		return q
	}
	return pl.turnsOf(agent)
}

func (pl *platform) turnsOf(agent string) *delivery.Turns {
	if pl.turns[agent] == nil {
		pl.turns[agent] = delivery.NewTurns(pl.env, agent)
	}
	return pl.turns[agent]
}

// outlets returns them all. The caller holds pl.mu.
func (pl *platform) outlets() (all []delivery.Outlet) {
	for _, q := range pl.queues {
		all = append(all, q)
	}
	for _, turns := range pl.turns {
		all = append(all, turns)
	}
	return all
}

// assistantFor returns the proxied assistant that wrote or took a message, or else the chat's default one.
func (pl *platform) assistantFor(chat channels.Chat, messageID string) string {
	if len(pl.queues) == 0 {
		return ""
	}
	author, known := pl.authors.Get(store.MessageKey(chat, messageID))
	if !known && messageID != "" && len(pl.queues) > 1 {
		if e, _ := pl.env.Store.Find(pl.pipeline.ctx, chat, messageID); e != nil { // unreadable is as good as unknown
			author = e.Verdict.Agent
		}
	}
	for _, agent := range []string{author, pl.Policy(chat).Default} {
		if pl.queues[agent] != nil {
			return agent
		}
	}
	return slices.Min(slices.Collect(maps.Keys(pl.queues)))
}
