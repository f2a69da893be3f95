package model

import (
	"hash/fnv"
	"math/rand/v2"
	"sync"

	"gatebot/gate"
	"gatebot/internal/model/learn"
	"gatebot/internal/model/scene"
)

// A sample is an example with its features computed.
type sample struct {
	*Example
	input
	fold int
}

const folds = 5

// Fold returns the part of Fit's cross-validation that the example is in.
func (e *Example) Fold() int {
	h := fnv.New32a()
	h.Write([]byte(e.Group))
	return int(h.Sum32() % folds)
}

func (r Recipe) draw(examples []Example) []sample {
	w := r.blank()
	samples := make([]sample, len(examples))
	for i := range examples {
		e := &examples[i]
		features, _ := w.features(e.Scene)
		samples[i] = sample{e, input{Features: features}, e.Fold()}
	}
	return samples
}

// blank returns the weights before any learning.
func (r Recipe) blank() weights {
	return weights{Features: scene.FeatureVersion, Thresholds: r.Thresholds, Languages: r.Languages}
}

// target returns the right answer for one of the judge's outputs.
func (e *Example) target(output int, weight float32) learn.Target {
	switch {
	case output == needsReply && e.Label != gate.NotForBot, output == isLongJob && e.Label == gate.AgentTeam:
		return learn.Target{P: 1, Weight: weight}
	case output == needsReply, e.Label == gate.QuickFact:
		return learn.Target{P: 0, Weight: weight}
	}
	return learn.Target{}
}

// A subject is the output that one reader learns, and the samples that it learns from.
type subject struct {
	output int
	// reads lists the turns that it will score. It learns from the first.
	reads []int
	bits  int
	takes func(*sample) bool
}

// subjects splits the work because the same words mean different things in
// different places: "and tomorrow?" after the assistant, "anyone?" in a help room.
var subjects = []subject{
	{needsReply, []int{scene.OfMessage, scene.OfOwn, scene.OfOther, scene.OfRequest, scene.OfPoint}, 20, func(*sample) bool { return true }},
	{needsReply, []int{scene.OfMessage, scene.OfPoint}, 19, func(s *sample) bool { return s.Source == Written && !s.AfterAnswer }},
	{needsReply, []int{scene.OfMessage}, 16, func(s *sample) bool { return s.NamesAssistant }},
	{needsReply, []int{scene.OfOutline}, 16, func(s *sample) bool { return !s.AfterAnswer }},
	{needsReply, []int{scene.OfMessage, scene.OfOwn}, 18, func(s *sample) bool { return s.Source == Room }},
	{needsReply, []int{scene.OfMessage}, 17, func(s *sample) bool { return s.Source == Written && s.AfterAnswer }},
	{isLongJob, []int{scene.OfMessage, scene.OfRequest, scene.OfOwn}, 18, func(*sample) bool { return true }},
	{isLongJob, []int{scene.OfAnswer}, 15, func(s *sample) bool { return s.Source == Written && s.AfterAnswer }},
	{isLongJob, []int{scene.OfMessage}, 16, func(s *sample) bool { return s.Source == Room }},
}

var (
	readerPlan = learn.LinearPlan{Epochs: 6, Rate: 0.5, Damping: 0.02, Dropout: 0.3}
	judgePlan  = learn.NetPlan{Hidden: 24, Members: 2, Epochs: 8, Rate: 0.006, Decay: 0.025, Dropout: 0.05}
)

// A Recipe says which model Fit makes.
type Recipe struct {
	Seed       uint64
	Thresholds gate.Thresholds
	Languages  *scene.Languages
}

// A Guess is what a model that never saw an example says of it.
type Guess struct{ Reply, LongJob float32 }

// Fit trains a model from nothing. It also returns a cross-validated guess for
// each example.
func (r Recipe) Fit(examples []Example) (*Model, []Guess) {
	samples := r.draw(examples)

	// The judge must learn how far to trust the readers on text that is new to
	// them, so it is shown only scores from readers trained without that fold.
	// The last "fold" leaves nothing out, and is the one that is kept.
	var all [folds + 1]weights
	rows := make([]learn.Row, len(samples))
	r.eachFold(func(fold int, rng *rand.Rand) {
		all[fold] = r.fitReaders(without(samples, fold), rng)
		for i := range samples {
			if s := &samples[i]; s.fold == fold {
				rows[i] = learn.Row{X: all[fold].evidence(&s.input), Targets: s.judgeTargets()}
			}
		}
	})

	guesses := make([]Guess, len(samples))
	r.eachFold(func(fold int, rng *rand.Rand) {
		var taught []learn.Row
		for i, s := range samples {
			if s.fold != fold && s.SceneWeight > 0 {
				taught = append(taught, rows[i])
			}
		}
		all[fold].Judge = judgePlan.Fit(taught, rng)
		for i, s := range samples {
			if s.fold == fold {
				z := all[fold].Judge.Score(rows[i].X)
				guesses[i] = Guess{learn.Sigmoid(z[needsReply]), learn.Sigmoid(z[isLongJob])}
			}
		}
	})
	return &Model{weights: &all[folds]}, guesses
}

func (r Recipe) eachFold(do func(fold int, rng *rand.Rand)) {
	var wg sync.WaitGroup
	for fold := range folds + 1 {
		wg.Go(func() { do(fold, rand.New(rand.NewPCG(r.Seed, uint64(fold)))) })
	}
	wg.Wait()
}

func without(samples []sample, fold int) []*sample {
	var rest []*sample
	for i := range samples {
		if s := &samples[i]; s.fold != fold && s.TextWeight > 0 {
			rest = append(rest, s)
		}
	}
	return rest
}

func (s *sample) judgeTargets() []learn.Target {
	reply := s.target(needsReply, s.SceneWeight)
	if s.Ruled {
		reply.Weight /= 4
	}
	return []learn.Target{reply, s.target(isLongJob, s.SceneWeight)}
}

// teaches returns what the sample has to say on a subject.
func (s *sample) teaches(sub subject) learn.Target {
	if !sub.takes(s) {
		return learn.Target{}
	}
	return s.target(sub.output, s.TextWeight)
}

func (r Recipe) fitReaders(samples []*sample, rng *rand.Rand) weights {
	w := r.blank()
	for _, sub := range subjects {
		var bags []learn.Bag
		for _, s := range samples {
			if t := s.teaches(sub); t.Weight > 0 {
				bags = append(bags, learn.Bag{Hashes: s.Grams[sub.reads[0]], Target: t})
			}
		}
		plan := readerPlan
		plan.Bits = sub.bits
		w.Readers = append(w.Readers, reader{plan.Fit(bags, rng), sub.reads})
	}
	return w
}
