// Package tokenizer turns text into the ids that Hugging Face's tokenizers
// library gives for the same tokenizer.json. It reads Unigram and BPE files, and
// refuses one with a step that it does not know.
package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
)

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	raw, normalized addedSet // added tokens, by the form of the text in which they are sought
	added           []addedToken
	normalize       normalizer
	split           splitter
	model           model
	single, pair    template
}

// A model cuts one word into the pieces of its vocabulary.
type model interface {
	appendIDs(ids []int64, word string) []int64
	unknownID() int64
}

// Load reads a tokenizer.json. Its padding and truncation are left to the caller.
func Load(path string) (*Tokenizer, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func parse(data []byte) (*Tokenizer, error) {
	var file struct {
		Added      []addedToken    `json:"added_tokens"`
		Normalizer *normalizerSpec `json:"normalizer"`
		Splitter   *splitterSpec   `json:"pre_tokenizer"`
		Processor  *processorSpec  `json:"post_processor"`
		Model      modelSpec       `json:"model"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("not a tokenizer file: %w", err)
	}
	t := &Tokenizer{added: file.Added}
	var err error
	if t.model, err = file.Model.build(); err != nil {
		return nil, err
	}
	if t.normalize, err = file.Normalizer.build(); err != nil {
		return nil, err
	}
	if t.split, err = file.Splitter.build(); err != nil {
		return nil, err
	}
	if t.single, t.pair, err = file.Processor.build(); err != nil {
		return nil, err
	}
	for _, token := range file.Added {
		if token.SingleWord {
			return nil, fmt.Errorf("the added token %q is single_word, which is not supported", token.Content)
		}
		if token.Normalized {
			token.Content = t.normalize(token.Content)
			t.normalized.add(token)
		} else {
			t.raw.add(token)
		}
	}
	return t, nil
}

type modelSpec struct {
	Type         string          `json:"type"`
	Vocab        json.RawMessage `json:"vocab"`
	ByteFallback bool            `json:"byte_fallback"`

	UnknownID int32 `json:"unk_id"` // Unigram

	Merges       []mergeSpec `json:"merges"` // BPE
	Unknown      string      `json:"unk_token"`
	FuseUnknown  bool        `json:"fuse_unk"`
	IgnoreMerges bool        `json:"ignore_merges"`
	Prefix       string      `json:"continuing_subword_prefix"`
	Suffix       string      `json:"end_of_word_suffix"`
}

func (s *modelSpec) build() (model, error) {
	switch {
	case len(s.Vocab) == 0:
		return nil, errors.New("not a tokenizer file: it has no vocabulary")
	case s.Type == "Unigram", s.Type == "" && s.Vocab[0] == '[': // old files name no type
		return newUnigram(s)
	case s.Type == "BPE", s.Type == "" && s.Merges != nil:
		return newBPE(s)
	}
	return nil, fmt.Errorf("the model type %q is not supported; only Unigram and BPE are", s.Type)
}

// Encode returns the ids of text, without the tokens that frame an input.
func (t *Tokenizer) Encode(text string) []int64 {
	var ids []int64
	atStart := true
	found := func(id int64) { ids, atStart = append(ids, id), false }
	t.raw.cut(strings.ToValidUTF8(text, "\uFFFD"), found, func(gap string) {
		t.normalized.cut(t.normalize(gap), found, func(segment string) {
			for _, word := range t.split(segment, atStart) {
				ids = t.model.appendIDs(ids, word)
			}
		})
	})
	return ids
}

// Added returns the id of an added token, such as a model's marker.
func (t *Tokenizer) Added(content string) (id int64, ok bool) {
	for _, token := range t.added {
		if token.Content == content {
			return token.ID, true
		}
	}
	return 0, false
}

// Special reports whether id steers the model instead of standing for text.
func (t *Tokenizer) Special(id int64) bool {
	for _, token := range t.added {
		if token.ID == id {
			return token.Special && id != t.model.unknownID()
		}
	}
	return false
}
