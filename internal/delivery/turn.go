package delivery

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/store"
)

var (
	errErased     = errors.New("its messages were deleted or forgotten")
	errNotAllowed = errors.New("the chat is no longer allowed")
)

// A turn is one waking of an HTTP agent.
type turn struct {
	*store.Turn
	deliveries []*store.Delivery
	// messages are those of the deliveries.
	messages []*gate.Entry
}

// lead returns the message that the answer replies to: the start of the last
// thought that the gate really judged, or else the last message.
func (t *turn) lead() *gate.Entry {
	for _, e := range slices.Backward(t.messages) {
		if !e.Verdict.Joined && e.Verdict.Reason != gate.ReasonUnavailable {
			return e
		}
	}
	return t.messages[len(t.messages)-1]
}

// isGuess reports whether nobody in the turn addressed the assistant.
func (t *turn) isGuess() bool {
	return !slices.ContainsFunc(t.messages, func(e *gate.Entry) bool { return !e.Verdict.Guess() })
}

// run takes a turn from wherever it stands to its end. If ctx ends first, the
// next start goes on from there.
func (ts *Turns) run(ctx context.Context, d *draft) {
	t := &turn{Turn: d.stored, deliveries: d.deliveries}
	if t.Turn == nil {
		t.Turn = ts.begin(d.deliveries)
	}
	ts.sync(ctx)
	err := ts.complete(ctx, t)
	switch {
	case err != nil && ctx.Err() != nil:
	case err == nil && *t.Answer == "":
		ts.finish(t, nil, gate.Declined)
	case err == nil:
		ts.finish(t, nil, gate.Answered)
	case errors.Is(err, errErased) || errors.Is(err, errNotAllowed):
		ts.finish(t, err, "")
	case t.Answer != nil:
		ts.Log.Error("cannot post an answer", "chat", t.Conversation, "agent", t.Agent, "error", err)
		ts.finish(t, err, gate.Failed)
	default:
		ts.Log.Warn("an agent failed a turn", "chat", t.Conversation, "agent", t.Agent, "error", err)
		ts.fail(ctx, t, err)
	}
}

func (ts *Turns) begin(deliveries []*store.Delivery) *store.Turn {
	t := &store.Turn{ID: ts.NextTurnID(), Key: rand.Text(), Conversation: deliveries[0].Conversation, Agent: ts.agent, Started: time.Now()}
	for _, d := range deliveries {
		t.Messages, t.Through = append(t.Messages, d.Seq), max(t.Through, d.Seq)
	}
	history, _ := ts.Histories.Get(t.Conversation) // a turn can do without context
	for _, e := range history {
		t.Through = max(t.Through, e.Seq)
	}
	ts.Store.StartTurn(t)
	return t
}

// complete gets the answer, unless the turn has it, and posts it.
func (ts *Turns) complete(ctx context.Context, t *turn) error {
	for {
		forgets := ts.Histories.Forgets()
		t.messages = nil
		for _, d := range t.deliveries {
			if left := ts.Histories.Remembered(d.Record); left != nil {
				d.Record, t.messages = left, append(t.messages, left.Entry())
			}
		}
		switch {
		case len(t.messages) == 0:
			return errErased
		case !ts.Policy(t.lead().Message.Chat).Allowed:
			return errNotAllowed
		case t.Answer != nil:
			return ts.post(ctx, t)
		}
		if err := ts.call(ctx, t, forgets); err != nil {
			return err
		}
	}
}

// call asks the agent and sets t.Answer. If a Forget came while the request was
// being built, it asks nothing and leaves t.Answer nil, for the caller to retry.
func (ts *Turns) call(ctx context.Context, t *turn, forgets int) error {
	chat, agent := t.lead().Message.Chat, ts.Config().Agents[ts.agent]
	if mayStaySilent := t.isGuess() && agent.MayDecline; !mayStaySilent && !t.lead().Message.Ephemeral {
		defer ts.showTyping(ctx, chat)()
	}
	request, release, err := ts.request(ctx, t, agent)
	if err != nil {
		return err
	}
	defer release()
	if ts.Histories.Forgets() != forgets {
		return nil
	}

	start := time.Now()
	answer, err := ts.Router().Answer(ctx, request)
	if ctx.Err() == nil {
		ts.Called(ts.agent, time.Since(start), err)
	}
	if err == nil {
		t.Answer = &answer
		ts.Store.SaveAnswer(t.Turn)
	}
	return err
}

// finish closes a turn and its deliveries.
func (ts *Turns) finish(t *turn, failure error, outcome gate.Outcome) {
	ts.Store.FinishTurn(t.Turn, failure, t.deliveries, outcome)
	if outcome != "" {
		ts.Ended(t.Agent, t.Conversation, t.messages, outcome)
	}
	if t.Answer != nil {
		ts.Histories.MarkSeen(t.Conversation, ts.agent, t.Through)
	}
}

// fail hands a failed turn to the default agent. If it cannot, it ends the turn,
// and tells an asker who is known to be waiting.
func (ts *Turns) fail(ctx context.Context, t *turn, failure error) {
	lead := t.lead()
	// Only someone who spoke to the assistant is known to be waiting.
	quiet := t.isGuess() && (ts.Config().Agents[ts.agent].MayDecline || lead.Verdict.Reason == gate.ReasonUnavailable)
	// A proxied assistant has to be sent the messages again, which is worth it only where they would otherwise vanish.
	if next := ts.Policy(lead.Message.Chat).Default; next != ts.agent && (quiet || ts.Config().Agents[next].Kind != config.KindProxy) {
		ts.Store.FinishTurn(t.Turn, failure, nil, "")
		// The turns behind it would only wait for the same fate.
		ts.Redirect(append(t.deliveries, ts.Take(t.Conversation, func(_ *store.Delivery, begun bool) bool { return !begun })...), next)
		return
	}
	if !quiet && lead.Verdict.Reason != gate.ReasonGateOff {
		ts.Reply(ctx, lead.Message, t.Key,
			inLanguageOf(lead, "Sorry, I can't answer right now. Please ask again in a little while.", "Извините, сейчас не получается ответить. Спросите ещё раз чуть позже."))
	}
	ts.finish(t, failure, gate.Failed)
}
