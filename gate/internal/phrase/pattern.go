package phrase

import (
	"regexp"
	"strings"
	"sync"
)

// A pattern is a section of patterns.txt.
type pattern func() *regexp.Regexp

// newPattern puts the section's lines, as alternatives, for the %s in frame.
func newPattern(section, frame string) pattern {
	return sync.OnceValue(func() *regexp.Regexp {
		all := sections(patternsFile)
		either := func(name string) string { return "(?:" + strings.Join(all[name], "|") + ")" }
		text := strings.Replace(frame, "%s", either(section), 1)
		return regexp.MustCompile(reference.ReplaceAllStringFunc(text, func(name string) string { return either(name[1 : len(name)-1]) }))
	})
}

// reference finds <name>, which stands for the section of that name.
var reference = regexp.MustCompile(`<\w+>`)

func (p pattern) matches(ws words) bool { return p().MatchString(ws.String()) }
