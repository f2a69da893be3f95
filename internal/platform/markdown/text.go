package markdown

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// A Text is what people are to read, with the formatting set apart from it.
type Text struct {
	Plain string
	// Spans are in order of their start. Each comes before those inside it.
	Spans []Span
}

// A Span formats the bytes of Plain from Start to End.
type Span struct {
	Style      Style
	Start, End int
	// Detail is a Link's address, a CodeBlock's language or a Heading's "##".
	Detail string
}

// A Style is one kind of formatting.
type Style int

// The styles. No Quote is in another, and no Link or InlineCode is in a Link.
const (
	Bold Style = iota
	Italic
	Strikethrough
	Spoiler
	InlineCode
	CodeBlock
	Link
	Quote
	Heading
	// ListMarker covers an item's "• ", or its number if the list counts up by one.
	ListMarker
)

// Parse reads one message's worth of Markdown. Where a sign may be either markup
// or content, it is content.
func Parse(md string) Text {
	if isProse(md) {
		return Text{Plain: md}
	}
	return parse(md)
}

// isProse finds a line of plain sentences, as most short answers are.
func isProse(md string) bool {
	first, _ := utf8.DecodeRuneInString(md)
	return unicode.IsLetter(first) && !strings.HasSuffix(md, " ") && !strings.ContainsFunc(md, func(r rune) bool {
		return !unicode.IsLetter(r) && !strings.ContainsRune(" ,.?!:'0123456789", r)
	})
}

func parse(md string) Text {
	md = prepare(md)
	w := writer{source: mask(md), hasPlusLines: plusLine.MatchString(md)}
	w.blocks(blockParser.Parse(text.NewReader(w.source)))
	if w.plain.Len() == 0 && !strings.Contains(md, "<") {
		return Text{Plain: strings.TrimSpace(md)} // such as a lone "#"
	}
	return Text{w.plain.String(), w.spans}
}

var plusLine = regexp.MustCompile(`(?m)^\+ `)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// prepare does what must be done to a whole answer before it is cut.
func prepare(md string) string {
	return layOutTables(separateFences(lineEnds.Replace(strings.ToValidUTF8(md, "\uFFFD"))))
}

// A writer walks parsed Markdown and builds a Text.
type writer struct {
	source []byte
	plain  strings.Builder
	spans  []Span

	breaks                  int    // line breaks that are due before any more text
	indent                  string // of the list item that is being written
	href                    string // of the open <a> tag
	spokenTag               string // the name of the last tag that a sentence spoke of
	inQuote, inLink, inCell bool
	// hasPlusLines says that an item's "-" may be a minus, as among pros and cons.
	hasPlusLines bool
}

func (w *writer) write(s string) {
	if w.breaks > 0 {
		s = strings.TrimLeft(s, " ")
	}
	if s != "" {
		w.startLine()
		w.plain.WriteString(unmask(s))
	}
}

func (w *writer) startLine() {
	if w.breaks > 0 && w.plain.Len() > 0 {
		w.plain.WriteString(strings.Repeat("\n", w.breaks) + w.indent)
	}
	w.breaks = 0
}

// endLine makes n line breaks due.
func (w *writer) endLine(n int) { w.breaks = max(w.breaks, n) }

// span puts a style over whatever body writes.
func (w *writer) span(style Style, detail string, body func()) {
	w.startLine()
	i := len(w.spans)
	w.spans = append(w.spans, Span{Style: style, Start: w.plain.Len(), Detail: detail})
	body()
	if w.spans[i].End = w.plain.Len(); w.spans[i].End == w.spans[i].Start {
		w.spans = w.spans[:i]
	}
}

// emphasize is span, but keeps the signs around what is struck out in a table's
// cell, which has no styles.
func (w *writer) emphasize(style Style, body func()) {
	if style != Strikethrough || !w.inCell {
		w.span(style, "", body)
		return
	}
	w.write("~~")
	body()
	w.write("~~")
}

func (w *writer) blocks(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		w.separate(n)
		w.block(n)
	}
}

// separate starts a block on a new line, after a blank one if it had one.
func (w *writer) separate(n ast.Node) {
	switch previous := n.PreviousSibling(); {
	case previous == nil:
	case n.HasBlankPreviousLines(), ast.IsParagraph(n) && ast.IsParagraph(previous):
		w.endLine(2)
	default:
		w.endLine(1)
	}
}

func (w *writer) block(n ast.Node) {
	switch n := n.(type) {
	case *ast.Heading:
		w.span(Heading, strings.Repeat("#", n.Level), func() { w.inlines(n) })
	case *ast.ThematicBreak:
		w.write("———")
	case *ast.FencedCodeBlock:
		var info string
		if n.Info != nil {
			info = string(n.Info.Value(w.source))
		}
		w.codeBlock(splitInfo(info, string(n.Lines().Value(w.source))))
	case *ast.CodeBlock:
		w.codeBlock("", string(n.Lines().Value(w.source)))
	case *ast.Blockquote:
		w.quote(n)
	case *ast.List:
		w.list(n)
	default:
		w.inlines(n)
	}
}

var languageName = regexp.MustCompile(`^[A-Za-z][\w+#-]{0,19}$`)

// splitInfo takes what follows an opening fence for the code's language, or else
// for its first line.
func splitInfo(info, body string) (language, code string) {
	if info = strings.TrimSpace(info); info == "" || languageName.MatchString(info) && trimEnd(body) != "" {
		return info, body
	}
	return "", info + "\n" + body
}

func (w *writer) codeBlock(language, code string) {
	w.span(CodeBlock, language, func() { w.write(trimEnd(code)) })
}

func (w *writer) quote(n ast.Node) {
	if w.inQuote {
		w.blocks(n)
		return
	}
	w.inQuote = true
	w.span(Quote, "", func() { w.blocks(n) })
	w.inQuote = false
}

func (w *writer) list(list *ast.List) {
	outer, counted := w.indent, countsUp(list)
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		w.separate(item)
		w.indent = outer
		switch marker := markerOf(item) + " "; {
		case marker == "- " && w.hasPlusLines:
			w.write(marker)
		case !list.IsOrdered() && item.HasChildren():
			w.span(ListMarker, "", func() { w.write("• ") })
		case counted && item.HasChildren():
			w.span(ListMarker, "", func() { w.write(marker) })
		default:
			w.write(marker)
		}
		w.indent = outer + "   "
		w.blocks(item)
	}
	w.indent = outer
}
