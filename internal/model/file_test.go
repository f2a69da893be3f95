package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatebot/internal/model/scene"
)

// byLength stands in for the encoder of testdata/v1-encoder.model.
var byLength = embedderFunc(func(text string) ([]float32, error) {
	return []float32{float32(len(text)), float32(strings.Count(text, " "))}, nil
})

// The models in testdata were trained when each feature version was new, and
// v1.jsonl and v2.jsonl have what they said then. Never write them again: if this
// fails, so will owners' models. New features need a new scene.FeatureVersion.
func TestStoredModelsStillSayTheSame(t *testing.T) {
	for name, scores := range map[string]string{"v1": "v1.jsonl", "v1-encoder": "v1.jsonl", "v2": "v2.jsonl"} {
		golden, err := os.ReadFile("testdata/" + scores)
		if err != nil {
			t.Fatal(err)
		}
		m, err := Open("testdata/" + name + ".model")
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(golden) {
			var want struct {
				Scene         *scene.Scene
				Probabilities map[string][3]float64
			}
			if err := json.Unmarshal(line, &want); err != nil {
				t.Fatal(err)
			}
			result, err := decide(m.With(byLength), want.Scene)
			if err != nil {
				t.Fatal(err)
			}
			for i, p := range result.Answers["route"].Probabilities {
				if was := want.Probabilities[name][i]; math.Abs(p-was) > 1e-4 {
					t.Errorf("%s on %q: probability %d is %.5f, and was %.5f", name, want.Scene.Message.Text, i, p, was)
				}
			}
		}
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	good, err := os.ReadFile("testdata/v1.model")
	if err != nil {
		t.Fatal(err)
	}
	flipped := func(at int) []byte {
		file := bytes.Clone(good)
		file[at] ^= 2
		return file
	}
	with := func(change func(*weights)) []byte {
		m, _ := Parse(good)
		change(m.weights)
		return m.Bytes()
	}
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"empty":            {nil, "not a model file"},
		"cut short":        {good[:len(good)/2], "damaged"},
		"a wrong bit":      {flipped(len(good) / 2), "damaged"},
		"later format":     {flipped(len(magic) + 3), "format version 3"},
		"later feature":    {with(func(w *weights) { w.Features = 99 }), "feature version 99"},
		"no languages":     {with(func(w *weights) { w.Features = 2 }), "damaged"},
		"wrong shape":      {with(func(w *weights) { w.Readers = w.Readers[1:] }), "damaged"},
		"wrong turn":       {with(func(w *weights) { w.Readers[0].Reads[0] = 99 }), "damaged"},
		"wrong adjustment": {with(func(w *weights) { w.Lesson.Corrections[0].Slopes = nil }), "damaged"},
	} {
		if _, err := Parse(c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.model")
	if err := errors.Join(os.WriteFile(path, []byte(magic), 0o600), os.Truncate(path, 1500<<20)); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "limit of 32 MB") {
		t.Errorf("got %v, want the limit", err)
	}
}

func TestSaveLeavesOnePrivateFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "trained")
	path := filepath.Join(dir, "mine.model")
	for _, m := range []*Model{Builtin(), ForEncoder()} {
		if err := m.Save(path); err != nil {
			t.Fatal(err)
		}
	}
	if m, err := Open(path); err != nil || m.Encoder() != ForEncoder().Encoder() {
		t.Fatalf("the second model did not replace the first: %v", err)
	}
	files, _ := os.ReadDir(dir)
	if info, _ := os.Stat(path); len(files) != 1 || info.Mode().Perm() != 0o600 {
		t.Errorf("there are %d files, and the mode is %v", len(files), info.Mode())
	}
}

func TestBuiltinFitsItsBudget(t *testing.T) {
	if len(builtinFile) > 8<<20 {
		t.Errorf("builtin has %d bytes", len(builtinFile))
	}
}
