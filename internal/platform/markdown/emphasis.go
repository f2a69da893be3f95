package markdown

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// An emphasis is text between two runs of *, _, ~ or |.
type emphasis struct {
	ast.BaseInline
	style Style
}

var kindEmphasis = ast.NewNodeKind("ChatEmphasis")

func (e *emphasis) Kind() ast.NodeKind            { return kindEmphasis }
func (e *emphasis) Dump(source []byte, level int) { ast.DumpHelper(e, source, level, nil, nil) }

// emphasisParser is stricter than CommonMark's. Emphasis opens only where a word
// starts and closes only where one ends, so 3*4*5 and a/_b_/c are not markup.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*_~|") }

func (emphasisParser) Parse(_ ast.Node, r text.Reader, pc parser.Context) ast.Node {
	line, segment := r.PeekLine()
	c, n := line[0], 1
	for n < len(line) && line[n] == c {
		n++
	}
	before, run, after := r.PrecendingCharacter(), string(line[:n]), line[n:]
	d := parser.NewDelimiter(canOpen(before, run, after), canClose(before, run, after), n, c, sign{c, r.Source()})
	near := lastBytes(r.Source()[:segment.Start])
	switch next, _ := utf8.DecodeRune(after); {
	case run == "*" && unicode.IsDigit(next) && endsInNumber.Match(near): // 2 *3
		d.CanOpen = false
	case run == "**" && unicode.IsLetter(next) && boldWord.Match(near), // **5**kg
		run == "**" && before == ':' && inWord(next): // **Total:**60
		d.CanClose = true
	}
	if n > 3 || n != 2 && (c == '~' || c == '|') {
		d.CanOpen, d.CanClose = false, false
	}
	d.Segment = segment.WithStop(segment.Start + n)
	r.Advance(n)
	pc.PushDelimiter(d)
	return d
}

var (
	endsInNumber = regexp.MustCompile(`\d $`)
	boldWord     = regexp.MustCompile(`(^|\s)\*\*[\pL\d]+$`)
	endOfGlob    = regexp.MustCompile(`^(\.([^.]|$)|[_-]\w+\.\w)`) // *.txt, *_test.go
)

// lastBytes returns as much of the end of text as the patterns look at.
func lastBytes(text []byte) []byte { return text[max(0, len(text)-40):] }

func canOpen(before rune, run string, after []byte) bool {
	next, _ := utf8.DecodeRune(after)
	switch {
	case len(after) == 0, unicode.IsSpace(next), strings.ContainsRune(",;)]}", next):
		return false
	case before == next && !unicode.IsLetter(next): // "*"
		return false
	case run == "*" && endOfGlob.Match(after):
		return false
	case strings.ContainsRune("/-:", before): // **yes**/**no**, but not a glob
		return run == "**" && inWord(next)
	}
	return isEdge(before) || strings.ContainsRune(`([{"'>*_~|`, before)
}

func canClose(before rune, run string, after []byte) bool {
	next, size := utf8.DecodeRune(after)
	second, _ := utf8.DecodeRune(after[size:])
	switch {
	case unicode.IsSpace(before), strings.ContainsRune("([{", before):
		return false
	case before == next && !unicode.IsLetter(next) && next != '.':
		return false
	case next == '/':
		return run == "**"
	case next == '.': // not before a file's extension
		return !inWord(second)
	}
	return len(after) == 0 || isEdge(next) || strings.ContainsRune(`,;:!?)]}"'<-*_~|\`, next)
}

// inWord reports whether r is part of a word or number, in a script that has spaces.
func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// isEdge reports whether r sets a word off, and has no part in a formula or path.
func isEdge(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxASCII && !isMask(r) && !inWord(r) && !unicode.In(r, unicode.No, unicode.Sm)
}

// A sign is what an emphasis is written with, and the text that it stands in.
type sign struct {
	char   byte
	source []byte
}

func (s sign) IsDelimiter(b byte) bool { return b == s.char }

// CanOpenCloser takes two runs that are content out of play, so that neither pairs with a third.
func (s sign) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	if opener.Char != closer.Char || !closer.CanClose {
		return false
	}
	from, to := opener.Segment, closer.Segment
	if isContent(lastBytes(s.source[:from.Start]), string(from.Value(s.source)), s.source[from.Stop:to.Start], s.source[to.Stop:]) {
		opener.CanOpen, closer.CanClose = false, false
	}
	return closer.CanClose
}

func (s sign) OnMatch(length int) ast.Node {
	switch {
	case s.char == '~':
		return &emphasis{style: Strikethrough}
	case s.char == '|':
		return &emphasis{style: Spoiler}
	case length == 1:
		return &emphasis{style: Italic}
	}
	return &emphasis{style: Bold}
}
