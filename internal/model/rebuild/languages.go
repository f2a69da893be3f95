package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"gatebot/internal/model/scene"
)

// foreignCorpora have messages in languages that builtin does not know.
var foreignCorpora = []string{"tatoeba6", "mintaka", "miracl", "qald9plus_intl", "home_assistant"}

// writtenRepeats makes the few model-written messages count beside the corpora.
const writtenRepeats = 8

// fitLanguages learns to tell the English and Russian of the items from other languages.
func fitLanguages(items []item, rng *rand.Rand) (*scene.Languages, error) {
	var native []string
	for _, it := range items {
		if isNative(it.language) && it.TextWeight > 0 && !it.composed {
			native = append(native, it.Scene.Message.Text)
		}
	}
	foreign, err := readForeign()
	if err != nil {
		return nil, err
	}
	for i, text := range foreign {
		if !scene.InCyrillic(text) && rng.IntN(3) == 0 {
			foreign[i], _, _ = transform.String(withoutAccents, text)
		}
	}
	return scene.FitLanguages(native, foreign, rng), nil
}

var withoutAccents = transform.Chain(norm.NFD, runes.Remove(runes.In(unicode.Mn)))

func readForeign() ([]string, error) {
	file, err := os.ReadFile(filepath.Join(*own, "foreign.txt"))
	if err != nil {
		return nil, err
	}
	var texts []string
	for line := range strings.Lines(string(file)) {
		if line[0] != '#' {
			texts = append(texts, strings.Split(line, "|")...)
		}
	}
	texts = slices.Repeat(texts, writtenRepeats)
	paths, _ := filepath.Glob(filepath.Join(*own, "chats", "*.jsonl"))
	for _, path := range paths {
		if language := languageOf(path); isNative(language) || language == "mixed" {
			continue
		}
		lines, err := readLines[line](path)
		if err != nil {
			return nil, err
		}
		for _, l := range slices.Repeat(lines, 3) {
			texts = append(texts, l.Text)
		}
	}
	for _, name := range foreignCorpora {
		entries, err := readCorpus(name)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if !isNative(e.Lang) {
				texts = append(texts, e.Text)
			}
		}
	}
	return texts, nil
}
