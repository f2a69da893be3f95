package model

import (
	"bytes"
	"slices"

	"gatebot/gate"
	"gatebot/internal/model/learn"
	"gatebot/internal/model/scene"
)

// weights are all that a model knows. It works in two steps: readers score the
// wording of the message and of the turns around it, and a judge weighs their
// scores against the scene's cues.
//
// The fields are the stored format. Add to them, but change none.
type weights struct {
	// Features is the scene.FeatureVersion that they were trained on.
	Features   int
	Thresholds gate.Thresholds
	// Encoder is the id of the sentence encoder that Meanings or Stack read, if any.
	Encoder string
	// Vocabulary tells which messages are foreign in feature version 1, and
	// Languages does after that.
	Vocabulary scene.Vocabulary
	Languages  *scene.Languages

	Readers []reader
	// Meanings score the message's embedding, once Scaler has been applied.
	Meanings []learn.Dense
	Scaler   learn.Scaler
	// Judge gives the log-odds of the two outputs.
	Judge learn.Net
	// Stack joins the judge with a tuned encoder, in a model that has one.
	Stack *stack
	// Lesson is the adjustment of a model from `gatebot train`. Stored files know it by this name.
	Lesson *adjustment
}

// keepIn points the large arrays at their bytes in the file that they were
// decoded from, so that a file in the binary is not in memory twice.
func (w *weights) keepIn(file []byte) {
	keep := func(array []byte) []byte { // in the file's order
		at := bytes.Index(file, array)
		if at >= 0 {
			array, file = file[at:][:len(array)], file[at+len(array):]
		}
		return array
	}
	if l := w.Languages; l != nil {
		l.Romanised.Weights, l.Other.Weights, l.Known = keep(l.Romanised.Weights), keep(l.Other.Weights), keep(l.Known)
	}
	for i := range w.Readers {
		w.Readers[i].Weights = keep(w.Readers[i].Weights)
	}
}

// The judge's outputs.
const (
	needsReply = iota
	isLongJob  // agent_team and not quick_fact, given that a reply is needed
	outputs
)

// A reader scores n-grams.
type reader struct {
	learn.Linear
	// Reads lists the turns that it is applied to, as indexes of Features.Grams.
	Reads []int
}

// An input is a scene as the weights take it.
type input struct {
	scene.Features
	// vector is the message's embedding, scaled, if the model has an encoder.
	vector []float32
	// opinion is set if the model has a stack.
	opinion opinion
}

// features reads a scene, and reports whether its message is in a language
// that the readers were not trained on.
func (w *weights) features(s *scene.Scene) (f scene.Features, foreign bool) {
	if w.Features == 1 {
		return s.Features(1), w.Vocabulary.Foreign(s.Message.Text)
	}
	return w.Languages.Features(s, w.Features)
}

// evidence returns what the judge is given.
func (w *weights) evidence(in *input) []float32 {
	x := append(make([]float32, 0, w.Judge.Inputs()+1), in.Cues...)
	for i := range w.Readers {
		r := &w.Readers[i]
		for _, turn := range r.Reads {
			var z float32
			if grams := in.Grams[turn]; len(grams) > 0 {
				z = r.Score(grams, nil)
			}
			x = append(x, squash(z))
		}
	}
	for i := range w.Meanings {
		x = append(x, squash(w.Meanings[i].Score(in.vector)))
	}
	return x
}

// squash brings log-odds into the range of the cues.
func squash(z float32) float32 { return max(-8, min(8, z)) / 3 }

// logOdds are a model's outputs.
type logOdds [outputs]float32

func (w *weights) judge(in *input) logOdds {
	z := logOdds(w.Judge.Score(w.evidence(in)))
	if w.Stack == nil {
		return z
	}
	return w.Stack.score(stackValues(z, in))
}

func (w *weights) score(in *input) logOdds {
	if w.Lesson == nil {
		return w.judge(in)
	}
	return w.Lesson.correct(w.judge(in), in)
}

// valid reports whether score is safe to call.
func (w *weights) valid() bool {
	cues, width := scene.CueCount(w.Features), len(w.Scaler.Means)
	inputs := cues + len(w.Meanings)
	for _, r := range w.Readers {
		if !r.Valid(0) || slices.ContainsFunc(r.Reads, func(turn int) bool { return turn < 0 || turn >= scene.Wordings }) {
			return false
		}
		inputs += len(r.Reads)
	}
	if len(w.Scaler.Factors) != width || (w.Encoder == "") != (width == 0) ||
		slices.ContainsFunc(w.Meanings, func(d learn.Dense) bool { return len(d.Weights) != width }) {
		return false
	}
	if w.Features == 1 && len(w.Vocabulary) == 0 || w.Features > 1 && !w.Languages.Valid() {
		return false
	}
	if w.Stack != nil && (w.Features == 1 || !w.Stack.valid()) {
		return false
	}
	return w.Judge.Valid(inputs, outputs) && (w.Lesson == nil || w.Lesson.valid(cues+width))
}
