package telegram

import (
	"bufio"
	"html"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-telegram/bot/models"
	"github.com/rivo/uniseg"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"

	"gatebot/internal/platform/markdown"
)

var parser = goldmark.New(goldmark.WithExtensions(extension.Strikethrough, extension.Table)).Parser()

// render turns Markdown into a text and its entities. Unlike Telegram's own
// markup, these need no escaping, so no character in an answer can break them.
func render(md string) (string, []models.MessageEntity) {
	if isPlain(md) {
		return md, nil
	}
	return parse(md)
}

// isPlain reports whether md is one line of words, which parse would leave as it is.
func isPlain(md string) bool {
	first, _ := utf8.DecodeRuneInString(md)
	return unicode.IsLetter(first) && !strings.ContainsAny(md, "\\`*_~[<&\n\r") && md == strings.TrimSpace(md)
}

func parse(md string) (string, []models.MessageEntity) {
	r := renderer{source: []byte(md)}
	r.blocks(parser.Parse(text.NewReader(r.source)), "\n\n")
	return r.text.String(), r.entities
}

type renderer struct {
	source   []byte
	text     strings.Builder
	units    int // the length of text in UTF-16
	entities []models.MessageEntity
	indent   string // of the list item that is being written
	// Telegram allows no quote in a quote, and no code or link in a link.
	inQuote, inLink bool
}

func (r *renderer) write(s string) {
	r.text.WriteString(s)
	r.units += markdown.Len(s)
}

// span puts e over whatever body writes.
func (r *renderer) span(e models.MessageEntity, body func()) {
	e.Offset = r.units
	body()
	if e.Length = r.units - e.Offset; e.Length > 0 {
		r.entities = append(r.entities, e)
	}
}

func (r *renderer) style(kind models.MessageEntityType, n ast.Node) {
	r.span(models.MessageEntity{Type: kind}, func() { r.inlines(n) })
}

func (r *renderer) blocks(parent ast.Node, gap string) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n != parent.FirstChild() {
			r.write(gap + r.indent)
		}
		r.block(n)
	}
}

func (r *renderer) block(n ast.Node) {
	switch n := n.(type) {
	case *ast.Heading:
		r.style(models.MessageEntityTypeBold, n)
	case *ast.ThematicBreak:
		r.write("———")
	case *ast.FencedCodeBlock:
		r.pre(string(n.Language(r.source)), r.lines(n))
	case *ast.CodeBlock:
		r.pre("", r.lines(n))
	case *ast.HTMLBlock:
		r.write(r.lines(n))
		if n.HasClosure() {
			r.write("\n" + strings.TrimRight(string(n.ClosureLine.Value(r.source)), "\n"))
		}
	case *ast.LinkReferenceDefinition:
		r.write(r.lines(n))
	case *ast.Blockquote:
		r.quote(n)
	case *ast.List:
		r.list(n)
	case *gfm.Table:
		r.pre("", r.table(n))
	default:
		r.inlines(n)
	}
}

func (r *renderer) lines(n ast.Node) string {
	return strings.TrimRight(string(n.Lines().Value(r.source)), "\n")
}

func (r *renderer) pre(language, code string) {
	r.span(models.MessageEntity{Type: models.MessageEntityTypePre, Language: language}, func() { r.write(code) })
}

func (r *renderer) quote(n ast.Node) {
	if r.inQuote {
		r.blocks(n, "\n\n")
		return
	}
	r.inQuote = true
	r.span(models.MessageEntity{Type: models.MessageEntityTypeBlockquote}, func() { r.blocks(n, "\n\n") })
	r.inQuote = false
}

func (r *renderer) list(list *ast.List) {
	outer, number := r.indent, list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		if item != list.FirstChild() {
			r.write("\n" + outer)
		}
		if list.IsOrdered() {
			r.write(strconv.Itoa(number) + ". ")
			number++
		} else {
			r.write("• ")
		}
		r.indent = outer + "   "
		r.blocks(item, "\n")
	}
	r.indent = outer
}

// table lays a table out in columns, for a fixed-width font.
func (r *renderer) table(table ast.Node) string {
	var rows [][]string
	widths := map[int]int{}
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			inner := renderer{source: r.source, inLink: true} // so that addresses are spelt out
			inner.inlines(cell)
			widths[len(cells)] = max(widths[len(cells)], uniseg.StringWidth(inner.text.String()))
			cells = append(cells, inner.text.String())
		}
		rows = append(rows, cells)
	}
	lines := make([]string, len(rows))
	for i, cells := range rows {
		for j, cell := range cells {
			cells[j] += strings.Repeat(" ", widths[j]-uniseg.StringWidth(cell))
		}
		lines[i] = strings.TrimRight(strings.Join(cells, " | "), " ")
	}
	return strings.Join(lines, "\n")
}

func (r *renderer) inlines(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		r.inline(n)
	}
}

func (r *renderer) inline(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		if n.IsRaw() {
			r.write(string(n.Value(r.source)))
		} else {
			r.write(unescape(n.Value(r.source)))
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			r.write("\n" + r.indent)
		}
	case *ast.RawHTML:
		r.write(string(n.Segments.Value(r.source)))
	case *ast.AutoLink:
		r.write(string(n.Label(r.source)))
	case *ast.Link:
		r.link(n, unescape(n.Destination))
	case *ast.Image:
		r.link(n, unescape(n.Destination))
	case *ast.Emphasis:
		if n.Level == 1 {
			r.style(models.MessageEntityTypeItalic, n)
		} else {
			r.style(models.MessageEntityTypeBold, n)
		}
	case *gfm.Strikethrough:
		r.style(models.MessageEntityTypeStrikethrough, n)
	case *ast.CodeSpan:
		if r.inLink {
			r.inlines(n)
		} else {
			r.style(models.MessageEntityTypeCode, n)
		}
	}
}

// link makes a link of a web address, and spells out any other: behind a label,
// tg://user would notify someone, and a file's path would be refused.
func (r *renderer) link(n ast.Node, address string) {
	u, err := url.Parse(address)
	switch {
	case !n.HasChildren():
		r.write(address)
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || r.inLink:
		r.inlines(n)
		r.write(" (" + address + ")")
	default:
		r.inLink = true
		r.span(models.MessageEntity{Type: models.MessageEntityTypeTextLink, URL: address}, func() { r.inlines(n) })
		r.inLink = false
	}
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
