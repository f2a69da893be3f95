package main

import (
	"cmp"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gatebot/gate"
)

// testTalk lists the sets of human talk that are kept for the reported figures.
var testTalk = []string{"xpersona", "avalon", "itmo_rupersona"}

// writeHeldOut writes a labelled transcript of each test set into a folder.
func writeHeldOut(folder string) error {
	sets := map[string][]line{}
	for _, room := range rooms {
		_, test, err := room.read()
		if err != nil {
			return err
		}
		sets[room.name] = test
	}
	for _, name := range testTalk {
		lines, err := readLines[line](filepath.Join(*public, "talk", name+".jsonl"))
		if err != nil {
			return err
		}
		for _, l := range lines {
			l.Label = gate.NotForBot
			sets[name+"-"+l.Lang] = append(sets[name+"-"+l.Lang], l)
		}
	}
	for name, lines := range sets {
		if err := os.WriteFile(filepath.Join(folder, name+".jsonl"), encodeLines(lines), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// readValidation returns examples from sources that are not trained on. They
// have no weight, so they are only scored. Single messages are put into chats.
func readValidation(ctx context.Context, written []item, rng *rand.Rand) ([]item, error) {
	talk, err1 := readTalk(ctx, "delidata", 3000)
	singles, err2 := readCorpora(validationCorpora, isNative, rng)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	open, _ := settings(slices.Concat(talk, written))
	for i, it := range singles {
		singles[i] = splice(it, open, rng)
	}
	items := slices.Concat(talk, singles)
	for i := range items {
		items[i].set = "unseen " + items[i].set
	}
	return items, nil
}
