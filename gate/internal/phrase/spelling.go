package phrase

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// A spelling is the literal text of a regular expression, in its order. To follow
// it through a text costs far less than to match, and rules out nearly as much.
type spelling struct {
	op syntax.Op
	// first is the letter that every match opens with, or 0.
	first   rune
	literal string
	parts   []spelling
}

// spellingOf ignores (?i), which no pattern needs: words are in lower case.
func spellingOf(re *syntax.Regexp) spelling {
	s := spelling{op: re.Op, literal: string(re.Rune), parts: make([]spelling, len(re.Sub))}
	for i, sub := range re.Sub {
		s.parts[i] = spellingOf(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		s.first = re.Rune[0]
	case syntax.OpConcat, syntax.OpPlus:
		s.first = s.parts[0].first
	}
	return s
}

// A place is how far a match has got in a text: exactly to a byte, or at least to it.
type place struct {
	at    int
	exact bool
}

// isIn is true for every text that the expression matches, and for few others.
func (s *spelling) isIn(text string) bool {
	_, ok := s.follow(text, place{})
	return ok
}

// follow returns where a match that begins at a place ends, or false if there can be none.
func (s *spelling) follow(text string, from place) (to place, ok bool) {
	switch s.op {
	case syntax.OpBeginText:
		return place{0, true}, from.at == 0
	case syntax.OpLiteral:
		if from.exact {
			return place{from.at + len(s.literal), true}, strings.HasPrefix(text[from.at:], s.literal)
		}
		i := strings.Index(text[from.at:], s.literal)
		return place{at: from.at + i + len(s.literal)}, i >= 0
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		to, ok = from, true
		for i := 0; ok && i < len(s.parts); i++ {
			to, ok = s.parts[i].follow(text, to)
		}
		return place{to.at, to.exact && s.op != syntax.OpPlus}, ok
	case syntax.OpAlternate, syntax.OpQuest:
		to, ok = from, s.op == syntax.OpQuest
		next, _ := utf8.DecodeRuneInString(text[from.at:])
		for i := range s.parts {
			if first := s.parts[i].first; from.exact && first != 0 && first != next {
				continue
			}
			if end, found := s.parts[i].follow(text, from); found && ok {
				to = place{at: min(to.at, end.at)}
			} else if found {
				to, ok = end, true
			}
		}
		return to, ok
	}
	return place{at: from.at}, true
}
