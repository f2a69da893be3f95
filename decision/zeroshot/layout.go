package zeroshot

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"gatebot/internal/onnx/tokenizer"
)

// A layout is how one family of models is asked.
type layout interface {
	// inputs yields the rows that the model reads for one question.
	inputs(premise string, descriptions []string) iter.Seq[tokenizer.Input]
	// logits picks the options' scores out of one row's output.
	logits(output []float32) []float32
}

// An nli model reads a row for each option, and says whether the premise entails it.
type nli struct {
	reader
	entailment int // its column in the output
}

func (n nli) inputs(premise string, descriptions []string) iter.Seq[tokenizer.Input] {
	_, ids := n.read(premise)
	return func(yield func(tokenizer.Input) bool) {
		for _, description := range descriptions {
			_, hypothesis := n.read(description)
			if !yield(n.FramePair(ids, hypothesis)) {
				return
			}
		}
	}
}

func (n nli) logits(output []float32) []float32 {
	if n.entailment >= len(output) {
		return nil
	}
	return output[n.entailment:][:1]
}

// GLiClass's markers.
const (
	labelMarker   = "<<LABEL>>"
	sepMarker     = "<<SEP>>"
	exampleMarker = "<<EXAMPLE>>"
)

// A gliclass model reads all the options and the premise in one row.
type gliclass struct {
	reader
	optionsFirst bool
}

func (g gliclass) inputs(premise string, descriptions []string) iter.Seq[tokenizer.Input] {
	var options strings.Builder
	for _, description := range descriptions {
		description, _ = g.read(description)
		options.WriteString(labelMarker + description)
	}
	options.WriteString(sepMarker)
	premise, _ = g.read(premise)
	row := premise + options.String()
	if g.optionsFirst {
		row = options.String() + premise
	}
	return slices.Values([]tokenizer.Input{g.Frame(g.Encode(row))})
}

func (gliclass) logits(output []float32) []float32 { return output }

// A reader keeps text from steering the model.
type reader struct {
	*tokenizer.Tokenizer
	markers []int64 // which a file need not call special
}

var roundBrackets = strings.NewReplacer("<", "(", ">", ")", "[", "(", "]", ")")

// read returns text and its ids. If it holds a marker, such as [SEP] or
// <<LABEL>> in any width, all its brackets become round ones first.
func (r reader) read(text string) (string, []int64) {
	ids := r.Encode(text)
	if !slices.ContainsFunc(ids, func(id int64) bool { return r.Special(id) || slices.Contains(r.markers, id) }) {
		return text, ids
	}
	text = roundBrackets.Replace(norm.NFKC.String(text))
	return text, r.Encode(text)
}
