package tokenizer

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A trie holds a vocabulary by character, with its root first. An inference
// leaves the processor's caches cold, so what counts is how few places a lookup
// touches: siblings lie side by side, and their descendants just after them.
type trie struct {
	nodes []node
	chars []rune // the one that leads to each node
}

type node struct {
	id          int32 // none, unless a piece ends here
	first, last int32 // its children are nodes[first:last], in the order of their characters
	score       float64
}

type piece struct {
	text  string
	id    int32
	score float64
}

// newTrie reorders pieces. Of two with the same text, the later counts.
func newTrie(pieces []piece) trie {
	slices.SortFunc(pieces, func(a, b piece) int {
		if order := strings.Compare(a.text, b.text); order != 0 {
			return order
		}
		return int(a.id - b.id)
	})
	t := trie{[]node{{id: none}}, []rune{0}}
	t.fill(0, pieces, 0)
	return t
}

// fill puts pieces under the node at, which spells their first depth bytes.
func (t *trie) fill(at int, pieces []piece, depth int) {
	for ; len(pieces) > 0 && len(pieces[0].text) == depth; pieces = pieces[1:] {
		t.nodes[at].id, t.nodes[at].score = pieces[0].id, pieces[0].score
	}
	first := len(t.nodes)
	var starts []int // of each child's pieces
	for i, p := range pieces {
		if char, _ := utf8.DecodeRuneInString(p.text[depth:]); i == 0 || char != t.chars[len(t.chars)-1] {
			t.nodes, t.chars, starts = append(t.nodes, node{id: none}), append(t.chars, char), append(starts, i)
		}
	}
	t.nodes[at].first, t.nodes[at].last = int32(first), int32(len(t.nodes))
	starts = append(starts, len(pieces))
	for i := range len(starts) - 1 {
		t.fill(first+i, pieces[starts[i]:starts[i+1]], depth+utf8.RuneLen(t.chars[first+i]))
	}
}

// child returns the node that continues n with char, or nil.
func (t *trie) child(n *node, char rune) *node {
	i, found := slices.BinarySearch(t.chars[n.first:n.last], char)
	if !found {
		return nil
	}
	return &t.nodes[int(n.first)+i]
}
