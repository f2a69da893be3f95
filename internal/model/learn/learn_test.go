package learn

import (
	"math"
	"math/rand/v2"
	"testing"
)

func source() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func target(yes bool) Target {
	if yes {
		return Target{P: 1, Weight: 1}
	}
	return Target{Weight: 1}
}

func TestLinearLearnsHashesAndValues(t *testing.T) {
	var bags []Bag
	for i := range uint32(400) {
		// Half are told apart by a hash, and half by a value.
		yes := i%2 == 0
		b := Bag{Hashes: []uint32{100 + i%7}, Values: []float32{0}, Target: target(yes)}
		if i < 200 {
			b.Hashes = append(b.Hashes, i%2)
		} else {
			b.Values[0] = 2*b.Target.P - 1
		}
		bags = append(bags, b)
	}
	l := LinearPlan{Bits: 8, Epochs: 5, Rate: 0.5, Damping: 0.02, Dropout: 0.1}.Fit(bags, source())
	for _, b := range bags {
		if loss := b.Target.Loss(l.Score(b.Hashes, b.Values)); loss > 0.3 {
			t.Fatalf("%+v has the loss %.2f", b, loss)
		}
	}
}

func TestDenseLearnsAScaledVector(t *testing.T) {
	rng := source()
	var vectors [][]float32
	for range 500 {
		vectors = append(vectors, []float32{rng.Float32(), 7, 100 * rng.Float32(), 0, 5 + rng.Float32()/100})
	}
	scaler := NewScaler(vectors)
	var rows []Row
	for _, x := range vectors {
		rows = append(rows, Row{scaler.Apply(x), []Target{target(x[4] > 5.007)}})
	}
	d := DensePlan{Epochs: 20, Rate: 0.05}.Fit(rows, rng)
	wrong := 0
	for _, r := range rows {
		if d.Score(r.X) > 0 != (r.Targets[0].P == 1) {
			wrong++
		}
	}
	if wrong > 20 {
		t.Errorf("%d of %d are wrong", wrong, len(rows))
	}
}

func TestNetLearnsWhatNoLineSeparates(t *testing.T) {
	var rows []Row
	for i := range 256 {
		a, b := i&1, i>>1&1
		rows = append(rows, Row{[]float32{float32(a), float32(b)}, []Target{target(a != b), target(a == 1)}})
	}
	n := NetPlan{Hidden: 12, Members: 2, Epochs: 60, Rate: 0.05}.Fit(rows, source())
	if !n.Valid(2, 2) {
		t.Fatal("the net has the wrong shape")
	}
	for _, r := range rows[:4] {
		for k, z := range n.Score(r.X) {
			if loss := r.Targets[k].Loss(z); loss > 0.1 {
				t.Errorf("output %d for %v has the loss %.2f", k, r.X, loss)
			}
		}
	}
}

func TestLossIsExactAtTheExtremes(t *testing.T) {
	for z, want := range map[float32]float64{0: math.Ln2, 1000: 0, -1000: 1000} {
		if got := target(true).Loss(z); math.Abs(got-want) > 1e-6 {
			t.Errorf("the loss at %v is %v, want %v", z, got, want)
		}
	}
}
