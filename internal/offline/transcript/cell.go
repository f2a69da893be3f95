package transcript

import (
	"regexp"
	"strings"
)

// A spreadsheet runs a cell that looks like a formula, and rewrites one that
// looks like a number or a date. An apostrophe in front stops both.
//
// A sheet opened with the wrong separator is also cut into cells in the middle
// of a text, so formulas are guarded there too. Apostrophes that were in the
// text already get one more, which makes the guard exact to undo. A comma and a
// space are left alone: they open no formula, and "thanks, @tom" stays readable.
const (
	cellStart = `(^|[;\t\n])`
	formula   = `('*[ "\x00]*[=+\-@＝＋－＠])`
	unspaced  = `('*["\x00]*[=+\-@＝＋－＠])`
)

var (
	formulaPattern = regexp.MustCompile(cellStart + formula + `|(,)` + unspaced)
	guardedFormula = regexp.MustCompile(cellStart + `'` + formula + `|(,)'` + unspaced)
	// Values such as 007, 1/2, 5 pm, May 3, 1e5 and TRUE. A short whole number is safe.
	valuePattern = regexp.MustCompile(`(?i)^'*\s*(?:true|false|истина|ложь|(?:[($€£.,]*|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*[ -])\d[^\pL]*\pL*[^\pL]*)\s*$`)
	wholeNumber  = regexp.MustCompile(`^(?:0|[1-9]\d{0,10})$`)
)

// guard makes s safe to open in a spreadsheet, and to save from one.
func guard(s string) string {
	s = formulaPattern.ReplaceAllString(s, "$1$3'$2$4")
	if isValue(s) {
		return "'" + s
	}
	return s
}

// unguard undoes guard.
func unguard(s string) string {
	if !strings.Contains(s, "'") {
		return s
	}
	if rest, ok := strings.CutPrefix(s, "'"); ok && isValue(rest) {
		s = rest
	}
	return guardedFormula.ReplaceAllString(s, "$1$2$3$4")
}

func isValue(s string) bool {
	return strings.HasPrefix(strings.TrimLeft(s, "'"), "\t") || valuePattern.MatchString(s) && !wholeNumber.MatchString(s)
}
