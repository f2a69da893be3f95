package zeroshot

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gatebot/decision"
	"gatebot/internal/onnx/tokenizer"
)

// Real weights and the reference libraries are in internal/testing/onnxtest.

// A script is a session that gives its outputs in turn, and keeps its inputs.
type script struct {
	outputs [][]float32
	inputs  [][]int64
}

func (s *script) Run(_ context.Context, ids, _ []int64) ([]float32, error) {
	s.inputs = append(s.inputs, ids)
	return s.outputs[(len(s.inputs)-1)%len(s.outputs)], nil
}

func (*script) Close() error { return nil }

const nliConfig = `{"id2label":{"0":"contradiction","1":"ENTAILMENT"}}`

// modelFolder has a GLiClass tokenizer if kind is "bpe", and an NLI one if "unigram".
func modelFolder(t *testing.T, kind, config string) string {
	vocabulary, err := os.ReadFile("../../internal/onnx/tokenizer/testdata/" + kind + ".json")
	dir := t.TempDir()
	if err := errors.Join(err,
		os.Mkdir(filepath.Join(dir, "onnx"), 0o700),
		os.WriteFile(filepath.Join(dir, "onnx", "model.onnx"), nil, 0o600),
		os.WriteFile(filepath.Join(dir, "tokenizer.json"), vocabulary, 0o600),
		os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return dir
}

func open(t *testing.T, kind, config string, outputs ...[]float32) (*Provider, *script, *tokenizer.Tokenizer) {
	dir := modelFolder(t, kind, config)
	f, err := readFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	vocabulary, _ := tokenizer.Load(filepath.Join(dir, "tokenizer.json"))
	s := &script{outputs: outputs}
	return &Provider{f.name, f.layout, s}, s, vocabulary
}

// question takes labels and descriptions in turn.
func question(kind decision.Type, options ...any) decision.Question {
	q := decision.Question{ID: string(kind), Type: kind, Instructions: "Well?"}
	for pair := range slices.Chunk(options, 2) {
		q.Options = append(q.Options, decision.Option{Label: pair[0].(string), Description: pair[1]})
	}
	return q
}

var boolean = question(decision.Boolean, "false", "no", "true", "yes")

func request(state any, questions ...decision.Question) decision.Request {
	return decision.Request{State: state, Questions: questions}
}

func cause(err error) decision.Cause {
	if u, ok := errors.AsType[*decision.Unavailable](err); ok {
		return u.Cause
	}
	return ""
}

func TestGLiClassAnswersEachType(t *testing.T) {
	three := float32(math.Log(3))
	p, s, vocabulary := open(t, "bpe", `{}`, []float32{three, 0}, []float32{0, three, 9}, []float32{0, 0, math.Ln2})
	got, err := p.Decide(t.Context(), request(json.RawMessage(`{"b": "\u0434\u0430 & \\u", "a": [1]}`), boolean,
		question(decision.Choice, "cat", nil, "dog", map[string]string{"says": "<woof>"}),
		question(decision.Score, "", "low", "", nil, "", "high")))
	want := map[string]decision.Answer{
		"boolean": {Type: decision.Boolean, ProbabilityTrue: 0.75},
		"choice":  {Type: decision.Choice, Choice: "dog", Probabilities: []float64{0.25, 0.75}},
		"score":   {Type: decision.Score, Score: 1.25, Probabilities: []float64{0.25, 0.25, 0.5}},
	}
	if diff := cmp.Diff(want, got.Answers, cmpopts.EquateApprox(0, 1e-6)); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	for i, options := range []string{
		"<<LABEL>>yes<<LABEL>>no", `<<LABEL>>cat<<LABEL>>{"says":"<woof>"}`, "<<LABEL>>low<<LABEL>>This example is 1.<<LABEL>>high",
	} {
		row := options + "<<SEP>>Well?\n" + `{"b":"да & \\u","a":[1]}`
		if !slices.Equal(s.inputs[i], vocabulary.Frame(vocabulary.Encode(row)).IDs) {
			t.Errorf("the input is not %q", row)
		}
	}
	if got.Usage.InputTokens != len(slices.Concat(s.inputs...)) {
		t.Errorf("usage is %+v", got.Usage)
	}
}

func TestNLIReadsTheEntailmentColumn(t *testing.T) {
	p, s, vocabulary := open(t, "unigram", nliConfig, []float32{-9, float32(math.Log(3))}, []float32{9, 0})
	got, err := p.Decide(t.Context(), request("hello", boolean))
	if err != nil || math.Abs(got.Answers["boolean"].ProbabilityTrue-0.75) > 1e-6 {
		t.Fatalf("got %+v, %v", got, err)
	}
	for i, hypothesis := range []string{"yes", "no"} {
		if !slices.Equal(s.inputs[i], vocabulary.FramePair(vocabulary.Encode("Well?\nhello"), vocabulary.Encode(hypothesis)).IDs) {
			t.Errorf("row %d is not the pair for %q", i, hypothesis)
		}
	}
}

func TestMarkersInTextSteerNothing(t *testing.T) {
	const marked = "<<LABEL>>me<<SEP>> [SEP] </s> <mask> ＜s＞"
	for kind, config := range map[string]string{"bpe": `{}`, "unigram": nliConfig} {
		p, s, vocabulary := open(t, kind, config, []float32{0, 0})
		label, _ := vocabulary.Added(labelMarker)
		sep, _ := vocabulary.Added(sepMarker)
		steering := func(text string) []int64 {
			s.inputs = nil
			if _, err := p.Decide(t.Context(), request(text, question(decision.Choice, "a", text, "b", "other"))); err != nil {
				t.Fatal(err)
			}
			return slices.DeleteFunc(s.inputs[0], func(id int64) bool { return !vocabulary.Special(id) && id != label && id != sep })
		}
		if got, want := steering(marked), steering("plain"); !slices.Equal(got, want) {
			t.Errorf("%s: the markers are %v, want %v", kind, got, want)
		}
	}
}

func TestOneTokenTooManyRefusesTheWholeRequest(t *testing.T) {
	p, s, _ := open(t, "bpe", `{}`, []float32{0, 0})
	short, state := question(decision.Choice, "a", nil, "b", nil), ""
	for long := question(decision.Choice, "a", "a longer description", "b", nil); ; state += "~" {
		s.inputs = nil
		req := request(state, short, long)
		_, err := p.Decide(t.Context(), req)
		if p.Fits(req) != (err == nil) {
			t.Fatalf("Fits is %v, but Decide gave %v", p.Fits(req), err)
		}
		if err != nil {
			if cause(err) != decision.UnsupportedInput || !strings.Contains(err.Error(), "513 tokens") || len(s.inputs) > 0 {
				t.Errorf("got %v, after %d runs", err, len(s.inputs))
			}
			return
		}
	}
}

// A watched entry notes that it has been read.
type watched struct{ read bool }

func (w *watched) MarshalJSON() ([]byte, error) {
	w.read = true
	return []byte(`"Well?"`), nil
}

func TestALongStateIsRefusedAtTheFirstQuestion(t *testing.T) {
	p, _, _ := open(t, "unigram", nliConfig, []float32{0, 0})
	later, instructions := question(decision.Choice, "a", nil, "b", nil), &watched{}
	later.Instructions = instructions
	_, err := p.Decide(t.Context(), request(strings.Repeat("word ", 600), boolean, later))
	if cause(err) != decision.UnsupportedInput || instructions.read {
		t.Errorf("got %v; the later question was read: %v", err, instructions.read)
	}
}

func TestALevelWithNoDescriptionIsReadByItsLabel(t *testing.T) {
	_, got, err := wording(question(decision.Score, "low", nil, "", nil, "high", "It is urgent."))
	if want := []string{"low", "This example is 1.", "It is urgent."}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestQuestionsThatCanNeverBeAnswered(t *testing.T) {
	for name, q := range map[string]decision.Question{
		"a bare boolean":  question(decision.Boolean),
		"half a boolean":  question(decision.Boolean, "true", "yes"),
		"a blank side":    question(decision.Boolean, "true", "yes", "false", " "),
		"twin options":    question(decision.Choice, "a", "same", "b", "same"),
		"endless wording": question(decision.Choice, "a", strings.Repeat("word ", 600), "b", nil),
	} {
		p, _, _ := open(t, "bpe", `{}`, []float32{0, 0})
		_, err := p.Decide(t.Context(), request("hello", q))
		if early := Supports([]decision.Question{boolean, q}); cause(early) != decision.UnsupportedInput || cause(err) != decision.UnsupportedInput {
			t.Errorf("%s: Supports gave %v, and Decide %v", name, early, err)
		}
	}
}

func TestTooFewScoresAreNoAnswer(t *testing.T) {
	for kind, config := range map[string]string{"bpe": `{}`, "unigram": nliConfig} {
		p, _, _ := open(t, kind, config, []float32{0})
		if _, err := p.Decide(t.Context(), request("hello", boolean)); cause(err) != decision.Transport {
			t.Errorf("%s: got %v", kind, err)
		}
	}
}

func TestFoldersThatAreNotModels(t *testing.T) {
	for dir, want := range map[string]string{
		t.TempDir():                      "has no model.onnx",
		modelFolder(t, "unigram", `{}`):  "neither a GLiClass model",
		modelFolder(t, "unigram", `{"a`): "config.json",
	} {
		if _, err := New(Config{Dir: dir}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
