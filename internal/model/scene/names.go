package scene

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gatebot/internal/model/translit"
)

// memberWords returns the words that a person may be called by, sorted. The caller must not change them.
func (r *reader) memberWords(name string) []string {
	words, known := r.lexicon.members.Get(name)
	if !known {
		words = r.appendName(nil, name, person|foreign)
		slices.Sort(words)
		r.lexicon.members.Put(name, words)
	}
	return words
}

// appendName appends the words that someone may be called by: "Aunt Jo" gives
// two. A word of the lexicon counts only if it has none but the allowed classes.
func (r *reader) appendName(names []string, name string, allowed class) []string {
	var buffer [4]word
	words := split(buffer[:0], name)
	for _, w := range words[:min(len(words), 2)] {
		if w.kind == number || w.kind == emoji || len(w.text) <= 1 || r.lexicon.words[w.text]&^allowed != 0 {
			continue
		}
		names = append(names, w.text)
		if r.version >= 2 && w.kind == letters {
			names = appendOtherAlphabet(names, w.text)
		}
	}
	return names
}

func appendOtherAlphabet(names []string, name string) []string {
	other := translit.Styles[0].ToLatin(name)
	if other == name {
		other = translit.ToCyrillic(name)
	}
	// A short one could be any word: Ed is еда cut short.
	if utf8.RuneCountInString(other) < 4 {
		return names
	}
	return append(names, other)
}

// isMember reports whether w is one of the names, or a short name for one.
func (r *reader) isMember(w word, names []string) bool {
	listed := func(name string) bool { return slices.Contains(names, name) }
	return isName(w, names) || w.class&firstName != 0 && slices.ContainsFunc(r.lexicon.sameName[w.text], listed)
}

// assistantClass returns the class of w as the assistant's name, or 0 if it is not that.
func (r *reader) assistantClass(w word) class {
	switch {
	case !isName(w, r.assistant):
		return 0
	case r.version == 1 || slices.Contains(r.assistant, w.text):
		return assistant
	case !slices.ContainsFunc(r.assistant, func(name string) bool { return strings.HasPrefix(name, w.text) }):
		return assistant | inflected
	case len(w.text) > 3: // Marv is Marvin, but a jar is not Jarvis
		return assistant
	}
	return 0
}

// isName reports whether w is one of the sorted names, in any form.
func isName(w word, names []string) bool {
	start := w.text[:min(2, len(w.text))] // which all forms of a name share
	first, _ := slices.BinarySearch(names, start)
	for _, name := range names[first:] {
		if !strings.HasPrefix(name, start) {
			break
		}
		if name == w.text || w.kind == letters && w.class&^(person|foreign)&(foreign-1) == 0 && isFormOf(w.text, name) {
			return true
		}
	}
	return false
}

// isFormOf reports whether w is name cut short (Cal for Callum) or with another
// ending (Маш and Машу for Маша, Toms for Tom).
func isFormOf(w, name string) bool {
	if name[0] < utf8.RuneSelf {
		return len(w) >= 3 && strings.HasPrefix(name, w) || strings.TrimSuffix(w, "s") == name
	}
	if len(w) < 4 || len(name) < 4 || w[:4] != name[:4] {
		return false
	}
	ending, ok := strings.CutPrefix(w, strings.TrimRight(name, "аяйь"))
	return ok && slices.Contains(nameEndings, ending)
}

var nameEndings = []string{"", "ь", "а", "я", "у", "ю", "е", "и", "ы", "ой", "ей", "ом", "ем", "ка", "ик", "уль", "юш", "юша", "очка", "ечка"}
