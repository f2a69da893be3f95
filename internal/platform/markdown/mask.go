package markdown

import (
	"regexp"
	"strings"
	"unicode"
)

// While the parser runs, a sign that is known to be content is swapped for one of
// the code points that Unicode keeps for such uses.
var (
	masker   = strings.NewReplacer(`\`, "\uFDD0", "*", "\uFDD1", "_", "\uFDD2", "~", "\uFDD3")
	unmasker = strings.NewReplacer("\uFDD0", `\`, "\uFDD1", "*", "\uFDD2", "_", "\uFDD3", "~")
)

func isMask(r rune) bool { return '\uFDD0' <= r && r <= '\uFDD3' }

var (
	// name matches an address, __init__, _config_.yml, *.tar.*, **/src/** and *.*.
	name = regexp.MustCompile(`https?://[^\s<>()\[\]|\\` + "`" + `]*[\pL\d/=]|\b__(?:[a-z]\w*|[A-Z][A-Z\d_]*)__\b|\b_\w+_\.\w|` +
		`\*+[./][^\s*\\]*[./]\*+|\B\*[._]\*\B`)
	// pathStart matches C:\, \\server, .\, %TEMP%\ and ¯\.
	pathStart = regexp.MustCompile(`\b[A-Za-z]:\\(?:[^\\]|$)|(?:^|[\s("'*])(?:\\\\\w|\.\.?\\|~\\|%\w+%\\)|¯\\`)
	// escape matches a backslash before a sign that could be markup where it stands.
	escape = regexp.MustCompile(`\\[*_~|\[\]<>#!$&` + "`" + `]|^\s*(?:\\[-+]|\d+\\[.)]\s)`)
)

// mask hides from the parser the signs in names and addresses, and the backslashes
// that are no escapes.
func mask(md string) []byte {
	md = strings.Map(func(r rune) rune {
		if isMask(r) {
			return unicode.ReplacementChar
		}
		return r
	}, md)
	if strings.ContainsAny(md, "*_~") {
		md = name.ReplaceAllStringFunc(md, masker.Replace)
	}
	return []byte(maskBackslashes(md))
}

// maskBackslashes masks those of paths, regular expressions and formulas: all in a
// line that has a path, or where one escapes nothing.
func maskBackslashes(md string) string {
	if !strings.Contains(md, `\`) {
		return md
	}
	var masked strings.Builder
	for line := range strings.Lines(md) {
		if pathStart.MatchString(line) || strings.Contains(escape.ReplaceAllString(line, ""), `\`) {
			line = strings.ReplaceAll(line, `\`, masker.Replace(`\`))
		}
		masked.WriteString(line)
	}
	return masked.String()
}

func unmask(s string) string { return unmasker.Replace(s) }
