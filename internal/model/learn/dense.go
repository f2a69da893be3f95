package learn

import (
	"math/rand/v2"
	"slices"
)

// A Dense is a logistic regression over a vector.
type Dense struct {
	Weights []float32
	Bias    float32
}

// Score returns the log-odds for x.
func (d *Dense) Score(x []float32) float32 { return d.Bias + dot(d.Weights, x) }

// dot is unrolled because one running sum would keep the processor waiting.
func dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for len(a) >= 4 && len(b) >= 4 {
		s0 += a[0] * b[0]
		s1 += a[1] * b[1]
		s2 += a[2] * b[2]
		s3 += a[3] * b[3]
		a, b = a[4:], b[4:]
	}
	for i, v := range a {
		s0 += v * b[i]
	}
	return s0 + s1 + s2 + s3
}

// DensePlan says how to train a Dense.
type DensePlan struct {
	Epochs      int
	Rate, Decay float32
}

// Fit trains on each row's first target. It needs a row at least, and values of
// about unit spread around zero.
func (p DensePlan) Fit(rows []Row, rng *rand.Rand) Dense {
	n := len(rows[0].X)
	weights, grad := make([]float32, n+1), make([]float32, n+1)
	optimiser := newAdam(weights, grad)
	var bias float32
	done, total := 0, p.Epochs*len(rows)
	for range p.Epochs {
		for batch := range slices.Chunk(rng.Perm(len(rows)), batchSize) {
			for _, i := range batch {
				g := rows[i].Targets[0].slope(bias + dot(weights[:n], rows[i].X))
				addScaled(grad, rows[i].X, g)
				grad[n] += g
			}
			optimiser.step(p.Rate*(1-float32(done)/float32(total)), p.Decay)
			bias = weights[n] * biasScale
			done += len(batch)
		}
	}
	return Dense{weights[:n], bias}
}

// biasScale lets the bias travel far in steps that suit the weights.
const biasScale = 20

// A Scaler brings each value of a vector to zero mean and unit spread.
type Scaler struct{ Means, Factors []float32 }

// NewScaler fits a scaler to one or more vectors of one length.
func NewScaler(vectors [][]float32) Scaler {
	s := Scaler{make([]float32, len(vectors[0])), make([]float32, len(vectors[0]))}
	share := 1 / float32(len(vectors))
	for _, x := range vectors {
		addScaled(s.Means, x, share)
	}
	for _, x := range vectors {
		for i, v := range x {
			s.Factors[i] += share * (v - s.Means[i]) * (v - s.Means[i])
		}
	}
	for i, variance := range s.Factors {
		s.Factors[i] = 1 / sqrt(variance+1e-8)
	}
	return s
}

// Apply returns x, scaled.
func (s Scaler) Apply(x []float32) []float32 {
	scaled := make([]float32, len(s.Means))
	for i := range scaled {
		scaled[i] = (x[i] - s.Means[i]) * s.Factors[i]
	}
	return scaled
}
