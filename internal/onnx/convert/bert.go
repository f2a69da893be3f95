package convert

import "fmt"

// weightLimit keeps weights to seven bits. Without VNNI, x86 adds pairs of
// products in 16 bits, and 2 × 255 × 64 is the most that fits.
const weightLimit = 64

// poolEvery says which layers are read. The last was trained to keep only what a
// text means, and the earlier ones still know how it was put.
const poolEvery = 3

// sentenceEncoder is BERT with mean pooling. Its output joins a
// vector of length 1 from each layer read. The last is the publisher's embedding.
func (b *builder) sentenceEncoder() []byte {
	x := b.embeddings()
	var pooled in
	for first := 0; first < b.Layers; first += poolEvery {
		x = b.layers(x, first, first+poolEvery)
		pooled = append(pooled, b.unit(b.mean(x)))
	}
	return b.model(b.join(pooled...), Output, len(pooled)*b.Hidden)
}

func (b *builder) embeddings() string {
	return b.norm(b.op("Add", in{b.embed("embeddings.word_embeddings.weight"), b.positions()}), "embeddings.LayerNorm")
}

// layers passes x through the layers from first up to, but not including, end.
func (b *builder) layers(x string, first, end int) string {
	for i := first; i < end; i++ {
		layer := fmt.Sprintf("encoder.layer.%d.", i)
		attended := b.dense(b.attention(x, layer+"attention.self."), layer+"attention.output.dense", b.Hidden, b.Hidden)
		x = b.addAndNorm(attended, x, layer+"attention.output.LayerNorm")
		wide := b.op(fused+":Gelu", in{b.dense(x, layer+"intermediate.dense", b.Hidden, b.Intermediate)})
		x = b.addAndNorm(b.dense(wide, layer+"output.dense", b.Intermediate, b.Hidden), x, layer+"output.LayerNorm")
	}
	return x
}

// mean averages over the tokens.
func (b *builder) mean(x string) string {
	return b.op("ReduceMean", in{x}, intsAttribute("axes", 1), intAttribute("keepdims", 0))
}

func (b *builder) unit(x string) string { return b.op("LpNormalization", in{x}) }

func (b *builder) join(rows ...string) string { return b.op("Concat", rows, intAttribute("axis", 1)) }

// positions returns the embedding of each place, with that of the first segment added.
func (b *builder) positions() string {
	table := b.read("embeddings.position_embeddings.weight", b.Positions, b.Hidden)
	segments := b.read("embeddings.token_type_embeddings.weight", 2, b.Hidden)
	for i := range table {
		table[i] += segments[i%b.Hidden]
	}
	return b.op("Slice", in{b.floats(table, b.Positions, b.Hidden), b.ints(0), b.length()})
}

func (b *builder) attention(x, prefix string) string {
	weights, scales, bias := b.linear(b.Hidden, b.Hidden, prefix+"query", prefix+"key", prefix+"value")
	rounded, scale, zero := b.name(), b.name(), b.name()
	b.node("DynamicQuantizeLinear", in{x}, []string{rounded, scale, zero})
	return b.op(fused+":QAttention", in{rounded, weights, bias, scale, scales, "", zero}, intAttribute("num_heads", b.Heads))
}

func (b *builder) dense(x, name string, inputs, outputs int) string {
	weights, scales, bias := b.linear(inputs, outputs, name)
	return b.op(fused+":DynamicQuantizeMatMul", in{x, weights, scales, "", bias})
}

// linear adds the named layers side by side, as one matrix with a scale a column.
func (b *builder) linear(inputs, outputs int, names ...string) (weights, scales, bias string) {
	var matrix, biases []float32
	for _, name := range names {
		matrix = append(matrix, b.read(name+".weight", outputs, inputs)...)
		biases = append(biases, b.read(name+".bias", outputs)...)
	}
	rounded, columnScales := quantize(matrix, inputs, weightLimit)
	columns := len(biases)
	transposed := make([]byte, len(rounded))
	for i, v := range rounded {
		transposed[i%inputs*columns+i/inputs] = v
	}
	weights = b.tensor(typeInt8, []int{inputs, columns}, func() { b.write(transposed) })
	return weights, b.floats(columnScales, columns), b.floats(biases, columns)
}
