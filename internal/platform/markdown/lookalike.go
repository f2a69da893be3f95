package markdown

import (
	"bytes"
	"regexp"
)

var (
	// firstOfNames matches a name in code and two more words, or a sign and one.
	firstOfNames = regexp.MustCompile(`^([a-z][\w.]*|[A-Z]\w*_\w+|[A-Z]{2,})( \S+ |[,;:(]\S*\s|\n)`)
	endsInName   = regexp.MustCompile(`\w$`)
	endsInType   = regexp.MustCompile(`\b(int|char|void|float|double|FILE) $`)
	// formula matches a sum of numbers and single letters.
	formula       = regexp.MustCompile(`^\(?([\d.]+|[a-z])( ?[-+/] ?([\d.]+|[a-z]))+\)?$`)
	endsInOperand = regexp.MustCompile(`[\d)] $`)
	goesOnAsSum   = regexp.MustCompile(`^ ?[=<>≤≥^²]`)
	globWord      = regexp.MustCompile(`^[a-z\d_.-]+$`)
)

// isContent reports whether two runs of signs that could be emphasis around inside
// are as likely part of names, globs or formulas. Shown by mistake they do no harm.
func isContent(before []byte, run string, inside, after []byte) bool {
	switch run {
	case "_": // _private and class_
		return firstOfNames.Match(inside) && endsInName.Match(lastBytes(inside))
	case "||": // ||v|| = 5
		return goesOnAsSum.Match(after)
	case "*", "**":
		pointers := endsInType.Match(before) && bytes.ContainsRune(inside, ' ')                 // int *p, char* q
		folders := bytes.HasPrefix(inside, []byte("/")) && bytes.HasSuffix(inside, []byte("/")) // **/a and b/**
		product := run == "*" && endsInOperand.Match(before) && formula.Match(inside)           // 5 *(3+2)* 4
		glob := run == "*" && inQuotes(before, after) && globWord.Match(inside)                 // -name "*test*"
		return pointers || folders || product || glob
	}
	return false
}

func inQuotes(before, after []byte) bool {
	return len(after) > 0 && (after[0] == '"' || after[0] == '\'') && bytes.HasSuffix(before, after[:1])
}
