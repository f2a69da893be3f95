package tokenizer

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A trie holds a vocabulary by character, with its root first. An inference
// leaves the processor's caches cold, so what counts is how few places a lookup
// touches: siblings lie side by side, and their descendants just after them.
type trie []node

type node struct {
	char        rune
	id          int32 // none, unless a piece ends here
	first, last int32 // its children are trie[first:last], sorted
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
	t := trie{{id: none}}
	t.fill(0, pieces, 0)
	return slices.Clone(t) // without the spare capacity
}

// fill puts pieces under the node at, which spells their first depth bytes.
func (t *trie) fill(at int, pieces []piece, depth int) {
	for ; len(pieces) > 0 && len(pieces[0].text) == depth; pieces = pieces[1:] {
		(*t)[at].id, (*t)[at].score = pieces[0].id, pieces[0].score
	}
	first := len(*t)
	var starts []int // of each child's pieces
	for i, p := range pieces {
		if char, _ := utf8.DecodeRuneInString(p.text[depth:]); i == 0 || char != (*t)[len(*t)-1].char {
			*t, starts = append(*t, node{char: char, id: none}), append(starts, i)
		}
	}
	(*t)[at].first, (*t)[at].last = int32(first), int32(len(*t))
	starts = append(starts, len(pieces))
	for i := range len(starts) - 1 {
		t.fill(first+i, pieces[starts[i]:starts[i+1]], depth+utf8.RuneLen((*t)[first+i].char))
	}
}

// child returns the node that continues n with char, or nil.
func (t trie) child(n *node, char rune) *node {
	children := t[n.first:n.last]
	i, found := slices.BinarySearchFunc(children, char, func(c node, char rune) int { return int(c.char - char) })
	if !found {
		return nil
	}
	return &children[i]
}
