package phrase

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A mention is a name in a message, with the words around it.
type mention struct {
	// before and after reach into other clauses, but not far.
	before, after words
	// name is the name's last word, which holds the pause after it.
	name word
	// declined says that it has the ending of a possessive or an oblique case.
	declined bool
}

// reach is how many words on each side of a name are read.
const reach = 24

func (ws words) mention(start, end int) mention {
	return mention{before: ws[max(0, start-reach):start], name: ws[end-1], after: ws[end:min(end+reach, len(ws))]}
}

// lead returns the words before the name in its clause.
func (m mention) lead() words { return m.before.since(comma) }

// tail returns the words after the name in its clause.
func (m mention) tail() words {
	if m.name.pause != noPause {
		return nil
	}
	return m.after.firstClause()
}

// A form says whether a word is a name: not at all, declined, or as it is called.
type form uint8

const (
	otherWord form = iota
	declinedForm
	callingForm
)

// The endings that a Russian name takes in place of its last vowel.
var (
	caseEndings = []string{"а", "я", "у", "ю", "е", "и", "ы", "ом", "ем", "ой", "ей"}
	// Ася is called as Ась, and Марвин as Марвинчик.
	callingEndings = []string{"", "ь", "чик", "ушка", "юшка", "очка", "ечка", "онька", "енька"}
)

func formOf(w word, name string) form {
	first, _ := utf8.DecodeRuneInString(name)
	switch {
	case w.text == name:
		return callingForm
	case !strings.HasPrefix(w.text, string(first)) || w.is(grammar):
		return otherWord
	case w.text == name+"s", w.text == name+"-то":
		return declinedForm
	case len(w.text) > len(name) && squeeze(w.text) == squeeze(name):
		return callingForm
	}
	stem := name
	if last, size := utf8.DecodeLastRuneInString(name); strings.ContainsRune("аяйь", last) {
		stem = name[:len(name)-size]
	}
	switch ending, ok := strings.CutPrefix(w.text, stem); {
	case !ok || !w.russian():
	case slices.Contains(callingEndings, ending):
		return callingForm
	case slices.Contains(caseEndings, ending):
		return declinedForm
	}
	return otherWord
}

// nameAt returns how many words from ws[i] on are one of the names, and in what form.
func (ws words) nameAt(i int, names []words) (length int, f form) {
	for _, name := range names {
		last := len(name) - 1
		if len(name) <= length || i+last >= len(ws) ||
			!slices.EqualFunc(ws[i:i+last], name[:last], func(a, b word) bool { return a.text == b.text }) {
			continue
		}
		if found := formOf(ws[i+last], name[last].text); found != otherWord {
			length, f = len(name), found
		}
	}
	return length, f
}

// mayHold spares most messages a close reading: every form of a name starts as the name does.
func mayHold(text string, names []string) bool {
	if len(names) == 0 {
		return false
	}
	text = fold(text)
	return slices.ContainsFunc(names, func(name string) bool {
		start := []rune(strings.TrimFunc(fold(name), func(r rune) bool { return !inWord(r) }))
		return len(start) > 0 && strings.Contains(text, string(start[:min(max(len(start)-1, 1), 3)]))
	})
}

func splitNames(names []string) []words {
	var all []words
	for _, name := range names {
		if ws := split(name); len(ws) > 0 {
			all = append(all, ws)
		}
	}
	return all
}

// mentions finds the names in ws, leaving out any that is inside a quotation.
func (ws words) mentions(names []words) []mention {
	var all []mention
	allQuoted := !slices.ContainsFunc(ws, func(w word) bool { return !w.quoted })
	for i := range ws {
		if length, f := ws.nameAt(i, names); length > 0 && (allQuoted || !ws[i].quoted) {
			m := ws.mention(i, i+length)
			m.declined, m.name.tag = f == declinedForm, ws[i].tag
			if length > 1 {
				m.name.class = 0 // "Home Assistant" is no everyday word
			}
			all = append(all, m)
		}
	}
	return all
}

// OnlyNames reports whether text is nothing but tags and names.
func OnlyNames(text string, names []string) bool {
	ws := slices.DeleteFunc(split(text), func(w word) bool { return w.tag })
	length, _ := ws.nameAt(0, splitNames(names))
	return length == len(ws)
}
