// Package phrase reads English and Russian chat by rule: whom a message speaks
// to, whether it asks for quiet, and whether it answers a question. In any
// other language it knows only punctuation.
package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is a run of letters and digits, or a link.
type word struct {
	// text is folded, and has no apostrophes.
	text  string
	class class
	// pause is the strongest punctuation between it and the next word.
	pause pause
	// tag says that an @ comes before it.
	tag    bool
	quoted bool
}

type pause uint8

const (
	noPause pause = iota
	comma         // or a dash, a bracket, an emoji
	fullStop
	questionMark
)

func (w word) is(c class) bool { return w.class&c != 0 }

func (w word) russian() bool {
	r, _ := utf8.DecodeRuneInString(w.text)
	return unicode.Is(unicode.Cyrillic, r)
}

func (w word) endsIn(endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool {
		return len(w.text) > len(ending) && strings.HasSuffix(w.text, ending)
	})
}

// words is a message, or a part of one.
type words []word

// at returns the word at i, or an empty one past either end.
func (ws words) at(i int) word {
	if i < 0 || i >= len(ws) {
		return word{}
	}
	return ws[i]
}

func (ws words) has(c class) bool {
	return slices.ContainsFunc(ws, func(w word) bool { return w.is(c) })
}

func (ws words) only(c class) bool { return len(ws.skip(c)) == 0 }

// skip drops the opening words that are of class c.
func (ws words) skip(c class) words {
	for len(ws) > 0 && ws[0].is(c) {
		ws = ws[1:]
	}
	return ws
}

// upTo returns the words up to the first pause that is at least as strong as p.
func (ws words) upTo(p pause) words {
	if i := slices.IndexFunc(ws, func(w word) bool { return w.pause >= p }); i >= 0 {
		return ws[:i+1]
	}
	return ws
}

func (ws words) firstClause() words { return ws.upTo(comma) }

// since returns the words after the last pause that is at least as strong as p.
func (ws words) since(p pause) words {
	for i, w := range slices.Backward(ws) {
		if w.pause >= p {
			return ws[i+1:]
		}
	}
	return ws
}

func (ws words) clauses() []words {
	var all []words
	for len(ws) > 0 {
		clause := ws.firstClause()
		all, ws = append(all, clause), ws[len(clause):]
	}
	return all
}

// asks reports whether the first sentence has a question mark.
func (ws words) asks() bool {
	sentence := ws.upTo(fullStop)
	return sentence.at(len(sentence)-1).pause == questionMark
}

// without returns a copy that has no words of class c.
func (ws words) without(c class) words {
	return slices.DeleteFunc(slices.Clone(ws), func(w word) bool { return w.is(c) })
}

func (ws words) String() string {
	texts := make([]string, len(ws))
	for i, w := range ws {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// split returns the words of text.
func split(text string) words {
	ws := make(words, 0, min(len(text)/4+1, 64))
	var tag, quoted, afterWord bool
	for text = fold(text); text != ""; {
		if size := wordLen(text); size > 0 {
			w := word{text: strings.TrimSuffix(withoutApostrophes(text[:size]), "-ка"), tag: tag, quoted: quoted}
			w.class = classOf(w)
			ws, text, tag, afterWord = append(ws, w), text[size:], false, true
			continue
		}
		r, size := utf8.DecodeRuneInString(text)
		text, tag, afterWord = text[size:], r == '@' && !afterWord, r == '/' // not in an address
		if strings.ContainsRune("\"«»“”„`", r) {
			quoted = !quoted
		}
		if last := len(ws) - 1; last >= 0 {
			ws[last].pause = max(ws[last].pause, pauseOf(r))
		}
	}
	return ws
}

func withoutApostrophes(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "'", ""), "’", "")
}

// wordLen returns the length in bytes of the word that opens text. A word does
// not end inside "Jarvis's", "jarvis.example" or "Ася-то".
func wordLen(text string) int {
	if isLink(text) {
		if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
			return end
		}
		return len(text)
	}
	for i, r := range text {
		if inWord(r) {
			continue
		}
		next, _ := utf8.DecodeRuneInString(text[min(i+utf8.RuneLen(r), len(text)):])
		if i == 0 || !strings.ContainsRune("'’-.", r) || !inWord(next) {
			return i
		}
	}
	return len(text)
}

func isLink(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// inWord stands in for a regexp's \w, which knows only ASCII. Emoji selectors
// are marks, but belong to no word.
func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
}

func pauseOf(r rune) pause {
	switch {
	case r == '?' || r == '？':
		return questionMark
	case strings.ContainsRune(".!\n。！", r):
		return fullStop
	case strings.ContainsRune("@*#&%/'’\"«»“”„`", r):
		return noPause
	case unicode.IsPunct(r) || unicode.Is(unicode.So, r):
		return comma
	}
	return noPause
}

// fold evens out letter case, and the ё that most people type as е.
func fold(s string) string {
	return strings.ReplaceAll(strings.ToLower(s), "ё", "е")
}

// squeeze writes each run of one letter once, so that "marvinnn" is "marvin".
func squeeze(s string) string { return string(slices.Compact([]rune(s))) }
