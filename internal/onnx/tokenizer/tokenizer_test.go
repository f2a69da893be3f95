package tokenizer

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

// The test data is made by internal/testing/onnxtest/reference/golden.py.
var kinds = []string{"unigram", "bpe"}

func load(t testing.TB, kind string) *Tokenizer {
	t.Helper()
	tokenizer, err := Load("testdata/" + kind + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func texts(t testing.TB) (texts []string) {
	t.Helper()
	if err := json.Unmarshal(read(t, "texts.json"), &texts); err != nil {
		t.Fatal(err)
	}
	return texts
}

func TestIDsEqualHuggingFaces(t *testing.T) {
	for _, kind := range kinds {
		tokenizer, golden := load(t, kind), json.NewDecoder(strings.NewReader(string(read(t, kind+".golden"))))
		for _, text := range texts(t) {
			var want []int64
			if err := golden.Decode(&want); err != nil {
				t.Fatal(err)
			}
			if got := tokenizer.Frame(tokenizer.Encode(text)).IDs; !slices.Equal(got, want) {
				t.Errorf("%s, %q:\n got %v\nwant %v", kind, text, got, want)
			}
		}
	}
}

func TestPairHasTwoSegments(t *testing.T) {
	got := load(t, "unigram").FramePair([]int64{7, 8}, []int64{9})
	if !slices.Equal(got.IDs, []int64{0, 7, 8, 1, 9, 1}) || !slices.Equal(got.Types, []int64{0, 0, 0, 0, 1, 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestUnknownCharactersAreNotSpecial(t *testing.T) {
	tokenizer := load(t, "unigram")
	for token, want := range map[string]bool{"</s>": true, "<unk>": false} {
		if id, ok := tokenizer.Added(token); !ok || tokenizer.Special(id) != want {
			t.Errorf("%s: found %v, special %v", token, ok, tokenizer.Special(id))
		}
	}
}

func TestWhatIsNotUnderstoodIsRefused(t *testing.T) {
	const model = `"model":{"type":"Unigram","vocab":[["a",-1]]}`
	for file, want := range map[string]string{
		`<html>`: "not a tokenizer file",
		`{}`:     "no vocabulary",
		`{"model":{"type":"WordPiece","vocab":{}}}`:                           `"WordPiece" is not supported`,
		`{"model":{"type":"Unigram","vocab":[[1,2]]}}`:                        "entry 0",
		`{"model":{"type":"BPE","vocab":{"a":0},"merges":["a b"]}}`:           "merge 0",
		`{` + model + `,"normalizer":{"type":"Lowercase"}}`:                   `"Lowercase" is not supported`,
		`{` + model + `,"normalizer":{"type":"Precompiled"}}`:                 "damaged",
		`{` + model + `,"pre_tokenizer":{"type":"Digits"}}`:                   `"Digits" is not supported`,
		`{` + model + `,"post_processor":{"type":"Other"}}`:                   `"Other" is not supported`,
		`{` + model + `,"added_tokens":[{"content":"a","single_word":true}]}`: "single_word",
	} {
		if _, err := parse([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}

// FuzzEncode checks that every id is in the vocabulary, and that byte-level BPE loses nothing.
func FuzzEncode(f *testing.F) {
	for _, text := range append(texts(f), "\xff\xc3(\xe2\x96") {
		f.Add(text)
	}
	words, bytes := load(f, "unigram"), load(f, "bpe")
	last, _ := words.Added("<mask>") // the last id
	byteOf := map[rune]byte{}
	for b, r := range byteAlphabet {
		byteOf[r] = byte(b)
	}
	spelling := map[int64][]byte{}
	for piece, id := range bytes.model.(*bpe).vocab {
		for _, r := range piece {
			spelling[id] = append(spelling[id], byteOf[r])
		}
	}
	for _, token := range bytes.added {
		spelling[token.ID] = []byte(token.Content)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if ids := words.Encode(text); slices.ContainsFunc(ids, func(id int64) bool { return id < 0 || id > last }) {
			t.Errorf("ids outside the vocabulary: %v", ids)
		}
		var decoded []byte
		for _, id := range bytes.Encode(text) {
			decoded = append(decoded, spelling[id]...)
		}
		// Each segment gains a space, and is normalised alone.
		squeeze := func(s string) string { return bytes.normalize(strings.ReplaceAll(s, " ", "")) }
		want := strings.ToValidUTF8(text, "\uFFFD")
		if !strings.Contains(bytes.normalize(want), "\u034F") && squeeze(string(decoded)) != squeeze(want) {
			t.Errorf("decoded to %q", decoded)
		}
	})
}

// FuzzParse checks that a damaged file is refused, or else can be used.
func FuzzParse(f *testing.F) {
	for _, kind := range kinds {
		f.Add(read(f, kind+".json"))
	}
	f.Fuzz(func(_ *testing.T, file []byte) {
		if tokenizer, err := parse(file); err == nil {
			tokenizer.FramePair(tokenizer.Encode("Привет,  <s> world's 1 …"), nil)
		}
	})
}
