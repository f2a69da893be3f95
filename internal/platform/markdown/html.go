package markdown

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

var (
	// htmlTag wants a value for all but a few attributes, which "a<b and c>d" lacks.
	htmlTag       = regexp.MustCompile(`^<(/?)([\w-]+)(?:\s+(?:open|expandable|checked|disabled|controls|nowrap|[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)))*\s*/?>$`)
	htmlAttribute = regexp.MustCompile(`\s(href|src|alt)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))`)

	blockTags = strings.Fields("p div pre blockquote center details summary section article figure figcaption " +
		"ul ol li dl dt dd table caption thead tbody tfoot tr h1 h2 h3 h4 h5 h6 html head body")
	inlineTags = strings.Fields("a b strong i em u ins s del strike code kbd samp tt mark small big span font " +
		"sub sup abbr cite q td th br hr img")
)

// A tag is something in angle brackets, with the source around it.
type tag struct {
	raw           string
	before, after []byte
	// name is as written. It is empty if raw does not have the form of a tag.
	name   string
	closes bool
}

func (w *writer) readTag(n *ast.RawHTML) tag {
	first, last := n.Segments.At(0), n.Segments.At(n.Segments.Len()-1)
	t := tag{raw: string(n.Segments.Value(w.source)), before: w.source[:first.Start], after: w.source[last.Stop:]}
	if parts := htmlTag.FindStringSubmatch(t.raw); parts != nil {
		t.closes, t.name = parts[1] != "", parts[2]
	}
	return t
}

func (t tag) hasPartner() bool {
	if t.closes {
		return bytes.Contains(t.before, []byte("<"+t.name))
	}
	return bytes.Contains(t.after, []byte("</"+t.name))
}

// atLineEdge reports whether t stands where a page's layout would have it.
func (t tag) atLineEdge() bool {
	return len(t.before) == 0 || bytes.HasSuffix(t.before, []byte("\n")) || bytes.HasSuffix(t.before, []byte(">")) ||
		t.closes && (len(t.after) == 0 || t.after[0] == '\n')
}

var sentenceGoesOn = regexp.MustCompile(`^( (tags?|element|to|for|in|is|of|or|and|тег|для|или|и|—)[\s.,]|[.,:](\s|$)|\.\.\.|…)`)

// isSubject reports whether t is a word of a sentence.
func (t tag) isSubject() bool {
	return !t.closes && sentenceGoesOn.Match(t.after) && (bytes.HasSuffix(t.before, []byte(" ")) || t.atLineEdge() && !t.hasPartner())
}

// tag writes what stands for a tag. One that only formats is dropped. One that a
// sentence speaks of, or that a chat has nothing for, is shown as code. What is no
// HTML at all, like List<String>, is text.
func (w *writer) tag(t tag) {
	name := strings.ToLower(t.name)
	isBlock := slices.Contains(blockTags, name)
	known := isBlock || slices.Contains(inlineTags, name)
	void := name == "br" || name == "hr" || name == "img" && strings.Contains(t.raw, "src")
	paired := name != "" && t.hasPartner()
	isHTML := known && name == t.name || void || paired || strings.Contains(t.raw, `="`) || strings.HasPrefix(t.raw, "<!")
	switch {
	case !isHTML:
		w.write(t.raw)
	case t.isSubject() && (!void || !w.inCell && !t.atLineEdge() && name != "img"):
		w.spokenTag = name
		w.showTag(t)
	case t.closes && name == w.spokenTag:
		w.spokenTag = ""
		w.showTag(t)
	case !known, !paired && !void && (!isBlock || !t.atLineEdge()): // a block's partner may be in another message
		w.showTag(t)
	case t.closes:
		w.closeTag(name)
	default:
		w.openTag(name, t.raw)
	}
}

func (w *writer) showTag(t tag) {
	w.code(func() { w.write(strings.ReplaceAll(t.raw, "\n", " ")) })
}

func (w *writer) openTag(name, raw string) {
	attributes := map[string]string{}
	for _, a := range htmlAttribute.FindAllStringSubmatch(raw, -1) {
		attributes[a[1]] = html.UnescapeString(a[2] + a[3] + a[4])
	}
	if slices.Contains(blockTags, name) || name == "hr" {
		w.endLine(1)
	}
	switch name {
	case "br":
		w.breaks++
	case "li":
		w.write("• ")
	case "td", "th":
		if w.breaks == 0 {
			w.write(" | ")
		}
	case "sub":
		if plain := w.plain.String(); strings.TrimRight(plain, "0123456789") != plain {
			w.write("_")
		}
	case "a":
		w.href = attributes["href"]
	case "img":
		w.write(strings.TrimSpace(attributes["alt"] + " " + attributes["src"]))
	}
}

func (w *writer) closeTag(name string) {
	if slices.Contains(blockTags, name) {
		w.endLine(1)
	}
	if name == "a" && !strings.HasSuffix(w.plain.String(), w.href) {
		w.write(" (" + w.href + ")")
	}
}
