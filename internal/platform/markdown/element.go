package markdown

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
)

var tagStyles = map[string]Style{
	"b": Bold, "strong": Bold, "i": Italic, "em": Italic,
	"s": Strikethrough, "del": Strikethrough, "strike": Strikethrough, "tg-spoiler": Spoiler,
}

// findElement returns the tag before stop that closes n, if n opens a style or an exponent.
func (w *writer) findElement(n, stop ast.Node) (name string, end ast.Node) {
	raw, ok := n.(*ast.RawHTML)
	if !ok {
		return "", nil
	}
	open := w.readTag(raw)
	name = strings.ToLower(open.name)
	if _, styles := tagStyles[name]; !styles && name != "sup" || open.closes || open.isSubject() {
		return "", nil
	}
	for end = n.NextSibling(); end != stop; end = end.NextSibling() {
		if raw, ok := end.(*ast.RawHTML); ok && strings.EqualFold(string(raw.Segments.Value(w.source)), "</"+name+">") {
			return name, end
		}
	}
	return "", nil
}

var (
	noExponent   = regexp.MustCompile(`^(st|nd|rd|th|\[\d+\]|[®™*])<`)
	longExponent = regexp.MustCompile(`^[^<]+[-+*/ ][^<]`)
)

// element writes what lies between two tags.
func (w *writer) element(name string, open, end ast.Node) {
	body := func() { w.siblings(open.NextSibling(), end) }
	switch inside := w.readTag(open.(*ast.RawHTML)).after; {
	case name != "sup":
		w.emphasize(tagStyles[name], body)
	case noExponent.Match(inside):
		body()
	case longExponent.Match(inside):
		w.write("^(")
		body()
		w.write(")")
	default: // 10<sup>2</sup> is not 102
		w.write("^")
		body()
	}
}
