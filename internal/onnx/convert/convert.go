// Package convert turns a publisher's safetensors weights into an int8 ONNX
// graph. It holds one layer in memory at a time, and writes the same bytes on
// every machine, so that the result can be checked against a pinned hash.
package convert

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
)

// The graph must be saved as GraphFile, beside its weights as WeightsFile.
const (
	GraphFile   = "model.onnx"
	WeightsFile = "model.weights"
)

// Output names the output of a sentence encoder's graph.
const Output = "embedding"

// inputIDs is the only input. A graph takes one unpadded row, so needs no mask.
const inputIDs = "input_ids"

// config is what a model's config.json says of its shape.
type config struct {
	Type         string  `json:"model_type"`
	Vocabulary   int     `json:"vocab_size"`
	Hidden       int     `json:"hidden_size"`
	Intermediate int     `json:"intermediate_size"`
	Layers       int     `json:"num_hidden_layers"`
	Heads        int     `json:"num_attention_heads"`
	Positions    int     `json:"max_position_embeddings"`
	Epsilon      float32 `json:"layer_norm_eps"`

	Buckets int               `json:"position_buckets"` // DeBERTa
	Labels  map[string]string `json:"id2label"`
}

// A builder adds a checkpoint's layers to a graph.
type builder struct {
	graph
	config
	source *checkpoint
	// changes, if set, are added to each tensor that is read whole.
	changes *checkpoint
}

func newBuilder(configJSON []byte, safetensors io.ReaderAt, weights io.Writer) (*builder, error) {
	b := &builder{graph: graph{weights: weights}}
	err := json.Unmarshal(configJSON, &b.config)
	if err != nil {
		return nil, fmt.Errorf("config.json: %w", err)
	}
	b.source, err = readCheckpoint(safetensors)
	return b, err
}

// Convert writes a model's weights to weights, and returns the graph that reads
// them. It knows only the architectures of the catalogue's models.
func Convert(configJSON []byte, safetensors io.ReaderAt, weights io.Writer) ([]byte, error) {
	b, err := newBuilder(configJSON, safetensors, weights)
	if err != nil {
		return nil, err
	}
	var model []byte
	switch b.Type {
	case "bert":
		model = b.sentenceEncoder()
	case "deberta-v2":
		model = b.classifier()
	default:
		return nil, fmt.Errorf("cannot convert a model of type %q", b.Type)
	}
	return model, b.err
}

// rows returns count rows of a tensor of the given shape, or zeros after a failure.
func (b *builder) rows(name string, shape []int, first, count int) []float32 {
	width := 1
	for _, size := range shape[1:] {
		width *= size
	}
	if got := b.source.tensors[name].Shape; !slices.Equal(got, shape) {
		b.fail(fmt.Errorf("the tensor %s has the shape %v, not %v", name, got, shape))
	}
	if b.err == nil {
		var values []float32
		if values, b.err = b.source.read(name, first*width, count*width); b.err == nil {
			return values
		}
	}
	return make([]float32, count*width)
}

// read returns a whole tensor.
func (b *builder) read(name string, shape ...int) []float32 {
	return b.change(name, b.rows(name, shape, 0, shape[0]))
}

// vector adds a one-dimensional tensor as it is.
func (b *builder) vector(name string, size int) string {
	return b.floats(b.read(name, size), size)
}

// quantize rounds each run of width values to integers within ±limit, and
// returns those with each run's scale. It never multiplies and then adds, which
// some processors would fuse and round differently.
func quantize(values []float32, width int, limit float32) (rounded []byte, scales []float32) {
	rounded = make([]byte, 0, len(values))
	for run := range slices.Chunk(values, width) {
		peak := float32(1e-12)
		for _, v := range run {
			if size := math.Float32frombits(math.Float32bits(v) &^ (1 << 31)); size > peak {
				peak = size
			}
		}
		scale := peak / limit
		for _, v := range run {
			rounded = append(rounded, byte(int8(math.RoundToEven(float64(v/scale)))))
		}
		scales = append(scales, scale)
	}
	return rounded, scales
}

// embed looks the input up in the table of words, which is kept as int8 with a
// scale a row. The table is most of a multilingual model.
func (b *builder) embed(name string) string {
	const batch = 1024
	shape := []int{b.Vocabulary, b.Hidden}
	var scales []float32
	table := b.tensor(typeInt8, shape, func() {
		for first := 0; first < b.Vocabulary && b.err == nil; first += batch {
			rounded, more := quantize(b.rows(name, shape, first, min(batch, b.Vocabulary-first)), b.Hidden, 127)
			b.write(rounded)
			scales = append(scales, more...)
		}
	})
	words := b.op("Cast", in{b.op("Gather", in{table, inputIDs})}, intAttribute("to", typeFloat))
	return b.op("Mul", in{words, b.op("Gather", in{b.floats(scales, b.Vocabulary, 1), inputIDs})})
}

// addAndNorm is a residual connection and the layer norm after it.
func (b *builder) addAndNorm(x, residual, name string) string {
	return b.norm(b.op("Add", in{x, residual}), name)
}

func (b *builder) norm(x, name string) string {
	return b.op("LayerNormalization", in{x, b.vector(name+".weight", b.Hidden), b.vector(name+".bias", b.Hidden)},
		floatAttribute("epsilon", b.Epsilon))
}

// length is the number of tokens, as a list of one.
func (b *builder) length() string {
	return b.op("Shape", in{inputIDs}, intAttribute("start", 1))
}
