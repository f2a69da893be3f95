package scene

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"gatebot/internal/model/learn"
	"gatebot/internal/model/translit"
)

var languagePlan = learn.LinearPlan{Bits: 17, Epochs: 4, Rate: 0.6, Damping: 0.02, Dropout: 0.25}

// FitLanguages learns from native texts, which are English or Russian, and from
// texts in other languages. It makes its own Russian in Latin letters.
func FitLanguages(native, other []string, rng *rand.Rand) *Languages {
	counts := countWords(native)
	l := &Languages{Known: make(Vocabulary, 1<<16), Spellings: commonSpellings(counts)}
	for w, n := range counts {
		if n > 1 { // so that training meets unknown words as often as a chat will
			l.Known.add(w)
		}
	}

	r := newReader(new(Scene), FeatureVersion)
	defer readers.Put(r)
	var romanised, foreign []learn.Bag
	teach := func(bags *[]learn.Bag, text string, p float32) {
		r.words, r.texts = r.words[:0], r.texts[:0]
		words := r.plainWords(text)
		if len(words) > 3 && rng.IntN(2) == 0 { // short messages are the hard ones
			words = words[rng.IntN(len(words)-2):][:2+rng.IntN(2)]
		}
		if len(words) > 0 {
			*bags = append(*bags, learn.Bag{Hashes: slices.Clone(l.grams(r, words)), Target: learn.Target{P: p, Weight: 1}})
		}
	}
	for _, text := range native {
		teach(&foreign, text, 0)
		if !InCyrillic(text) {
			teach(&romanised, text, 0)
			continue
		}
		latin := Romanise(text, rng)
		teach(&romanised, latin, 1)
		if rng.IntN(4) == 0 {
			teach(&foreign, l.respell(latin), 0)
		}
	}
	for _, text := range other {
		teach(&foreign, text, 1)
		if InCyrillic(text) {
			continue
		}
		teach(&romanised, text, 0)
		if rng.IntN(8) == 0 { // as if it had been taken for Russian
			teach(&foreign, l.respell(text), 1)
		}
	}
	l.Romanised, l.Other = languagePlan.Fit(romanised, rng), languagePlan.Fit(foreign, rng)
	return l
}

// Romanise returns text with its Russian in Latin letters, in one of the common styles.
func Romanise(text string, rng *rand.Rand) string {
	return translit.Styles[rng.IntN(len(translit.Styles))].ToLatin(fold(text))
}

func countWords(texts []string) map[string]int {
	counts := map[string]int{}
	var words []word
	for _, text := range texts {
		words = split(words[:0], text)
		for _, w := range words {
			if w.kind == letters {
				counts[w.text]++
			}
		}
	}
	return counts
}

// commonSpellings returns the most common Russian word for each key, unless
// translit.ToCyrillic has no choice to make in it.
func commonSpellings(counts map[string]int) []string {
	byKey := map[string]string{}
	for w, n := range counts {
		if n < 2 || !InCyrillic(w) {
			continue
		}
		key := translit.Key(w)
		if rival := byKey[key]; cmp.Or(n-counts[rival], strings.Compare(w, rival)) > 0 {
			byKey[key] = w
		}
	}
	var words []string
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if w := byKey[key]; strings.ContainsAny(w, "йщъыьэюя") || strings.Contains(w, "тс") {
			words = append(words, w)
		}
	}
	return words
}
