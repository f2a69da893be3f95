package scene

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Vocabulary is a set of words, held as a Bloom filter. It is good for about
// as many words as it has bytes.
type Vocabulary []byte

func (v Vocabulary) add(w string) {
	for _, bit := range v.bits(w) {
		v[bit/8] |= 1 << (bit % 8)
	}
}

func (v Vocabulary) has(w string) bool {
	for _, bit := range v.bits(w) {
		if v[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}

// bits goes by a word's start, so that one form of it stands for the others.
func (v Vocabulary) bits(w string) [3]uint32 {
	h, size := hash(seedWord, prefix(w, stemLen+1)), uint32(len(v)*8)
	return [...]uint32{pair(h, 1) % size, pair(h, 2) % size, pair(h, 3) % size}
}

// Foreign reports whether text seems to be in neither English nor Russian. A
// foreign word or two inside one of them does not count, nor do names, digits
// and emoji. It serves feature version 1, and later ones have Languages.
func (v Vocabulary) Foreign(text string) bool {
	// Each word counts for or against, by how much it shows.
	var native, alien, unknown int
	d := lexicons[1]()
	for _, w := range split(make([]word, 0, 32), text) {
		if w.kind != letters && w.kind != mixed {
			continue
		}
		switch c, length := d.words[w.text], utf8.RuneCountInString(w.text); {
		case strings.ContainsFunc(w.text, inOtherScript):
			alien += 2 * length // some scripts have no spaces, so this may be many words
		case w.kind == mixed || c&firstName != 0:
		case c&foreign != 0 || strings.ContainsFunc(w.text, inOtherAlphabet):
			alien += 3
		case !v.has(w.text):
			unknown += 2
		case length > 2:
			native += 2
		case c != 0: // every language has short words
			native++
		}
	}
	if alien > 0 {
		return alien+unknown > max(3, native)
	}
	return unknown >= 8 && unknown > 3*native
}

// InCyrillic reports whether text has a Cyrillic letter.
func InCyrillic(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r >= 'Ѐ' && r <= 'џ' })
}

func inOtherScript(r rune) bool {
	return r >= utf8.RuneSelf && (r < 'а' || r > 'я') && !unicode.In(r, unicode.Latin, unicode.Cyrillic)
}

func inOtherAlphabet(r rune) bool { return r >= utf8.RuneSelf && (r < 'а' || r > 'я') }
