package convert

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

// What the graphs compute is tested on real weights, in internal/testing/onnxtest.

func safetensors(header string, values any) io.ReaderAt {
	file := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	file, _ = binary.Append(file, binary.LittleEndian, values)
	return bytes.NewReader(file)
}

func TestHalfPrecisionIsWidened(t *testing.T) {
	c, err := readCheckpoint(safetensors(`{"w":{"dtype":"F16","shape":[5],"data_offsets":[2,12]}}`,
		[]uint16{0xFFFF, 0, 0x3C00, 0xC100, 0x7BFF, 0x0001}))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := c.read("w", 1, 4); !slices.Equal(got, []float32{1, -2.5, 65504, 0x1p-24}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestEachRunIsQuantizedOnItsOwnScale(t *testing.T) {
	values := []float32{100, -37, 2, 0.001, -0.004, 0.0025, 0, 0, 0}
	rounded, scales := quantize(values, 3, weightLimit)
	for i, want := range values {
		step, scale := int8(rounded[i]), scales[i/3]
		if step > weightLimit || step < -weightLimit || !(math.Abs(float64(float32(step)*scale-want)) <= float64(scale)/2) {
			t.Errorf("%v became %d × %v", want, step, scale)
		}
	}
	if int8(rounded[4]) != -weightLimit {
		t.Errorf("the small run does not use the whole range: %v", rounded)
	}
}

func TestDistanceBuckets(t *testing.T) {
	b := &builder{config: config{Buckets: 256, Positions: 512}}
	for distance, want := range map[int]int{0: 0, -5: -5, 128: 128, 129: 129, 256: 192, -256: -192, 511: 255} {
		if got := b.bucket(distance); got != want {
			t.Errorf("bucket(%d) = %d, want %d", distance, got, want)
		}
	}
}

func TestBadCheckpoints(t *testing.T) {
	const bert = `{"model_type":"bert","vocab_size":2,"hidden_size":2,"max_position_embeddings":2}`
	words := func(info string) io.ReaderAt {
		return safetensors(`{"embeddings.word_embeddings.weight":`+info+`}`, []float32{1, 2})
	}
	for _, c := range []struct {
		config string
		file   io.ReaderAt
		want   string
	}{
		{`[`, words(`{}`), "config.json"},
		{`{"model_type":"gpt2"}`, words(`{}`), `type "gpt2"`},
		{bert, strings.NewReader("<html>not found</html>"), "not a safetensors file"},
		{bert, words(`{"dtype":"F32","shape":[1,2]}`), "has the shape [1 2], not [2 2]"},
		{bert, words(`{"dtype":"F64","shape":[2,2]}`), "not F32, F16 or I8"},
		{bert, words(`{"dtype":"F32","shape":[2,2]}`), "EOF"},
	} {
		if _, err := Convert([]byte(c.config), c.file, io.Discard); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
