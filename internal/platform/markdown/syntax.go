package markdown

import (
	"regexp"
	"strconv"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The syntax is CommonMark, less whatever would swallow content in a chat:
// underlined headings ("=====" under a sum), link definitions and HTML blocks.
var (
	blockParser = newParser(
		unless{parser.NewThematicBreakParser(), regexp.MustCompile(`^\s*\* \* \* \*`)}, // cron
		// The signs of a sum written in a column, and cron again.
		unless{parser.NewListParser(), regexp.MustCompile(`^\s*(\+|[-*][\d.,\s]*$|\* [*\d]\S* [*\d])`)},
		markedItems{parser.NewListItemParser()},
		parser.NewCodeBlockParser(),
		unless{parser.NewATXHeadingParser(), regexp.MustCompile(`^\s*# of `)},
		parser.NewFencedCodeBlockParser(),
		// ">5", ">=", ">>>" and "> 5 kg", but not a quoted list.
		unless{parser.NewBlockquoteParser(), regexp.MustCompile(`^\s*>([=\d$€£(:_.<-]|>>| [$€£]?\d+([^\d.)]|\.\d|$))`)},
	)
	cellParser = newParser()
)

func newParser(blocks ...parser.BlockParser) parser.Parser {
	var ranked []util.PrioritizedValue
	for i, p := range append(blocks, parser.NewParagraphParser()) {
		ranked = append(ranked, util.Prioritized(p, i))
	}
	return parser.NewParser(parser.WithBlockParsers(ranked...), parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 0),
		util.Prioritized(parser.NewLinkParser(), 1),
		util.Prioritized(parser.NewAutoLinkParser(), 2),
		util.Prioritized(parser.NewRawHTMLParser(), 3),
		util.Prioritized(emphasisParser{}, 4),
	))
}

// unless is a parser that opens no block on a line that matches.
type unless struct {
	parser.BlockParser
	content *regexp.Regexp
}

func (u unless) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := r.PeekLine(); u.content.Match(line) {
		return nil, parser.NoChildren
	}
	return u.BlockParser.Open(parent, r, pc)
}

// markedItems is a parser of list items that keeps each one's own marker.
type markedItems struct{ parser.BlockParser }

var firstWord = regexp.MustCompile(`\S+`)

func (m markedItems) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := r.PeekLine()
	item, state := m.BlockParser.Open(parent, r, pc)
	if item != nil {
		item.SetAttributeString("marker", string(firstWord.Find(line)))
	}
	return item, state
}

func markerOf(item ast.Node) string {
	marker, _ := item.AttributeString("marker")
	return marker.(string)
}

// countsUp reports whether a list's numbers are those that Markdown would give it.
func countsUp(list *ast.List) bool {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		if markerOf(item) != strconv.Itoa(number)+"." {
			return false
		}
		number++
	}
	return true
}
