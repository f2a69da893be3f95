// Package jsonhint says how to mend a typed or pasted line that is not JSON.
package jsonhint

import "regexp"

// hints pairs the look of a line that is not JSON with the usual cause.
var hints = []struct {
	looks *regexp.Regexp
	fix   string
}{
	{regexp.MustCompile(`(^|[{\[:,])\s*[“”„]`), `retype its curly quotes as straight ones (")`},
	{regexp.MustCompile(`(^|[{\[:,])\s*'`), `JSON takes double quotes ("), not single ones`},
	{regexp.MustCompile("^\\s*```"), "remove the ``` lines that came with the pasted text"},
	{regexp.MustCompile(`^\s*(//|/\*|#)`), "JSON has no comments"},
	{regexp.MustCompile(`(^|[{\[:,"])\s*[\x{a0}\x{200b}\x{feff}]`), "it has a non-breaking or invisible space, so retype it"},
	{regexp.MustCompile(`^[{\[].*[}\]],$|,\s*[}\]]+$`), "remove the last comma"},
}

// For returns "; " and the fix, to end an error with, or "" if it knows none.
func For(line []byte) string {
	for _, hint := range hints {
		if hint.looks.Match(line) {
			return "; " + hint.fix
		}
	}
	return ""
}
