// Rebuild trains builtin from nothing, or fits gate-minilm, and writes the weights.
// Run it from the repository's root. docs/accuracy.md describes the data.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gatebot/gate"
	"gatebot/internal/model"
)

var (
	public  = flag.String("public", "", "the `folder` that holds the public corpus/, conversations/ and talk/")
	own     = flag.String("data", "internal/model/data", "the `folder` of the project's own chats and labels")
	out     = flag.String("out", "internal/model/weights", "the `folder` to write the weights to")
	seed    = flag.Uint64("seed", 1, "the random seed")
	export  = flag.String("examples", "", "write every example, with its cross-validated scores, to this `file`")
	heldOut = flag.String("held-out", "", "only write the real chats that are never trained on to this `folder`, for gatebot eval")
)

// The thresholds come from the report that this command prints. P(not_for_bot)
// is 1 - P(reply) in this model, so its threshold is left with nothing to do.
var builtinThresholds = gate.Thresholds{Reply: 0.11, NotForBot: 1, Route: 0.6}

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(context.Background()); err != nil {
		log.Fatal("rebuild: ", err)
	}
}

func run(ctx context.Context) error {
	if *public == "" {
		return errors.New("-public must name the folder of public data; see docs/accuracy.md")
	}
	if *heldOut != "" {
		return writeHeldOut(*heldOut)
	}
	if *textsFile != "" {
		return writeTexts(ctx, *textsFile)
	}
	if *published != "" {
		return fitStacked(ctx)
	}
	items, err := gather(ctx, isNative)
	if err != nil {
		return err
	}
	recipe, err := builtinRecipe(items)
	if err != nil {
		return err
	}

	examples := make([]model.Example, len(items))
	for i, it := range items {
		examples[i] = it.Example
	}
	m, guessed := recipe.Fit(examples)
	for i := range items {
		items[i].guess = guessed[i]
	}
	fmt.Print(report(items, recipe.Thresholds.Reply))
	if *export != "" {
		if err := writeExamples(*export, items); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(*out, "builtin.model"), m.Bytes(), 0o644)
}

func builtinRecipe(items []item) (model.Recipe, error) {
	languages, err := fitLanguages(items, rand.New(rand.NewPCG(*seed, 1)))
	return model.Recipe{Seed: *seed, Thresholds: builtinThresholds, Languages: languages}, err
}

// gather returns the examples, with the model-written ones of the languages that it is to take.
func gather(ctx context.Context, takes func(language string) bool) ([]item, error) {
	rng := rand.New(rand.NewPCG(*seed, 0))
	written, err1 := readWritten(ctx)
	logged, err2 := readReal(ctx)
	talk, err3 := readTalk(ctx, "chitchat", 30000)
	singles, err4 := readSingles(rng)
	public, err5 := readCorpora(corpora, isNative, rng)
	validation, err6 := readValidation(ctx, written, rng)
	if err := cmp.Or(err1, err2, err3, err4, err5, err6); err != nil {
		return nil, err
	}
	leftOut := func(it item) bool { return !takes(it.language) }
	written, singles = slices.DeleteFunc(written, leftOut), slices.DeleteFunc(singles, leftOut)
	return append(mix(slices.Concat(written, logged, talk), singles, public, rng), validation...), nil
}
