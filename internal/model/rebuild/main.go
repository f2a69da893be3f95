// Rebuild trains the shipped models from nothing, and writes their weights.
// Run it from the repository's root. docs/accuracy.md describes the data.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"

	"gatebot/gate"
	"gatebot/internal/model"
)

var (
	public  = flag.String("public", "", "the `folder` that holds the public corpus/ and conversations/")
	own     = flag.String("data", "internal/model/data", "the `folder` of the project's own chats and labels")
	out     = flag.String("out", "internal/model/weights", "the `folder` to write the weights to")
	seed    = flag.Uint64("seed", 1, "the random seed")
	folder  = flag.String("encoder", "", "the downloaded encoder's `folder`: train its head, and not builtin")
	library = flag.String("runtime", "", "the ONNX Runtime `library`, for -encoder")
	cache   = flag.String("cache", "", "a `file` to keep embeddings in between runs")
	guesses = flag.String("guesses", "", "write each message's cross-validated scores to this `file`")
	heldOut = flag.String("held-out", "", "only write the real conversations that are never trained on to this `file`, for gatebot eval")
)

// The thresholds come from the report that this command prints. P(not_for_bot)
// is 1 - P(reply) in these models, so its threshold is left with nothing to do.
var (
	builtin = model.Recipe{Thresholds: gate.Thresholds{Reply: 0.14, NotForBot: 1, Route: 0.6}}
	head    = model.Recipe{Thresholds: gate.Thresholds{Reply: 0.17, NotForBot: 1, Route: 0.6}, Encoder: "multilingual-minilm"}
)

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
	items, err := gather(ctx)
	if err != nil {
		return err
	}
	recipe, name := builtin, "builtin"
	if *folder != "" {
		recipe, name = head, head.Encoder
		if err := embed(ctx, items); err != nil {
			return err
		}
	}
	recipe.Seed = *seed

	examples := make([]model.Example, len(items))
	for i, it := range items {
		examples[i] = it.Example
	}
	m, guessed := recipe.Fit(examples)
	for i := range items {
		items[i].guess = guessed[i]
	}
	fmt.Print(report(items, recipe.Thresholds.Reply))
	if *guesses != "" {
		if err := writeGuesses(*guesses, items); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(*out, name+".model"), m.Bytes(), 0o644)
}

func gather(ctx context.Context) ([]item, error) {
	rng := rand.New(rand.NewPCG(*seed, 0))
	written, err := readWritten(ctx)
	if err != nil {
		return nil, err
	}
	logged, err := readReal(ctx)
	if err != nil {
		return nil, err
	}
	corpus, err := readCorpora(rng)
	if err != nil {
		return nil, err
	}
	singles, err := readSingles(rng)
	if err != nil {
		return nil, err
	}
	return mix(append(written, logged...), singles, corpus, rng), nil
}
