package tokenizer

import (
	"cmp"
	"container/heap"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// none stands for a missing id or neighbour.
const none = -1

// A bpe model starts from a word's characters and joins neighbours, in the order
// of its list of merges.
type bpe struct {
	vocab   map[string]int64
	merges  map[[2]int64]merge
	unknown int64

	byteFallback, fuseUnknown, ignoreMerges bool
}

type merge struct {
	rank int
	id   int64
}

// A mergeSpec is written "a b" in old files and ["a", "b"] in new ones.
type mergeSpec [2]string

func (m *mergeSpec) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[2]string)(m))
	}
	var pair string
	err := json.Unmarshal(data, &pair)
	m[0], m[1], _ = strings.Cut(pair, " ")
	return err
}

func newBPE(s *modelSpec) (*bpe, error) {
	if s.Prefix != "" || s.Suffix != "" {
		return nil, errors.New("a BPE model with a subword prefix or suffix is not supported")
	}
	b := &bpe{
		merges: make(map[[2]int64]merge, len(s.Merges)), unknown: none,
		byteFallback: s.ByteFallback, fuseUnknown: s.FuseUnknown, ignoreMerges: s.IgnoreMerges,
	}
	if err := json.Unmarshal(s.Vocab, &b.vocab); err != nil {
		return nil, fmt.Errorf("its vocabulary is damaged: %w", err)
	}
	if id, ok := b.vocab[s.Unknown]; ok {
		b.unknown = id
	}
	for rank, m := range s.Merges {
		left, hasLeft := b.vocab[m[0]]
		right, hasRight := b.vocab[m[1]]
		joined, hasJoined := b.vocab[m[0]+m[1]]
		if !hasLeft || !hasRight || !hasJoined {
			return nil, fmt.Errorf("merge %d names a piece that its vocabulary lacks", rank)
		}
		b.merges[[2]int64{left, right}] = merge{rank, joined}
	}
	return b, nil
}

func (b *bpe) unknownID() int64 { return b.unknown }

// characters returns the ids of a word before any merge.
func (b *bpe) characters(word string) []int64 {
	ids := make([]int64, 0, len(word))
	for _, r := range word {
		id, ok := b.vocab[string(r)]
		switch {
		case ok:
			ids = append(ids, id)
		case b.byteFallback:
			for _, c := range []byte(string(r)) {
				ids = append(ids, b.vocab[fmt.Sprintf("<0x%02X>", c)])
			}
		case b.unknown == none, b.fuseUnknown && len(ids) > 0 && ids[len(ids)-1] == b.unknown:
		default:
			ids = append(ids, b.unknown)
		}
	}
	return ids
}

// appendIDs keeps the possible merges in a heap, since a word may be a whole
// message of emoji.
func (b *bpe) appendIDs(ids []int64, word string) []int64 {
	if id, ok := b.vocab[word]; ok && b.ignoreMerges {
		return append(ids, id)
	}
	parts := b.characters(word) // none where a part has joined the one before
	prev, next := make([]int, len(parts)+1), make([]int, len(parts))
	mergeAt := func(at int) (merge, bool) {
		if at == none || next[at] == len(parts) {
			return merge{}, false
		}
		m, ok := b.merges[[2]int64{parts[at], parts[next[at]]}]
		return m, ok
	}
	var queue candidates
	offer := func(at int) {
		if m, ok := mergeAt(at); ok {
			heap.Push(&queue, candidate{m, at})
		}
	}
	for i := range parts {
		prev[i], next[i] = i-1, i+1
		offer(i)
	}
	for len(queue) > 0 {
		c := heap.Pop(&queue).(candidate)
		if m, ok := mergeAt(c.at); !ok || m != c.merge {
			continue // an earlier merge took one of its halves
		}
		right := next[c.at]
		parts[c.at], parts[right] = c.id, none
		next[c.at], prev[next[right]] = next[right], c.at
		offer(prev[c.at])
		offer(c.at)
	}
	for at := 0; at < len(parts); at = next[at] {
		ids = append(ids, parts[at])
	}
	return ids
}

// A candidate is a merge of the part at some place with the next.
type candidate struct {
	merge
	at int
}

// candidates is a heap: lowest rank first, then leftmost.
type candidates []candidate

func (q candidates) Len() int      { return len(q) }
func (q candidates) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q candidates) Less(i, j int) bool {
	return cmp.Or(q[i].rank-q[j].rank, q[i].at-q[j].at) < 0
}
func (q *candidates) Push(c any) { *q = append(*q, c.(candidate)) }
func (q *candidates) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
