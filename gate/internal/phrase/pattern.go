package phrase

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
)

// A pattern is a section of patterns.txt. The large ones are slower than the
// model, so a pattern is compiled and run only for a text that has its spelling.
type pattern struct {
	spelling func() *spelling
	compiled func() *regexp.Regexp
}

// newPattern puts the section's lines, as alternatives, for the %s in frame.
func newPattern(section, frame string) pattern {
	source := func() string {
		all := sections(patternsFile)
		either := func(name string) string { return "(?:" + strings.Join(all[name], "|") + ")" }
		text := strings.Replace(frame, "%s", either(section), 1)
		return reference.ReplaceAllStringFunc(text, func(name string) string { return either(name[1 : len(name)-1]) })
	}
	return pattern{
		compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source()) }),
		spelling: sync.OnceValue(func() *spelling {
			tree, err := syntax.Parse(source(), syntax.Perl)
			if err != nil {
				panic(err)
			}
			return new(spellingOf(tree))
		}),
	}
}

// reference finds <name>, which stands for the section of that name.
var reference = regexp.MustCompile(`<\w+>`)

func (p pattern) matches(ws words) bool { return p.find(ws.String()) != nil }

// find returns the match and its groups, or nil.
func (p pattern) find(text string) []string {
	if !p.spelling().isIn(text) {
		return nil
	}
	return p.compiled().FindStringSubmatch(text)
}
