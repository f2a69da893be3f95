package learn

import (
	"math/rand/v2"
	"slices"
)

// A Net is a neural network with one hidden layer, whose outputs are log-odds.
type Net struct {
	Hidden int
	// In has a row of Hidden weights for each input, then a row of biases.
	In []float32
	// Out has, for each output, Hidden weights and a bias.
	Out []float32
}

// Valid reports whether the net has this many inputs and outputs.
func (n *Net) Valid(inputs, outputs int) bool {
	return n.Hidden > 0 && len(n.In) == (inputs+1)*n.Hidden && len(n.Out) == outputs*(n.Hidden+1)
}

// Inputs returns how many values Score takes.
func (n *Net) Inputs() int { return len(n.In)/max(1, n.Hidden) - 1 }

// Score returns the outputs for x.
func (n *Net) Score(x []float32) []float32 {
	hidden := make([]float32, n.Hidden)
	n.activate(hidden, x)
	z := make([]float32, len(n.Out)/(n.Hidden+1))
	for k := range z {
		z[k] = n.output(k, hidden)
	}
	return z
}

func (n *Net) row(i int) []float32    { return n.In[i*n.Hidden:][:n.Hidden] }
func (n *Net) outRow(k int) []float32 { return n.Out[k*(n.Hidden+1):][:n.Hidden+1] }

func (n *Net) activate(hidden, x []float32) {
	copy(hidden, n.row(len(x)))
	for i, v := range x {
		if v != 0 { // most cues are zero
			addScaled(hidden, n.row(i), v)
		}
	}
	for j, h := range hidden {
		hidden[j] = max(h, 0)
	}
}

func (n *Net) output(k int, hidden []float32) float32 {
	row := n.outRow(k)
	z := row[n.Hidden]
	for j, h := range hidden {
		z += row[j] * h
	}
	return z
}

// addScaled adds a*x to sum. Nearly all the time goes here, hence the unrolling.
func addScaled(sum, x []float32, a float32) {
	for len(x) >= 8 && len(sum) >= 8 {
		sum[0] += a * x[0]
		sum[1] += a * x[1]
		sum[2] += a * x[2]
		sum[3] += a * x[3]
		sum[4] += a * x[4]
		sum[5] += a * x[5]
		sum[6] += a * x[6]
		sum[7] += a * x[7]
		sum, x = sum[8:], x[8:]
	}
	for i, v := range x {
		sum[i] += a * v
	}
}

// A Row is an input and what each output should give.
type Row struct {
	X       []float32
	Targets []Target
}

// NetPlan says how to train a Net.
type NetPlan struct {
	Hidden, Epochs int
	// Members is how many nets are trained apart and then averaged.
	Members     int
	Rate, Decay float32
	// Dropout is the share of inputs hidden at each step.
	Dropout float32
}

// Fit returns the average of the plan's members, as one wide net. It needs a row at least.
func (p NetPlan) Fit(rows []Row, rng *rand.Rand) Net {
	inputs, outputs := len(rows[0].X), len(rows[0].Targets)
	wide := newNet(inputs, p.Hidden*p.Members, outputs)
	for m := range p.Members {
		n := p.fitOne(rows, rng)
		for i := range inputs + 1 {
			copy(wide.row(i)[m*p.Hidden:], n.row(i))
		}
		share := 1 / float32(p.Members)
		for k := range outputs {
			addScaled(wide.outRow(k)[m*p.Hidden:], n.outRow(k)[:p.Hidden], share)
			wide.outRow(k)[wide.Hidden] += share * n.outRow(k)[p.Hidden]
		}
	}
	return wide
}

func newNet(inputs, hidden, outputs int) Net {
	return Net{hidden, make([]float32, (inputs+1)*hidden), make([]float32, outputs*(hidden+1))}
}

const batchSize = 64

func (p NetPlan) fitOne(rows []Row, rng *rand.Rand) Net {
	inputs, outputs := len(rows[0].X), len(rows[0].Targets)
	n, grad := newNet(inputs, p.Hidden, outputs), newNet(inputs, p.Hidden, outputs)
	for _, weights := range [][]float32{n.In, n.Out} {
		for i := range weights {
			weights[i] = float32(rng.NormFloat64()) / sqrt(float32(inputs))
		}
	}
	in, out := newAdam(n.In, grad.In), newAdam(n.Out, grad.Out)
	x, hidden, back := make([]float32, inputs), make([]float32, p.Hidden), make([]float32, p.Hidden)
	done, total := 0, p.Epochs*len(rows)
	for range p.Epochs {
		for batch := range slices.Chunk(rng.Perm(len(rows)), batchSize) {
			for _, i := range batch {
				p.drop(x, rows[i].X, rng)
				n.addGradient(&grad, x, rows[i].Targets, hidden, back)
			}
			rate := p.Rate * (1 - float32(done)/float32(total))
			in.step(rate, p.Decay)
			out.step(rate, p.Decay)
			done += len(batch)
		}
	}
	return n
}

func (p NetPlan) drop(x, from []float32, rng *rand.Rand) {
	for i, v := range from {
		if v != 0 && rng.Float32() < p.Dropout {
			v = 0
		}
		x[i] = v / (1 - p.Dropout)
	}
}

// addGradient adds one row's gradient to grad. hidden and back are scratch space.
func (n *Net) addGradient(grad *Net, x []float32, targets []Target, hidden, back []float32) {
	n.activate(hidden, x)
	clear(back)
	for k, t := range targets {
		if t.Weight == 0 {
			continue
		}
		g := t.slope(n.output(k, hidden))
		addScaled(grad.outRow(k), hidden, g)
		grad.outRow(k)[n.Hidden] += g
		addScaled(back, n.outRow(k)[:n.Hidden], g)
	}
	for j, h := range hidden {
		if h == 0 {
			back[j] = 0
		}
	}
	for i, v := range x {
		if v != 0 {
			addScaled(grad.row(i), back, v)
		}
	}
	addScaled(grad.row(len(x)), back, 1)
}

// adam is the AdamW optimiser for one slice of weights.
type adam struct {
	weights, grad, mean, squares []float32
	// warmth rises from 0 to 1, and corrects squares for having started at 0.
	warmth float32
}

func newAdam(weights, grad []float32) *adam {
	return &adam{weights: weights, grad: grad, mean: make([]float32, len(weights)), squares: make([]float32, len(weights))}
}

// step applies the gradient and clears it.
func (a *adam) step(rate, decay float32) {
	const tiny = 1e-15 // keeps idle weights from sinking into slow denormal numbers
	a.warmth += 0.005 * (1 - a.warmth)
	for i, g := range a.grad {
		a.mean[i] += 0.1 * (g + tiny - a.mean[i])
		a.squares[i] += 0.005 * (g*g + tiny - a.squares[i])
		a.weights[i] -= rate * (a.mean[i]/sqrt(a.squares[i]/a.warmth+1e-3) + decay*a.weights[i])
	}
	clear(a.grad)
}
