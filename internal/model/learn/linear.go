// Package learn has the classifiers that the trained models are made of.
// Training is deterministic for a given random source.
package learn

import (
	"math"
	"math/rand/v2"
)

// Sigmoid turns log-odds into a probability.
func Sigmoid(z float32) float32 { return float32(1 / (1 + math.Exp(-float64(z)))) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// A Target is the right answer to a yes-or-no question. With a zero Weight it
// teaches nothing.
type Target struct{ P, Weight float32 }

// slope is the derivative of the weighted log loss at the log-odds z.
func (t Target) slope(z float32) float32 { return t.Weight * (Sigmoid(z) - t.P) }

// Loss is the weighted log loss at the log-odds z.
func (t Target) Loss(z float32) float64 {
	return float64(t.Weight) * (math.Log1p(math.Exp(-math.Abs(float64(z)))) + float64(max(z, 0)-t.P*z))
}

// A Bag is a set of hashed features and what it should give.
type Bag struct {
	Hashes []uint32
	// Values are features that every bag has. There may be none.
	Values []float32
	Target Target
	// Offset is log-odds already known, which the weights only correct.
	Offset float32
}

// A Linear is a logistic regression over hashed features, one byte a weight.
type Linear struct {
	Weights []byte // int8; a power of two of them
	Scale   float32
	Bias    float32
	// Slopes has a weight for each of a bag's Values.
	Slopes []float32
}

// Score returns the log-odds for a set of features.
func (l *Linear) Score(hashes []uint32, values []float32) float32 {
	sum, mask := 0, uint32(len(l.Weights)-1)
	for _, h := range hashes {
		sum += int(int8(l.Weights[h&mask]))
	}
	return l.Bias + float32(sum)*l.Scale*norm(hashes) + dot(l.Slopes, values)
}

// Valid reports whether Score is safe to call with this many values.
func (l *Linear) Valid(values int) bool { return len(l.Weights) > 0 && len(l.Slopes) == values }

// norm keeps a long text from being surer than a short one only by its length.
func norm(hashes []uint32) float32 { return 1 / sqrt(float32(len(hashes)+10)) }

// LinearPlan says how to train a Linear.
type LinearPlan struct {
	Bits, Epochs int
	Rate         float32
	// Damping slows the learning of rare features.
	Damping float32
	// Dropout is the share of features hidden at each step.
	Dropout float32
}

// Fit trains by AdaGrad.
func (p LinearPlan) Fit(bags []Bag, rng *rand.Rand) Linear {
	type cell struct{ weight, squares float32 }
	cells, mask := make([]cell, 1<<p.Bits), uint32(1<<p.Bits-1)
	step := func(c *cell, g float32) {
		c.squares += g * g
		c.weight -= p.Rate * g / sqrt(c.squares+p.Damping)
	}
	var bias cell
	var shown []uint32
	var slopes []cell
	if len(bags) > 0 {
		slopes = make([]cell, len(bags[0].Values))
	}
	for range p.Epochs {
		for _, i := range rng.Perm(len(bags)) {
			b := &bags[i]
			if b.Target.Weight == 0 {
				continue
			}
			shown = p.drop(shown[:0], b.Hashes, rng.Uint32())
			x, z := norm(b.Hashes)/(1-p.Dropout), b.Offset+bias.weight
			for _, h := range shown {
				z += cells[h&mask].weight * x
			}
			for j, v := range b.Values {
				z += slopes[j].weight * v
			}
			g := b.Target.slope(z)
			step(&bias, g/10)
			for _, h := range shown {
				step(&cells[h&mask], g*x)
			}
			for j, v := range b.Values {
				step(&slopes[j], g*v)
			}
		}
	}

	l := Linear{Weights: make([]byte, len(cells)), Bias: bias.weight, Scale: 1e-9}
	for _, c := range cells {
		l.Scale = max(l.Scale, c.weight/127, -c.weight/127)
	}
	for i, c := range cells {
		l.Weights[i] = byte(int8(math.Round(float64(c.weight / l.Scale))))
	}
	for _, c := range slopes {
		l.Slopes = append(l.Slopes, c.weight)
	}
	return l
}

// drop appends the hashes that survive dropout.
func (p LinearPlan) drop(shown, hashes []uint32, salt uint32) []uint32 {
	for _, h := range hashes {
		if float32((h^salt)*0x9E3779B1>>16) >= p.Dropout*(1<<16) {
			shown = append(shown, h)
		}
	}
	return shown
}
