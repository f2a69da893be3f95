package model

import (
	"math/rand/v2"
	"slices"

	"gatebot/internal/model/learn"
	"gatebot/internal/model/scene"
)

// An adjustment is what `gatebot train` adds to a model: a correction to each of
// the judge's outputs. It never sees those outputs, so labels that were given
// only to mistakes cannot teach it to contradict the judge everywhere.
type adjustment struct {
	Corrections [outputs]learn.Linear
}

func (a *adjustment) valid(values int) bool {
	return !slices.ContainsFunc(a.Corrections[:], func(c learn.Linear) bool { return !c.Valid(values) })
}

func (a *adjustment) correct(z logOdds, in *input) logOdds {
	values := adjustmentValues(in)
	for output := range z {
		z[output] += a.Corrections[output].Score(in.Grams[scene.OfMessage], values)
	}
	return z
}

// adjustmentValues returns what an adjustment reads besides the message's n-grams.
func adjustmentValues(in *input) []float32 {
	values := slices.Concat(in.Cues, in.vector)
	// Shrinking them slows their learning to that of the n-grams.
	for i := range values {
		if values[i] /= 16; i >= len(in.Cues) {
			values[i] /= 5
		}
	}
	return values
}

// adjustmentPlans are a weak correction and a strong one. Cross-validation picks one.
var adjustmentPlans = []learn.LinearPlan{
	{Bits: 16, Epochs: 5, Rate: 0.2, Damping: 0.05, Dropout: 0.2},
	{Bits: 16, Epochs: 10, Rate: 0.6, Damping: 0.02, Dropout: 0.2},
}

// A scoredSample is a sample and what the model says of it before the adjustment.
type scoredSample struct {
	sample
	before logOdds
}

// fitAdjustment learns from the samples outside one fold.
func fitAdjustment(samples []scoredSample, fold int, plan learn.LinearPlan) adjustment {
	var a adjustment
	for output := range outputs {
		bags := make([]learn.Bag, 0, len(samples))
		for i := range samples {
			e := &samples[i]
			var target learn.Target
			if e.fold != fold {
				target = e.adjustmentTarget(output)
			}
			bags = append(bags, learn.Bag{Hashes: e.Grams[scene.OfMessage], Values: adjustmentValues(&e.input), Offset: e.before[output], Target: target})
		}
		a.Corrections[output] = plan.Fit(bags, rand.New(rand.NewPCG(uint64(fold), uint64(output))))
	}
	return a
}

func (e *scoredSample) adjustmentTarget(output int) learn.Target {
	if output == needsReply && e.Ruled {
		return learn.Target{}
	}
	return e.target(output, 1)
}
