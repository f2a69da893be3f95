package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gatebot/gate"
	"gatebot/internal/model/learn"
	"gatebot/internal/offline/measure"
)

// leastLabels is how many messages of each kind, needing a reply and not,
// cross-validation needs to say anything.
const leastLabels = 5

// A Standing is how a model does on the owner's labels. Heard and Muted leave
// out the messages that the gate's rules decide.
type Standing struct {
	Heard measure.Share `json:"heard"`
	Muted measure.Share `json:"muted"`
	Route measure.Share `json:"route"`

	// loss is the sum of the log losses.
	loss float64
}

// An Adaptation is the outcome of Adapt.
type Adaptation struct {
	// Model is the adapted model, or nil if it was no better.
	Model *Model `json:"-"`
	// Before is the standing of the model as it was. After is cross-validated:
	// each message is judged by a model that was not shown it.
	Before Standing `json:"before"`
	After  Standing `json:"after"`
	// Foreign counts the examples left out for their language.
	Foreign int `json:"foreign"`
}

// Adapt teaches the model the owner's labels, if cross-validation says that it
// gains by them. An earlier adjustment is forgotten. The outcome depends on
// nothing but the model and the examples.
func (m *Model) Adapt(ctx context.Context, examples []Example) (*Adaptation, error) {
	samples, err := m.scoreExamples(ctx, examples)
	if err != nil {
		return nil, err
	}
	before := make([]logOdds, len(samples))
	for i, e := range samples {
		before[i] = e.before
	}
	a := &Adaptation{Before: m.standing(samples, before), Foreign: len(examples) - len(samples)}
	if err := a.enoughLabels(); err != nil {
		return nil, err
	}

	var after []logOdds
	var best learn.LinearPlan
	for _, plan := range adjustmentPlans {
		scores, err := crossValidate(ctx, samples, plan)
		if err != nil {
			return nil, err
		}
		if s := m.standing(samples, scores); after == nil || s.loss < a.After.loss {
			a.After, after, best = s, scores, plan
		}
	}
	if a.After.loss < a.Before.loss && a.After.beatsChance() && m.clearGain(samples, after, a.Before) {
		w := *m.weights
		w.Lesson = new(fitAdjustment(samples, folds, best))
		a.Model = &Model{&w, m.embedder}
	}
	return a, nil
}

func (a *Adaptation) enoughLabels() error {
	requests, others := a.Before.Heard.Total, a.Before.Muted.Total
	if min(requests, others) >= leastLabels {
		return nil
	}
	err := fmt.Errorf("too few labels: training needs at least %d messages that need a reply and %[1]d that do not, besides those that a tag or another rule decides, and has %d and %d",
		leastLabels, requests, others)
	if a.Foreign > 0 {
		err = fmt.Errorf("%w (%d more are in a language that the model does not know)", err, a.Foreign)
	}
	return err
}

// scoreExamples scores the examples that the model can judge, and gives each a fold.
func (m *Model) scoreExamples(ctx context.Context, examples []Example) ([]scoredSample, error) {
	var samples []scoredSample
	for i := range examples {
		e := &examples[i]
		in, err := m.read(ctx, e.Scene)
		if errors.Is(err, errForeign) || errors.Is(err, errUnknownScript) {
			continue
		}
		if err != nil {
			return nil, err
		}
		samples = append(samples, scoredSample{sample{Example: e, input: in}, m.weights.judge(&in)})
	}
	assignFolds(samples)
	return samples, nil
}

// assignFolds keeps each conversation in one fold. One that is too large for
// that, as an owner's only chat is, goes in unbroken stretches.
func assignFolds(samples []scoredSample) {
	sizes := map[string]int{}
	for _, e := range samples {
		sizes[e.Group]++
	}
	var filled [folds]int
	seen, current := map[string]int{}, map[string]int{}
	for i := range samples {
		group := samples[i].Group
		stretch := sizes[group]
		if stretch > len(samples)/4 {
			stretch = len(samples)/(4*folds) + 1
		}
		if seen[group]%stretch == 0 {
			current[group] = slices.Index(filled[:], slices.Min(filled[:]))
			filled[current[group]] += stretch
		}
		seen[group]++
		samples[i].fold = current[group]
	}
}

// crossValidate scores each sample after an adjustment that left out its fold.
func crossValidate(ctx context.Context, samples []scoredSample, plan learn.LinearPlan) ([]logOdds, error) {
	scores := make([]logOdds, len(samples))
	for fold := range folds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		a := fitAdjustment(samples, fold, plan)
		for i := range samples {
			if e := &samples[i]; e.fold == fold {
				scores[i] = a.correct(e.before, &e.input)
			}
		}
	}
	return scores, nil
}

// isRight reports whether z gives the sample's label on one output.
func (m *Model) isRight(e *scoredSample, z logOdds, output int) bool {
	if output == isLongJob {
		return (z[isLongJob] > 0) == (e.Label == gate.AgentTeam)
	}
	passes := float64(learn.Sigmoid(z[needsReply])) >= m.Thresholds().Reply
	return passes == (e.Label != gate.NotForBot)
}

// tally returns the share that counts the sample on an output, or nil.
func (s *Standing) tally(e *scoredSample, output int) *measure.Share {
	switch {
	case e.adjustmentTarget(output).Weight == 0:
		return nil
	case output == isLongJob:
		return &s.Route
	case e.Label == gate.NotForBot:
		return &s.Muted
	}
	return &s.Heard
}

func (m *Model) standing(samples []scoredSample, scores []logOdds) Standing {
	var s Standing
	for i := range samples {
		e := &samples[i]
		for output := range outputs {
			if t := s.tally(e, output); t != nil {
				if t.Total++; m.isRight(e, scores[i], output) {
					t.Count++
				}
				s.loss += e.adjustmentTarget(output).Loss(scores[i][output])
			}
		}
	}
	return s
}

// beatsChance reports whether requests pass clearly more often than the rest do.
func (s *Standing) beatsChance() bool {
	heard, muted := s.Heard.Rate(), s.Muted.Rate()
	variance := heard*(1-heard)/float64(s.Heard.Total) + muted*(1-muted)/float64(s.Muted.Total)
	return heard+muted-1 > 3*math.Sqrt(variance)
}

// clearGain reports whether heard, muted and route together rise by more than
// chance would explain. They are shares, so it does not matter how lopsided the
// labels are.
func (m *Model) clearGain(samples []scoredSample, after []logOdds, before Standing) bool {
	// A missed request is the worst mistake, and a wrong route still gets an answer.
	worth := map[*measure.Share]float64{&before.Heard: 2, &before.Muted: 1, &before.Route: 0.5}
	var gain, variance float64
	for i := range samples {
		e := &samples[i]
		for output := range outputs {
			t, right := before.tally(e, output), m.isRight(e, after[i], output)
			if t == nil || right == m.isRight(e, e.before, output) {
				continue
			}
			change := worth[t] / float64(max(t.Total, leastLabels))
			if !right {
				change = -change
			}
			gain, variance = gain+change, variance+change*change
		}
	}
	return gain > 1.5*math.Sqrt(variance)
}
