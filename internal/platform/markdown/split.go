// Package markdown reads an agent's Markdown for both platforms, and cuts it into
// pieces that each fit one chat message. It may drop formatting, never content.
package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Pieces cuts md so that no piece's size is over limit. size measures a piece as
// the platform will get it, and gives 0 for one that would show nothing.
func Pieces(md string, limit int, size func(piece string) int) []string {
	md = prepare(md)
	for room := limit; ; {
		largest := 0
		pieces := slices.DeleteFunc(split(md, room), func(piece string) bool {
			n := size(piece)
			largest = max(largest, n)
			return n == 0
		})
		if largest <= limit || room <= 2 {
			return pieces
		}
		room = max(room/2, room*limit/largest*19/20)
	}
}

// split cuts md into pieces of at most limit UTF-16 units, none of them blank.
// It cuts between paragraphs and code blocks where it can, then between lines,
// words and characters. A code block that has to be cut is closed in one piece
// and reopened in the next. A limit below 2 counts as 2, the longest code point.
func split(md string, limit int) []string {
	p := packer{limit: max(limit, 2)}
	for _, b := range blocks(md) {
		if Len(trimEnd(b.text)) <= p.limit {
			p.add(b.text)
			continue
		}
		for _, part := range b.cut(p.limit) {
			p.flush()
			p.add(part)
		}
	}
	p.flush()
	return p.pieces
}

// Len returns the length of s in UTF-16 units, as chat platforms count it.
func Len(s string) int {
	n := 0
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// A packer joins parts that each fit into as few pieces as it can.
type packer struct {
	limit  int
	pieces []string
	piece  strings.Builder
	size   int
}

func (p *packer) add(part string) {
	if p.size+Len(trimEnd(part)) > p.limit {
		p.flush()
	}
	p.piece.WriteString(part)
	p.size += Len(part)
}

func (p *packer) flush() {
	if piece := strings.TrimLeft(trimEnd(p.piece.String()), "\r\n"); piece != "" {
		p.pieces = append(p.pieces, piece)
	}
	p.piece.Reset()
	p.size = 0
}

func trimEnd(s string) string {
	return strings.TrimRightFunc(s, unicode.IsSpace)
}

// cutText cuts s into parts of at most limit units that add up to s.
func cutText(s string, limit int) []string {
	var parts []string
	for s != "" {
		n := bestCut(s, limit)
		parts = append(parts, s[:n])
		s = s[n:]
	}
	return parts
}

// bestCut returns how many bytes of s to put in a part of limit units.
func bestCut(s string, limit int) int {
	end := fit(s, limit)
	if end == len(s) {
		return end
	}
	if n := lineCut(s, end); n > 0 {
		return n
	}
	if n := wordCut(s, end); n > 0 {
		return n
	}
	// A flag or an accented letter is several code points. One past the end is
	// enough to tell whether the last of them goes on.
	rest, state, n := s[:min(len(s), end+4)], -1, 0
	for {
		var cluster string
		cluster, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if n+len(cluster) > end {
			break
		}
		n += len(cluster)
	}
	if n == 0 {
		return end
	}
	return n
}

// lineCut returns the start of a line of s no later than end, or 0. It prefers one
// that is not indented, which would read as code at the start of a piece.
func lineCut(s string, end int) int {
	last := strings.LastIndexByte(s[:end], '\n')
	for i := last; i > end/2; i = strings.LastIndexByte(s[:i], '\n') {
		if s[i+1] != ' ' && s[i+1] != '\t' {
			return i + 1
		}
	}
	if last > 0 {
		return last + 1
	}
	return 0
}

// wordCut returns the start of a word of s no later than end, or 0. It prefers one
// that breaks no markup, and is no sign, which could be markup at the start of a piece.
func wordCut(s string, end int) int {
	const tries = 30
	whole := Parse(s[:min(len(s), 2*end)]).Plain
	last := strings.LastIndexAny(s[:end], " \t")
	for i, n := last, 0; i > 0 && n < tries; i, n = strings.LastIndexAny(s[:i], " \t"), n+1 {
		if next, _ := utf8.DecodeRuneInString(s[i+1:]); inWord(next) && strings.HasPrefix(whole, Parse(s[:i]).Plain) {
			return i + 1
		}
	}
	if last > 0 {
		return last + 1
	}
	return 0
}

// fit returns the length in bytes of the longest start of s within limit units.
func fit(s string, limit int) int {
	for i, r := range s {
		if limit -= utf16.RuneLen(r); limit < 0 {
			return i
		}
	}
	return len(s)
}
