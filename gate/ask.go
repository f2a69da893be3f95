package gate

import (
	"context"
	"errors"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/internal/model/scene"
)

// ask puts both questions to the chat's model, and then to the fallback if it
// gives no answer. It sets t.scores or t.failure, unless there is nothing to ask.
func (t *trial) ask() {
	if t.asked || t.Policy.Model == "" {
		return
	}
	t.asked = true
	if t.Fault != nil || !t.hasWords() {
		t.failure = t.Fault
		return
	}

	earlier := make([]*channels.Message, len(t.History))
	for i, e := range t.History {
		earlier[i] = &e.Message
	}
	state := scene.New(t.message, earlier, t.Policy.Names)

	timeout, fallback := t.gate.config.Timeout, t.gate.config.Fallback
	if fallback == "" || fallback == t.Policy.Model {
		t.scores, t.failure = t.gate.score(t.ctx, t.Policy.Model, state, timeout)
		return
	}
	ctx, cancel := context.WithTimeout(t.ctx, timeout)
	defer cancel()
	// A model that hangs must leave the fallback some of the time.
	t.scores, t.failure = t.gate.score(ctx, t.Policy.Model, state, timeout*3/4)
	if t.scores == nil && ctx.Err() == nil {
		t.scores, _ = t.gate.score(ctx, fallback, state, timeout)
	}
}

// withAnswer adds to v what the model said, or why it said nothing.
func (t *trial) withAnswer(v Verdict) Verdict {
	v.Scores = t.scores
	if t.failure != nil {
		v.Cause, v.Detail = t.failure.Cause, t.failure.Detail
	}
	return v
}

// score asks one model.
func (g *Gate) score(ctx context.Context, name string, state *scene.Scene, timeout time.Duration) (*Scores, *decision.Unavailable) {
	model, ok := g.config.Models[name]
	if !ok {
		return nil, &decision.Unavailable{Cause: decision.Transport, Detail: "there is no model " + name}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	req := decision.Request{Model: model.ID, State: state, Questions: g.questions, Purpose: "gate", Rubric: g.config.Rubric.Version}
	for model.Fits != nil && !model.Fits(req) {
		if state = state.Shorter(); state == nil {
			break // the model will refuse it, and say why
		}
		req.State = state
	}

	result, err := model.Provider.Decide(ctx, req)
	if err != nil {
		if unavailable, ok := errors.AsType[*decision.Unavailable](err); ok {
			return nil, unavailable
		}
		return nil, &decision.Unavailable{Cause: decision.Transport, Detail: err.Error()}
	}
	reply, labels := result.Answers[replyID], result.Answers[routeID].Probabilities
	if reply.Type != decision.Boolean || len(labels) != 3 {
		return nil, &decision.Unavailable{Cause: decision.InvalidResponse, Detail: "the answers do not fit the questions"}
	}
	return &Scores{Model: name, Reply: reply.ProbabilityTrue, QuickFact: labels[0], AgentTeam: labels[1], NotForBot: labels[2]}, nil
}
