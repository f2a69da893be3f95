package phrase

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// A pattern is a section of patterns.txt.
type pattern struct {
	tree     func() *syntax.Regexp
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
		tree: sync.OnceValue(func() *syntax.Regexp {
			tree, err := syntax.Parse(source(), syntax.Perl)
			if err != nil {
				panic(err)
			}
			return tree
		}),
	}
}

// reference finds <name>, which stands for the section of that name.
var reference = regexp.MustCompile(`<\w+>`)

func (p pattern) matches(ws words) bool { return p.find(ws.String()) != nil }

// find returns the match and its groups, or nil. A pattern of hundreds of
// alternatives is slower than the model, so it runs only where it has a chance.
func (p pattern) find(text string) []string {
	if !holdsLiterals(text, p.tree()) {
		return nil
	}
	return p.compiled().FindStringSubmatch(text)
}

// holdsLiterals reports whether text holds, anywhere, all that some match must spell out.
func holdsLiterals(text string, re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return re.Flags&syntax.FoldCase != 0 || strings.Contains(text, string(re.Rune))
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return holdsLiterals(text, sub) })
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !holdsLiterals(text, sub) })
	}
	return true
}
