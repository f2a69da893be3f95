package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/internal/model/scene"
)

// ask puts the questions to the chat's model, and then to the fallback if it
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

	state, subjects := t.scene(), t.subjects()
	timeout, fallback := t.gate.config.Timeout, t.gate.config.Fallback
	if fallback == "" || fallback == t.Policy.Model {
		t.scores, t.failure = t.gate.score(t.ctx, t.Policy.Model, state, subjects, timeout)
		return
	}
	ctx, cancel := context.WithTimeout(t.ctx, timeout)
	defer cancel()
	// A model that hangs must leave the fallback some of the time.
	t.scores, t.failure = t.gate.score(ctx, t.Policy.Model, state, subjects, timeout*3/4)
	if t.scores == nil && ctx.Err() == nil {
		t.scores, _ = t.gate.score(ctx, fallback, state, subjects, timeout)
	}
}

func (t *trial) scene() *scene.Scene {
	earlier := make([]*channels.Message, len(t.History))
	for i, e := range t.History {
		earlier[i] = &e.Message
	}
	// Models take the assistant's name for a call, so a remark on it is judged as if on anyone.
	if t.isRemark() {
		return scene.New(t.message, earlier, nil)
	}
	return scene.New(t.message, earlier, t.allNames())
}

// withAnswer adds to v what the model said, or why it said nothing.
func (t *trial) withAnswer(v Verdict) Verdict {
	if v.Scores = t.scores; v.Scores != nil {
		v.Limits = cmp.Or(v.Limits, &Limits{})
		v.Limits.Thresholds, v.Limits.Remark = t.thresholds(), t.isRemark()
		if v.Scores.Subject != "" {
			v.Limits.Subject = t.subjectThreshold()
		}
	}
	if t.failure != nil {
		v.Cause, v.Detail = t.failure.Cause, t.failure.Detail
	}
	return v
}

// remarkThreshold is the least P(needs a reply) at which a remark about the assistant passes.
const remarkThreshold = 0.5

// thresholds returns those of the model that answered, for this message.
func (t *trial) thresholds() Thresholds {
	limits := t.gate.Thresholds(t.scores.Model, t.Policy)
	if t.isRemark() {
		limits.Reply = max(limits.Reply, remarkThreshold)
	}
	return limits
}

// score asks one model, about the subjects too if there are any and it reads them.
func (g *Gate) score(ctx context.Context, name string, state *scene.Scene, subjects []decision.Option, timeout time.Duration) (*Scores, *decision.Unavailable) {
	model, ok := g.config.Models[name]
	if !ok {
		return nil, &decision.Unavailable{Cause: decision.Transport, Detail: "there is no model " + name}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	req := decision.Request{Model: model.ID, State: state, Questions: g.questions, Purpose: "gate", Rubric: g.config.Rubric.Version}
	askSubject := len(subjects) > 0 && model.ReadsSubjects
	if askSubject {
		req.Questions = append(slices.Clip(req.Questions), subjectQuestion(subjects))
	}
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
	bySubject := result.Answers[decision.SubjectQuestion].Probabilities
	if reply.Type != decision.Boolean || len(labels) != 3 || askSubject && len(bySubject) != len(subjects)+1 {
		return nil, &decision.Unavailable{Cause: decision.InvalidResponse, Detail: "the answers do not fit the questions"}
	}
	s := &Scores{Model: name, Reply: reply.ProbabilityTrue, QuickFact: labels[0], AgentTeam: labels[1], NotForBot: labels[2]}
	if askSubject {
		s.PSubject, s.NoSubject = slices.Max(bySubject[:len(subjects)]), bySubject[len(subjects)]
		s.Subject = subjects[slices.Index(bySubject, s.PSubject)].Label
	}
	return s, nil
}
