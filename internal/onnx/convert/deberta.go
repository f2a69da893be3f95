package convert

import (
	"encoding/binary"
	"fmt"
	"math"
)

// classifier is DeBERTa-v3 with its classification head. Its output is "logits".
func (b *builder) classifier() []byte {
	x := b.norm(b.embed("deberta.embeddings.word_embeddings.weight"), "deberta.embeddings.LayerNorm")
	rows := 2 * b.Buckets
	relative := b.floats(b.read("deberta.encoder.rel_embeddings.weight", rows, b.Hidden), 1, rows, b.Hidden)
	relative = b.norm(relative, "deberta.encoder.LayerNorm")
	distances := b.distances()
	for i := range b.Layers {
		layer := fmt.Sprintf("deberta.encoder.layer.%d.", i)
		attended := b.disentangledAttention(x, relative, distances, layer+"attention.self.")
		x = b.addAndNorm(b.blockLayer(layer+"attention.output.dense", b.Hidden, b.Hidden).apply(attended), x, layer+"attention.output.LayerNorm")
		wide := b.op(fused+":Gelu", in{b.blockLayer(layer+"intermediate.dense", b.Hidden, b.Intermediate).apply(x)})
		x = b.addAndNorm(b.blockLayer(layer+"output.dense", b.Intermediate, b.Hidden).apply(wide), x, layer+"output.LayerNorm")
	}
	first := b.op("Flatten", in{b.op("Gather", in{x, b.ints(0)}, intAttribute("axis", 1))})
	pooled := b.op(fused+":Gelu", in{b.exactLayer(first, "pooler.dense", b.Hidden)})
	return b.model(b.exactLayer(pooled, "classifier", len(b.Labels)), "logits", len(b.Labels))
}

// disentangledAttention scores a pair of tokens three ways: content against
// content, and each one's content against the distance between them.
func (b *builder) disentangledAttention(x, relative string, distances [2]string, prefix string) string {
	query := b.blockLayer(prefix+"query_proj", b.Hidden, b.Hidden)
	key := b.blockLayer(prefix+"key_proj", b.Hidden, b.Hidden)
	value := b.blockLayer(prefix+"value_proj", b.Hidden, b.Hidden)
	split := func(x string) string { return b.op("Reshape", in{x, b.ints(0, 0, b.Heads, -1)}) }
	byToken := func(x string) string { return b.op("Transpose", in{split(x)}, intsAttribute("perm", 0, 2, 1, 3)) }
	byFeature := func(x string) string { return b.op("Transpose", in{split(x)}, intsAttribute("perm", 0, 2, 3, 1)) }
	flip := func(x string) string { return b.op("Transpose", in{x}, intsAttribute("perm", 0, 1, 3, 2)) }
	againstDistance := func(content string, layer blockLayer, distances string) string {
		return b.op("GatherElements", in{b.op("MatMul", in{content, byFeature(layer.applyOnce(relative))}), distances}, intAttribute("axis", 3))
	}

	q, k := byToken(query.apply(x)), byToken(key.apply(x))
	scores := b.op("Sum", in{
		b.op("MatMul", in{q, flip(k)}),
		againstDistance(q, key, distances[0]),
		flip(againstDistance(k, query, distances[1])),
	})
	scale := b.floats([]float32{float32(1 / math.Sqrt(float64(3*b.Hidden/b.Heads)))}, 1)
	mixed := b.op("MatMul", in{b.op("Softmax", in{b.op("Mul", in{scores, scale})}), byToken(value.apply(x))})
	return b.op("Reshape", in{b.op("Transpose", in{mixed}, intsAttribute("perm", 0, 2, 1, 3)), b.ints(0, 0, -1)})
}

// distances returns the row of the relative embeddings for each pair of tokens:
// by query and key, then by key and query.
func (b *builder) distances() [2]string {
	table := b.tensor(typeInt32, []int{b.Positions, b.Positions}, func() {
		var data []byte
		for i := range b.Positions {
			for j := range b.Positions {
				data = binary.LittleEndian.AppendUint32(data, uint32(min(b.Buckets+b.bucket(i-j), 2*b.Buckets-1)))
			}
		}
		b.write(data)
	})
	square := b.op("Concat", in{b.length(), b.length()}, intAttribute("axis", 0))
	pairs := b.op("Slice", in{table, b.ints(0, 0), square})
	shape := b.op("Concat", in{b.ints(1, b.Heads), square}, intAttribute("axis", 0))
	return [2]string{b.op("Expand", in{pairs, shape}), b.op("Expand", in{b.op("Transpose", in{pairs}), shape})}
}

// bucket keeps short distances as they are, and puts long ones on a log scale.
func (b *builder) bucket(distance int) int {
	if distance < 0 {
		return -b.bucket(-distance)
	}
	exact := b.Buckets / 2
	if distance <= exact {
		return distance
	}
	share := math.Log(float64(distance)/float64(exact)) / math.Log(float64(b.Positions-1)/float64(exact))
	return exact + int(math.Ceil(share*float64(exact-1)))
}

// blockSize is how many values share a scale in a block layer.
const blockSize = 32

// A blockLayer is a linear layer with a scale for each block of weights, and of
// inputs too. DeBERTa has a few huge activations, and under one scale they would
// round the others to nothing.
type blockLayer struct {
	graph                 *graph
	weights, scales, bias string
	inputs, outputs       int
}

// blockZero is the stored weight that stands for 0.
const blockZero = 128

func (b *builder) blockLayer(name string, inputs, outputs int) blockLayer {
	rounded, scales := quantize(b.read(name+".weight", outputs, inputs), blockSize, 127)
	for i := range rounded {
		rounded[i] += blockZero
	}
	return blockLayer{
		graph:   &b.graph,
		weights: b.tensor(typeUint8, []int{outputs, inputs / blockSize, blockSize}, func() { b.write(rounded) }),
		scales:  b.floats(scales, outputs, inputs/blockSize),
		bias:    b.vector(name+".bias", outputs),
		inputs:  inputs, outputs: outputs,
	}
}

func (l blockLayer) apply(x string) string {
	const int8Arithmetic = 4
	return l.graph.op(fused+":MatMulNBits", in{x, l.weights, l.scales, "", "", l.bias},
		intAttribute("K", l.inputs), intAttribute("N", l.outputs), intAttribute("bits", 8),
		intAttribute("block_size", blockSize), intAttribute("accuracy_level", int8Arithmetic))
}

// applyOnce is apply for a constant. It keeps to standard operators, because
// the runtime works only those out as it loads.
func (l blockLayer) applyOnce(x string) string {
	g := l.graph
	weights := g.op("Sub", in{g.op("Cast", in{l.weights}, intAttribute("to", typeFloat)), g.floats([]float32{blockZero}, 1)})
	weights = g.op("Mul", in{weights, g.op("Unsqueeze", in{l.scales, g.ints(2)})})
	return g.op("Add", in{g.op("MatMul", in{x, g.op("Transpose", in{g.op("Flatten", in{weights})})}), l.bias})
}

// exactLayer is a linear layer left in float32.
func (b *builder) exactLayer(x, name string, outputs int) string {
	weights := b.floats(b.read(name+".weight", outputs, b.Hidden), outputs, b.Hidden)
	return b.op("Gemm", in{x, weights, b.vector(name+".bias", outputs)}, intAttribute("transB", 1))
}
