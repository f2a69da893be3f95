package scene

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is a run of letters and digits, or a link, tag or emoji.
type word struct {
	// text is folded: lower case, е for ё, and no apostrophes.
	text  string
	class class
	// stem is the hash of its first letters if it is a word of substance, else 0.
	stem uint32
	kind kind
	// pause is the weightiest punctuation between it and the next word, or 0.
	pause byte
}

type kind uint8

const (
	letters kind = iota
	number
	mixed // letters with digits or underscores, as in a nickname or a model number
	link
	tag
	emoji
)

// pauses lists punctuation from the least weighty to the most.
const pauses = ")-;,:.\n!?"

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' || r == '_'
	}
	return r >= 'Ѐ' && r <= 'џ' || unicode.IsLetter(r)
}

func fold(text string) string {
	var b strings.Builder
	copied := 0
	for i, r := range text {
		if r < utf8.RuneSelf && r != '\'' && (r < 'A' || r > 'Z') || r >= 'а' && r <= 'я' {
			continue // most text stays as it is
		}
		if copied == 0 {
			b.Grow(len(text))
		}
		b.WriteString(text[copied:i])
		_, size := utf8.DecodeRuneInString(text[i:])
		copied = i + size
		switch r {
		case '\'', '’':
		case 'ё', 'Ё':
			b.WriteRune('е')
		default:
			b.WriteRune(unicode.ToLower(r))
		}
	}
	if copied == 0 {
		return text
	}
	b.WriteString(text[copied:])
	return b.String()
}

// split appends the words of text to words.
func split(words []word, text string) []word {
	start := len(words)
	for text = fold(text); text != ""; {
		w, size := firstWord(text)
		switch last := len(words) - 1; {
		case w.text != "":
			words = append(words, w)
		case last >= start && text[0] != ' ' && strings.IndexByte(pauses, text[0]) > strings.IndexByte(pauses, words[last].pause):
			words[last].pause = text[0]
		}
		text = text[size:]
	}
	return words
}

// firstWord returns the word that opens text, if one does, and the bytes to skip.
func firstWord(text string) (word, int) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == 'h' && (strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")):
		if size = strings.IndexAny(text, " \n"); size < 0 {
			size = len(text)
		}
		return word{text: text[:size], kind: link}, size
	case r == '@':
		w := run(text[1:])
		w.kind = tag
		return w, 1 + len(w.text)
	case isWordRune(r):
		w := run(text)
		return w, len(w.text)
	case r > 0x2100 && unicode.Is(unicode.So, r):
		return word{text: text[:size], kind: emoji}, size
	}
	return word{}, size
}

// run returns the letters and digits that open text.
func run(text string) word {
	digits := 0
	for i, r := range text {
		if !isWordRune(r) {
			text = text[:i]
			break
		}
		if r <= '9' || r == '_' {
			digits++
		}
	}
	switch digits {
	case 0:
		return word{text: text}
	case len(text):
		return word{text: text, kind: number}
	}
	return word{text: text, kind: mixed}
}

// hash is FNV-1a. Weights are stored by it, so it is part of the feature version.
func hash(seed uint32, text string) uint32 {
	h := 2166136261 ^ seed*0x9E3779B1
	for i := range len(text) {
		h = (h ^ uint32(text[i])) * 16777619
	}
	return h
}

func pair(a, b uint32) uint32 {
	h := (a*0x9E3779B1 ^ b) * 0x85EBCA6B
	return h ^ h>>15
}
