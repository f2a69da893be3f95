package model

import (
	"math/rand/v2"
	"slices"

	"gatebot/internal/model/learn"
	"gatebot/internal/model/scene"
)

// A lesson is what `gatebot train` adds to a model: a correction to each of
// the judge's outputs. It never sees those outputs, so labels that were given
// only to mistakes cannot teach it to contradict the judge everywhere.
type lesson struct {
	Corrections [outputs]learn.Linear
}

func (l *lesson) valid(values int) bool {
	return !slices.ContainsFunc(l.Corrections[:], func(c learn.Linear) bool { return !c.Valid(values) })
}

func (l *lesson) correct(z logOdds, in *input) logOdds {
	values := lessonValues(in)
	for output := range z {
		z[output] += l.Corrections[output].Score(in.Grams[scene.OfMessage], values)
	}
	return z
}

// lessonValues returns what a lesson reads besides the message's n-grams.
func lessonValues(in *input) []float32 {
	values := slices.Concat(in.Cues, in.vector)
	// Shrinking them slows their learning to that of the n-grams.
	for i := range values {
		if values[i] /= 16; i >= len(in.Cues) {
			values[i] /= 5
		}
	}
	return values
}

// lessonPlans are a weak correction and a strong one. Cross-validation picks one.
var lessonPlans = []learn.LinearPlan{
	{Bits: 16, Epochs: 5, Rate: 0.2, Damping: 0.05, Dropout: 0.2},
	{Bits: 16, Epochs: 10, Rate: 0.6, Damping: 0.02, Dropout: 0.2},
}

// A scoredSample is a sample and what the model says of it before the lesson.
type scoredSample struct {
	sample
	before logOdds
}

// fitLesson learns from the samples outside one fold.
func fitLesson(samples []scoredSample, fold int, plan learn.LinearPlan) lesson {
	var l lesson
	for output := range outputs {
		bags := make([]learn.Bag, 0, len(samples))
		for i := range samples {
			e := &samples[i]
			var target learn.Target
			if e.fold != fold {
				target = e.lessonTarget(output)
			}
			bags = append(bags, learn.Bag{Hashes: e.Grams[scene.OfMessage], Values: lessonValues(&e.input), Offset: e.before[output], Target: target})
		}
		l.Corrections[output] = plan.Fit(bags, rand.New(rand.NewPCG(uint64(fold), uint64(output))))
	}
	return l
}

func (e *scoredSample) lessonTarget(output int) learn.Target {
	if output == needsReply && e.Ruled {
		return learn.Target{}
	}
	return e.target(output, 1)
}
