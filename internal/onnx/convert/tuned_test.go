package convert

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestChangesAreAddedToThePublishedWeights(t *testing.T) {
	source, err := readCheckpoint(safetensors(`{"w":{"dtype":"F32","shape":[3]},"v":{"dtype":"F32","shape":[3]}}`, []float32{1, 2, 3}))
	if err != nil {
		t.Fatal(err)
	}
	changes, err := readCheckpoint(safetensors(`{"w":{"dtype":"I8","shape":[3]}}`, []int8{64, 0, -128}))
	if err != nil {
		t.Fatal(err)
	}
	b := &builder{source: source, changes: changes}
	if got := b.read("w", 3); !slices.Equal(got, []float32{1.0625, 2, 2.875}) || b.err != nil {
		t.Errorf("got %v, %v", got, b.err)
	}
	if b.read("v", 3); b.err == nil {
		t.Error("a tensor that the tuning lacks was taken as it is")
	}
}

func TestADamagedTuningIsRefused(t *testing.T) {
	_, _, err := Tuned([]byte(`{}`), safetensors(`{}`, []float32{0}), []byte("not gzip at all"), io.Discard)
	if err == nil || !strings.Contains(err.Error(), "the tuning") {
		t.Errorf("got %v", err)
	}
}
