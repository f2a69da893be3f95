// Package markdown cuts long Markdown into pieces that each fit one chat
// message and still read well alone.
package markdown

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/rivo/uniseg"
)

// Split cuts md into pieces of at most limit UTF-16 units, none of them blank.
// It cuts between paragraphs and code blocks where it can, then between lines,
// words and characters. A code block that has to be cut is closed in one piece
// and reopened in the next. A limit below 2 counts as 2, the longest code point.
func Split(md string, limit int) []string {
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
	if i := strings.LastIndexByte(s[:end], '\n'); i > 0 {
		return i + 1
	}
	if i := strings.LastIndexAny(s[:end], " \t"); i > 0 {
		return i + 1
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

// fit returns the length in bytes of the longest start of s within limit units.
func fit(s string, limit int) int {
	for i, r := range s {
		if limit -= utf16.RuneLen(r); limit < 0 {
			return i
		}
	}
	return len(s)
}
