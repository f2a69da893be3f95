package scene

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gatebot/channels"
	"gatebot/internal/model/learn"
	"gatebot/internal/model/translit"
)

// Languages tells English and Russian, in either alphabet, from other
// languages. Its fields are stored in model files.
type Languages struct {
	// Romanised gives the log-odds that words are Russian in Latin letters, and
	// Other that, once respelt, they are in neither English nor Russian.
	Romanised, Other learn.Linear
	// Known holds the words that training saw more than once.
	Known Vocabulary
	// Spellings lists Russian words in the order of their translit.Key.
	Spellings []string
}

// Valid reports whether Read is safe to call.
func (l *Languages) Valid() bool {
	return l != nil && l.Romanised.Valid(0) && l.Other.Valid(0) && len(l.Known) > 0
}

// Read returns the scene with its Russian in Cyrillic letters, and whether the
// message is in another language. A word or two show little, so the turns
// before the message have a say.
func (l *Languages) Read(s *Scene) (respelt *Scene, isForeign bool) {
	r := newReader(s, FeatureVersion)
	defer readers.Put(r)
	return l.read(r, s)
}

// Features returns the features, in a version from 2 up, of what Read returns.
func (l *Languages) Features(s *Scene, version int) (f Features, isForeign bool) {
	r := newReader(s, version)
	defer readers.Put(r)
	s, isForeign = l.read(r, s)
	return s.features(r), isForeign
}

func (l *Languages) read(r *reader, s *Scene) (respelt *Scene, isForeign bool) {
	out := *s
	out.Recent = slices.Clone(s.Recent)
	var chat languageOdds
	for i := range out.Recent {
		t := &out.Recent[i]
		if odds, hasWords := l.readTurn(r, t, chat); hasWords && t.Role == channels.Person {
			chat = languageOdds{chat.romanised/2 + sway(odds.romanised), chat.other/2 + sway(odds.other)}
		}
	}
	odds, hasWords := l.readTurn(r, &out.Message, chat)
	return &out, hasWords && odds.other+chat.other > 0
}

// languageOdds are the log-odds from Romanised and Other.
type languageOdds struct{ romanised, other float32 }

// sway is what a turn's log-odds add to the next turn's. It is small downwards,
// as one foreign request in an English chat must still be heard.
func sway(odds float32) float32 { return max(-0.75, min(2, odds/2)) }

// readTurn scores the turn's own words, and respells it if they are romanised.
func (l *Languages) readTurn(r *reader, t *Turn, chat languageOdds) (odds languageOdds, hasWords bool) {
	words := r.plainWords(t.Text)
	if len(words) == 0 {
		return odds, false
	}
	if mostlyInOtherScript(words) {
		return languageOdds{other: sure}, true
	}
	grams := l.grams(r, words)
	if !InCyrillic(t.Text) {
		if odds.romanised = l.Romanised.Score(grams, nil); odds.romanised+chat.romanised > 0 {
			t.Text = l.respell(t.Text)
			grams = l.grams(r, r.plainWords(t.Text))
		}
	}
	odds.other = l.Other.Score(grams, nil)
	if len(words) == 1 {
		odds.other -= loneWordDoubt
	}
	return odds, true
}

// loneWordDoubt is taken off the log-odds of one word alone, which is more
// often slang or a slip than a request in another language.
const loneWordDoubt = 1.5

// sure is log-odds that no chat can sway.
const sure = 10

// languageWords is enough words to tell a language by.
const languageWords = 16

// plainWords returns the first words of text that are not names, numbers, links or emoji.
func (r *reader) plainWords(text string) []word {
	words := r.wordsOf(text)
	start := len(r.words)
	for _, w := range words {
		if len(r.words)-start < languageWords && isSpelt(w) && w.class&(firstName|member|assistant) == 0 {
			r.words = append(r.words, w)
		}
	}
	return r.words[start:]
}

// isSpelt also takes "4to" and "ho4e6", whose digits stand for Russian letters,
// and a sentence with a number in a script that has no spaces.
func isSpelt(w word) bool {
	if w.kind != mixed {
		return w.kind == letters
	}
	return len(w.text) > 2 && !strings.ContainsAny(w.text, "01235789_") || strings.ContainsFunc(w.text, inOtherScript)
}

// mostlyInOtherScript counts letters against words, as some scripts have no spaces.
func mostlyInOtherScript(words []word) bool {
	var otherLetters, rest int
	for _, w := range words {
		if strings.ContainsFunc(w.text, inOtherScript) {
			otherLetters += utf8.RuneCountInString(w.text)
		} else {
			rest++
		}
	}
	return otherLetters > max(1, rest)
}

// grams returns the hashes of the words, of their runs of letters, and of
// whether they are known. They last until its next call.
func (l *Languages) grams(r *reader, words []word) []uint32 {
	g := r.hashes[:0]
	for _, w := range words {
		var a, b uint32
		var length int
		for _, c := range prefix(w.text, 12) {
			g = append(g, pair(pair(seedLetters+a, b), uint32(c)))
			if inOtherAlphabet(c) {
				g = append(g, hash(seedShape, "other alphabet"), pair(seedLetters, uint32(c)))
			}
			a, b, length = b, uint32(c), length+1
		}
		shape := pair(seedShape, uint32(min(length, 7)))
		if l.Known.has(w.text) {
			shape++
		}
		if w.class&foreign != 0 {
			g = append(g, hash(seedShape, "foreign"))
		}
		whole := hash(seedWord, w.text)
		g = append(g, whole, whole, shape, shape, pair(pair(seedEdge, a), b))
	}
	r.hashes = g
	return g
}

// respell returns text, folded, with its words in Cyrillic letters.
func (l *Languages) respell(text string) string {
	var b strings.Builder
	for text = fold(text); text != ""; {
		w, size := firstWord(text)
		if w.text != "" && isSpelt(w) {
			b.WriteString(l.spelling(translit.ToCyrillic(w.text)))
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

func (l *Languages) spelling(guess string) string {
	byKey := func(w, key string) int { return strings.Compare(translit.Key(w), key) }
	if i, ok := slices.BinarySearchFunc(l.Spellings, translit.Key(guess), byKey); ok {
		return l.Spellings[i]
	}
	return guess
}
