package markdown

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"
)

var (
	// htmlTag wants a value for each attribute, which "a<b and c>d" lacks.
	htmlTag       = regexp.MustCompile(`^<(/?)(\w+)(?:\s+(?:open|[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)))*\s*/?>$`)
	htmlAttribute = regexp.MustCompile(`\s(href|src|alt)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))`)

	blockTags = strings.Fields("p div pre blockquote center details summary section article figure figcaption " +
		"ul ol li dl dt dd table caption thead tbody tfoot tr h1 h2 h3 h4 h5 h6 html head body")
	inlineTags = strings.Fields("a b strong i em u ins s del strike code kbd samp tt mark small big span font " +
		"sub sup abbr cite q td th br hr img")
)

// tag writes what stands for the HTML tag that starts at byte pos of the source.
// One that only formats is dropped. One that a sentence speaks of is shown as
// code, and what is no HTML at all, like List<String>, is text.
func (w *writer) tag(raw string, pos int) {
	parts := htmlTag.FindStringSubmatch(raw)
	if parts == nil {
		w.otherTag(raw)
		return
	}
	closes, name := parts[1] != "", strings.ToLower(parts[2])
	before, after := w.source[:pos], w.source[pos+len(raw):]
	paired := closes && bytes.Contains(before, []byte("<"+parts[2])) || !closes && bytes.Contains(after, []byte("</"+parts[2]))
	isBlock := slices.Contains(blockTags, name)
	// Its partner may be in another message.
	atLineEdge := isBlock && (pos == 0 || bytes.HasSuffix(before, []byte("\n")) || bytes.HasSuffix(before, []byte(">")) ||
		closes && (len(after) == 0 || after[0] == '\n'))
	inSentence := bytes.HasSuffix(before, []byte(" ")) && followedByWord.Match(after) && !w.inCell
	void := (name == "br" || name == "hr") && !inSentence || name == "img" && strings.Contains(raw, "src")
	switch {
	case !isBlock && !slices.Contains(inlineTags, name), len(name) == 1 && name != parts[2] && !paired: // Box<A>
		w.write(raw)
	case !paired && !atLineEdge && !void:
		w.code(func() { w.write(raw) })
	case closes:
		w.closeTag(name)
	default:
		w.openTag(name, raw)
	}
}

var followedByWord = regexp.MustCompile(`^( (tags?|element|to|for|in|is|or|and|тег|для|или)[\s.,]|[.,])`)

func (w *writer) otherTag(raw string) {
	if strings.HasPrefix(raw, "<!") {
		w.code(func() { w.write(strings.ReplaceAll(raw, "\n", " ")) })
	} else {
		w.write(raw)
	}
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
	case "sup": // 10<sup>2</sup> is not 102
		w.write("^")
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
