package model

import (
	"context"
	_ "embed" // the shipped weights
	"slices"
	"unicode"

	"gatebot/internal/model/learn"
	"gatebot/internal/model/scene"
)

// TunedID is the id of the tuned encoder.
const TunedID = "gate-minilm"

var (
	//go:embed weights/gate-minilm.model
	stackedFile []byte

	stacked = shipped(stackedFile)
)

// ForTuned returns the shipped model that reads the tuned encoder. It decides
// only once it has been given that through With.
func ForTuned() *Model { return stacked() }

// A stack weighs the judge's log-odds against those of a tuned encoder, which
// knows more words and languages but sees nothing of the conversation.
type stack struct {
	// Outputs has a regression for each of the model's outputs.
	Outputs [outputs]learn.Dense
}

// A tuned encoder's output opens with these log-odds, and its embedding follows.
const (
	replyIfOpen = iota
	replyIfAnswered
	replyIfRoom
	longJob
	opinions
)

// An opinion is what a tuned encoder makes of a message.
type opinion struct {
	logOdds [opinions]float32
	// foreign says that the message is in neither English nor Russian.
	foreign bool
}

// stackValues returns what a stack reads. The judge's and the encoder's log-odds
// come once for every message, and again for each case in which their worth differs.
func stackValues(judged logOdds, in *input) []float32 {
	o := in.opinion.logOdds
	reply, room := o[replyIfOpen], o[replyIfRoom]-o[replyIfOpen]
	if in.AfterAnswer {
		reply, room = o[replyIfAnswered], 0
	}
	values := []float32{squash(judged[needsReply]), squash(reply), squash(room), squash(judged[isLongJob]), squash(o[longJob]), 1}
	return slices.Concat(values, onlyIf(in.opinion.foreign, values), onlyIf(in.AfterAnswer, values), onlyIf(in.NamesAssistant, values))
}

func onlyIf(on bool, values []float32) []float32 {
	if on {
		return values
	}
	return make([]float32, len(values))
}

func (s *stack) score(values []float32) (z logOdds) {
	for output := range z {
		z[output] = s.Outputs[output].Score(values)
	}
	return z
}

func (s *stack) valid() bool {
	values := len(stackValues(logOdds{}, new(input)))
	return !slices.ContainsFunc(s.Outputs[:], func(d learn.Dense) bool { return len(d.Weights) != values })
}

var errUnknownScript = unsupported("this model reads only Latin, Cyrillic and Chinese writing")

// readTuned does the work of Model.read for a model with a stack.
func (m *Model) readTuned(ctx context.Context, s *scene.Scene) (input, error) {
	if inUnknownScript(s.Message.Text) {
		return input{}, errUnknownScript
	}
	in, text := m.weights.prepareTuned(s)
	output, err := m.embed(ctx, text, opinions)
	if err != nil {
		return input{}, err
	}
	in.opinion.logOdds, in.vector = [opinions]float32(output), m.weights.Scaler.Apply(output[opinions:])
	return in, nil
}

// prepareTuned returns a scene's features, and the text to give the encoder.
func (w *weights) prepareTuned(s *scene.Scene) (input, string) {
	respelt, foreign := w.Languages.Read(s)
	in := input{Features: respelt.Features(w.Features), opinion: opinion{foreign: foreign}}
	if foreign {
		return in, TunedText(s)
	}
	return in, TunedText(respelt)
}

// inUnknownScript reports whether a third of the letters are in a script that
// the encoder was not tuned on. That is enough to tell Japanese from Chinese.
func inUnknownScript(text string) bool {
	var known, unknown int
	for _, r := range text {
		if unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Han) {
			known++
		} else if unicode.IsLetter(r) {
			unknown++
		}
	}
	return unknown > 1 && 2*unknown >= known
}
