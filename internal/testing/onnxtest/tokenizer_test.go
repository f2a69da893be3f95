//go:build onnx

package onnxtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gatebot/internal/onnx/tokenizer"
)

// TestTokenizerEqualsHuggingFaces compares the models' own tokenizers on awkward
// strings and the training chats. GATEBOT_TEST_MESSAGES lists more files of JSON
// Lines with a "text", and GATEBOT_TEST_TOKENIZERS more tokenizer files.
func TestTokenizerEqualsHuggingFaces(t *testing.T) {
	var texts []string
	awkward, err := os.ReadFile("../../onnx/tokenizer/testdata/texts.json")
	check(t, err)
	check(t, json.Unmarshal(awkward, &texts))
	chats, err := filepath.Glob("../../model/data/chats/*.jsonl")
	check(t, err)
	for _, path := range append(chats, filepath.SplitList(os.Getenv("GATEBOT_TEST_MESSAGES"))...) {
		texts = append(texts, readTexts(t, path)...)
	}

	paths := filepath.SplitList(os.Getenv("GATEBOT_TEST_TOKENIZERS"))
	for _, id := range modelIDs() {
		dir, _ := downloaded(t, id)
		paths = append(paths, filepath.Join(dir, "tokenizer.json"))
	}
	for _, path := range paths {
		ours, err := tokenizer.Load(path)
		check(t, err)
		want, different := python[[][]int64](t, "with_runtime.py", "tokenize", path)(texts), 0
		for i, text := range texts {
			if got := ours.Frame(ours.Encode(text)).IDs; !slices.Equal(got, want[i]) {
				if different++; different <= 5 {
					t.Errorf("%+q:\n got %v\nwant %v", text, got, want[i])
				}
			}
		}
		t.Logf("%s: %d of %d texts differ", path, different, len(texts))
	}
}

func readTexts(t *testing.T, path string) (texts []string) {
	file, err := os.Open(path)
	check(t, err)
	defer file.Close()
	for lines := json.NewDecoder(file); lines.More(); {
		var line struct{ Text string }
		check(t, lines.Decode(&line))
		texts = append(texts, line.Text)
	}
	return texts
}
