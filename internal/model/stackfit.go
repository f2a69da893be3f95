package model

import (
	"context"
	"hash/crc32"
	"math"
	"math/rand/v2"

	"gatebot/internal/model/learn"
)

var stackPlan = learn.DensePlan{Epochs: 30, Rate: 0.01, Decay: 0.002}

// Stack returns the model, which Fit made, stacked with a tuned encoder. The
// examples must be new to the encoder, and guesses holds Fit's guess for each.
// It also returns the stack's own cross-validated guesses.
func (m *Model) Stack(ctx context.Context, e Embedder, examples []Example, guesses []Guess, seed uint64) (*Model, []Guess, error) {
	w := *m.weights
	samples := make([]stackSample, len(examples))
	embeddings := make([][]float32, len(examples))
	for i := range examples {
		in, text := w.prepareTuned(examples[i].Scene)
		output, err := e.Embed(ctx, text)
		if err != nil {
			return nil, nil, err
		}
		in.opinion.logOdds, embeddings[i] = [opinions]float32(output), output[opinions:]
		judged := logOdds{logit(guesses[i].Reply), logit(guesses[i].LongJob)}
		fold := int(crc32.ChecksumIEEE([]byte(examples[i].Group)) % folds)
		samples[i] = stackSample{sample{Example: &examples[i], fold: fold}, stackValues(judged, &in)}
	}

	rng := rand.New(rand.NewPCG(seed, 0))
	validated := make([]Guess, len(samples))
	for fold := range folds {
		s := fitStack(samples, fold, rng)
		for i, sample := range samples {
			if sample.fold == fold {
				z := s.score(sample.values)
				validated[i] = Guess{learn.Sigmoid(z[needsReply]), learn.Sigmoid(z[isLongJob])}
			}
		}
	}
	w.Encoder, w.Scaler, w.Stack = TunedID, learn.NewScaler(embeddings), fitStack(samples, folds, rng)
	return &Model{&w, e}, validated, nil
}

type stackSample struct {
	sample
	values []float32
}

// fitStack learns from the samples outside one fold.
func fitStack(samples []stackSample, fold int, rng *rand.Rand) *stack {
	var s stack
	for output := range outputs {
		var rows []learn.Row
		for i := range samples {
			if e := &samples[i]; e.fold != fold {
				if target := e.judgeTargets()[output]; target.Weight > 0 {
					rows = append(rows, learn.Row{X: e.values, Targets: []learn.Target{target}})
				}
			}
		}
		s.Outputs[output] = stackPlan.Fit(rows, rng)
	}
	return &s
}

// logit undoes learn.Sigmoid. It is infinite for 0 and 1, which squash bounds.
func logit(p float32) float32 { return float32(math.Log(float64(p) / float64(1-p))) }
