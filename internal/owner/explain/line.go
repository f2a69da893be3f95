package explain

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// OneLine makes chat text safe for a terminal, and cuts it to width columns.
func OneLine(text string, width int) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
	fits, used := 0, 0
	for g := uniseg.NewGraphemes(text); g.Next(); {
		if used += g.Width(); used > width {
			return text[:fits] + "…"
		}
		if used < width {
			_, fits = g.Positions()
		}
	}
	return text
}
