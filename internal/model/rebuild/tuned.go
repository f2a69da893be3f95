package main

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"

	"gatebot/gate"
	"gatebot/internal/model"
)

var textsFile = flag.String("texts", "", "only write the texts that the encoder is tuned on to this `file`")

// stackFold is kept from the encoder, so that the stack learns how far to trust it on new text.
const stackFold = 0

// otherCorpora give the messages in languages other than English and Russian.
var otherCorpora = []corpus{
	{"tatoeba6", 6000}, {"mintaka", 900}, {"miracl", 600}, {"qald9plus_intl", 300}, {"home_assistant", 600}, {"mt_bench", 100},
}

// gatherAll returns the examples of every language.
func gatherAll(ctx context.Context) ([]item, error) {
	items, err := gather(ctx, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(*seed, 1))
	others, err := readCorpora(otherCorpora, func(language string) bool { return !isNative(language) }, rng)
	open, _ := settings(items)
	for _, it := range others {
		it.TextWeight, it.SceneWeight, it.set = corpusText, corpusScene, "other languages' corpora"
		items = append(items, splice(it, open, rng))
	}
	return items, err
}

// writeTexts writes what internal/model/training reads.
func writeTexts(ctx context.Context, path string) error {
	type example struct {
		Text    string     `json:"text"`
		Label   gate.Label `json:"label"`
		Setting string     `json:"setting"`
		Kind    string     `json:"kind"`
		Ruled   bool       `json:"ruled"`
	}
	items, err := gatherAll(ctx)
	if err != nil {
		return err
	}
	kinds := map[model.Source]string{model.Written: "written", model.Room: "room", model.Corpus: "corpus", model.Talk: "talk"}
	var examples []example
	for _, it := range items {
		if it.TextWeight == 0 || it.Fold() == stackFold {
			continue
		}
		setting := "open"
		if afterAnswer(it.Scene) {
			setting = "answered"
		} else if it.Source == model.Room {
			setting = "room"
		}
		examples = append(examples, example{model.TunedText(it.Scene), it.Label, setting, kinds[it.Source], it.Ruled})
	}
	return os.WriteFile(path, encodeLines(examples), 0o644)
}
