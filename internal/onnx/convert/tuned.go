package convert

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
)

// SubjectsFile is the second graph of a tuned encoder. It reads WeightsFile too.
const SubjectsFile = "subjects.onnx"

// These are as in internal/model/training, which writes the tuning.
const (
	frozenLayers = 3
	tunedLayers  = 9
	// changeStep is a power of two, so that every processor multiplies by it exactly.
	changeStep = 0x1p-10
)

// Tuned is Convert for a BERT encoder and a tuning: a gzipped safetensors file of
// changes to its layers, and of two heads. It returns two graphs, which share
// the table of words and the lowest layers.
//
// The gate's graph runs the changed layers, and gives its head's log-odds and then
// an embedding. The subjects' graph runs the published ones, since tuning loses
// what a text is about, and gives an embedding.
func Tuned(configJSON []byte, safetensors io.ReaderAt, tuning []byte, weights io.Writer) (gate, subjects []byte, err error) {
	b, err := newBuilder(configJSON, safetensors, weights)
	if err != nil {
		return nil, nil, err
	}
	added, err := readTuning(tuning)
	if err != nil {
		return nil, nil, fmt.Errorf("the tuning: %w", err)
	}
	x := b.layers(b.embeddings(), 0, frozenLayers)
	shared := slices.Clip(b.body)

	b.changes = added
	gate = b.gateHead(b.mean(b.layers(x, frozenLayers, tunedLayers)), added)

	b.body, b.changes = shared, nil
	middle := b.layers(x, frozenLayers, tunedLayers)
	top := b.layers(middle, tunedLayers, b.Layers)
	subjects = b.subjectsHead(b.join(b.unit(b.mean(middle)), b.unit(b.mean(top))), added)
	return gate, subjects, b.err
}

func readTuning(tuning []byte) (*checkpoint, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(tuning))
	if err != nil {
		return nil, err
	}
	file, err := io.ReadAll(unzipped)
	if err != nil {
		return nil, err
	}
	return readCheckpoint(bytes.NewReader(file))
}

func (b *builder) gateHead(x string, added *checkpoint) []byte {
	weight, outputs := b.copyTensor(added, "gate.weight")
	bias, _ := b.copyTensor(added, "gate.bias")
	return b.model(b.join(b.op("Gemm", in{x, weight, bias}), b.unit(x)), Output, outputs+b.Hidden)
}

// subjectsHead centres the embedding, and joins it with a score for each of many topics.
func (b *builder) subjectsHead(x string, added *checkpoint) []byte {
	mean, width := b.copyTensor(added, "subjects.mean")
	weight, topics := b.copyTensor(added, "subjects.weight")
	centred := b.op("Sub", in{x, mean})
	return b.model(b.join(centred, b.op("MatMul", in{centred, weight})), Output, width+topics)
}

// copyTensor adds a tensor as it is. It also returns the length of its rows.
func (b *builder) copyTensor(from *checkpoint, name string) (tensor string, width int) {
	shape, count := from.tensors[name].Shape, 1
	for _, width = range shape {
		count *= width
	}
	values, err := from.read(name, 0, count)
	b.fail(err)
	return b.floats(values, shape...), width
}

// change applies b.changes, if there are any, to the values of a tensor.
func (b *builder) change(name string, values []float32) []float32 {
	if b.changes == nil {
		return values
	}
	steps, err := b.changes.read(name, 0, len(values))
	b.fail(err)
	for i, step := range steps {
		values[i] += step * changeStep
	}
	return values
}
