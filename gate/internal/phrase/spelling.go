package phrase

import (
	"regexp/syntax"
	"slices"
)

// A spelling is what every match of a regular expression must spell out: some
// runs of letters, all of some spellings, or one of them.
type spelling struct {
	runs       []run
	all, oneOf []spelling
}

// spellingOf ignores (?i), which no pattern needs: words are in lower case.
func spellingOf(re *syntax.Regexp) (s spelling) {
	var parts []spelling
	for _, sub := range re.Sub {
		parts = append(parts, spellingOf(sub))
	}
	switch re.Op {
	case syntax.OpLiteral:
		var a, b rune
		for _, c := range re.Rune {
			s.runs, a, b = append(s.runs, runOf(a, b, c)), b, c
		}
	case syntax.OpAlternate:
		s.oneOf = parts
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		space := runsIn(" ") // what is optional, or only a space, rules nothing out
		s.all = slices.DeleteFunc(parts, func(part spelling) bool { return part.isIn(&space) })
	}
	return s
}

// isIn is true for every text that the expression matches, and for few others.
func (s *spelling) isIn(text *runSet) bool {
	for _, r := range s.runs {
		if !text.has(r) {
			return false
		}
	}
	for i := range s.all {
		if !s.all[i].isIn(text) {
			return false
		}
	}
	for i := range s.oneOf {
		if s.oneOf[i].isIn(text) {
			return true
		}
	}
	return s.oneOf == nil
}

// A run is the hash of up to three letters in a row.
type run uint16

func runOf(a, b, c rune) run { return run(uint32(a*961+b*31+c) * 0x9E3779B1 >> (32 - runBits)) }

const runBits = 13

type runSet [1 << runBits / 64]uint64

func runsIn(text string) (set runSet) {
	var a, b rune
	for _, c := range text {
		for _, r := range [...]run{runOf(a, b, c), runOf(0, b, c), runOf(0, 0, c)} {
			set[r/64] |= 1 << (r % 64)
		}
		a, b = b, c
	}
	return set
}

func (set *runSet) has(r run) bool { return set[r/64]&(1<<(r%64)) != 0 }
