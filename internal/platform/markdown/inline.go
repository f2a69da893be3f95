package markdown

import (
	"bufio"
	"html"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	goldhtml "github.com/yuin/goldmark/renderer/html"
)

func (w *writer) inlines(parent ast.Node) { w.siblings(parent.FirstChild(), nil) }

// siblings writes the nodes from first up to stop.
func (w *writer) siblings(first, stop ast.Node) {
	for n := first; n != stop; n = n.NextSibling() {
		if name, end := w.findElement(n, stop); end != nil {
			w.element(name, n, end)
			n = end
		} else {
			w.inline(n)
		}
	}
}

func (w *writer) inline(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		if n.IsRaw() {
			w.write(strings.ReplaceAll(string(n.Value(w.source)), "\n", " "))
		} else {
			w.write(unescape(n.Value(w.source)))
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			w.endLine(1)
		}
	case *ast.RawHTML:
		w.tag(w.readTag(n))
	case *ast.AutoLink:
		w.autoLink(n)
	case *ast.Link:
		w.link(n, unescape(n.Destination), unescape(n.Title))
	case *ast.Image:
		w.link(n, unescape(n.Destination), unescape(n.Title))
	case *emphasis:
		w.emphasize(n.style, func() { w.inlines(n) })
	case *ast.CodeSpan:
		w.code(func() { w.inlines(n) })
	}
}

func (w *writer) code(body func()) {
	if w.inLink {
		body()
	} else {
		w.span(InlineCode, "", body)
	}
}

func (w *writer) autoLink(n *ast.AutoLink) {
	switch address := string(n.Label(w.source)); {
	case isWeb(address) && !w.inLink:
		w.span(Link, unmask(address), func() { w.write(address) })
	case n.AutoLinkType == ast.AutoLinkEmail, strings.Contains(address, "://"):
		w.write(address)
	default: // as in list<std::string>
		w.write("<" + address + ">")
	}
}

// link makes a link of a web address, and spells out any other: behind a label,
// tg://user would notify someone, and a file's path would be refused.
func (w *writer) link(n ast.Node, address, title string) {
	last, _ := utf8.DecodeLastRuneInString(w.plain.String())
	switch {
	case !isWeb(address) && w.breaks == 0 && (inWord(last) || last == ']'): // as in handlers[0](x)
		w.write("[")
		w.inlines(n)
		w.write("](" + address + ")")
	case !n.HasChildren():
		w.write(address)
	case !isWeb(address) || w.inLink:
		w.inlines(n)
		w.write(" (" + address + ")")
	default:
		w.inLink = true
		w.span(Link, unmask(address), func() { w.inlines(n) })
		w.inLink = false
	}
	if title != "" {
		w.write(" (" + title + ")")
	}
}

// isWeb reports whether both platforms take address as the target of a link.
func isWeb(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && strings.Contains(u.Hostname(), ".")
}

// unescape resolves Markdown's backslashes and character references, which
// goldmark does only on the way to HTML.
func unescape(source []byte) string {
	if !strings.ContainsAny(string(source), `\&`) {
		return string(source)
	}
	var escaped strings.Builder
	w := bufio.NewWriterSize(&escaped, len(source))
	goldhtml.DefaultWriter.Write(w, source)
	_ = w.Flush() // a Builder cannot fail
	return html.UnescapeString(escaped.String())
}
