package tokenizer

import (
	"errors"
	"fmt"
)

// An Input is what a model reads: token ids, and the segment that each is in.
type Input struct {
	IDs, Types []int64
}

// Frame puts the model's opening and closing tokens around an encoded text.
func (t *Tokenizer) Frame(ids []int64) Input { return t.single.fill(ids, nil) }

// FramePair frames two encoded texts as one input.
func (t *Tokenizer) FramePair(a, b []int64) Input { return t.pair.fill(a, b) }

type template []slot

// A slot holds text "A", text "B" or else fixed ids.
type slot struct {
	text    string
	ids     []int64
	segment int64
}

func (t template) fill(a, b []int64) Input {
	size := len(a) + len(b) + len(t)
	in := Input{make([]int64, 0, size), make([]int64, 0, size)}
	for _, s := range t {
		switch s.text {
		case "A":
			s.ids = a
		case "B":
			s.ids = b
		}
		for _, id := range s.ids {
			in.IDs, in.Types = append(in.IDs, id), append(in.Types, s.segment)
		}
	}
	return in
}

type processorSpec struct {
	Type         string `json:"type"`
	Single, Pair []struct{ SpecialToken, Sequence *slotSpec }
	Special      map[string]struct{ IDs []int64 } `json:"special_tokens"`
	CLS, SEP     [2]any                           // a token and its id
}

type slotSpec struct {
	ID      string `json:"id"`
	Segment int64  `json:"type_id"`
}

func (s *processorSpec) build() (single, pair template, err error) {
	a := slot{text: "A"}
	switch {
	case s == nil, s.Type == "ByteLevel": // which only moves offsets
		return template{a}, template{a, {text: "B", segment: 1}}, nil
	case s.Type == "TemplateProcessing":
		return s.template(s.Single), s.template(s.Pair), nil
	case s.Type == "RobertaProcessing":
		clsID, hasCLS := s.CLS[1].(float64)
		sepID, hasSEP := s.SEP[1].(float64)
		if !hasCLS || !hasSEP {
			return nil, nil, errors.New("its post-processor lacks the ids of cls and sep")
		}
		cls, sep := slot{ids: []int64{int64(clsID)}}, slot{ids: []int64{int64(sepID)}}
		return template{cls, a, sep}, template{cls, a, sep, sep, {text: "B"}, sep}, nil
	}
	return nil, nil, fmt.Errorf("the post-processor %q is not supported", s.Type)
}

func (s *processorSpec) template(items []struct{ SpecialToken, Sequence *slotSpec }) template {
	var t template
	for _, item := range items {
		if text := item.Sequence; text != nil {
			t = append(t, slot{text: text.ID, segment: text.Segment})
		} else if token := item.SpecialToken; token != nil {
			t = append(t, slot{ids: s.Special[token.ID].IDs, segment: token.Segment})
		}
	}
	return t
}
