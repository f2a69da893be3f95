package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// unknownPenalty makes a character with no piece dearer than the rarest piece.
const unknownPenalty = 10

// A unigram model spells a word with the pieces whose scores have the highest sum.
type unigram struct {
	pieces  trie
	unknown node
}

func newUnigram(s *modelSpec) (*unigram, error) {
	if s.ByteFallback {
		return nil, errors.New("a Unigram model with byte_fallback is not supported")
	}
	var vocab [][2]any
	if err := json.Unmarshal(s.Vocab, &vocab); err != nil {
		return nil, fmt.Errorf("its vocabulary is damaged: %w", err)
	}
	if s.UnknownID < 0 {
		return nil, errors.New("its unk_id is negative")
	}
	pieces, unknown := make([]piece, len(vocab)), node{id: s.UnknownID}
	for id, entry := range vocab {
		text, isText := entry[0].(string)
		score, isScore := entry[1].(float64)
		if !isText || !isScore {
			return nil, fmt.Errorf("entry %d of its vocabulary is not a piece and a score", id)
		}
		pieces[id] = piece{text, int32(id), score}
		unknown.score = min(unknown.score, score-unknownPenalty)
	}
	return &unigram{newTrie(pieces), unknown}, nil
}

func (u *unigram) unknownID() int64 { return int64(u.unknown.id) }

// A spelling is the best way found to reach some byte of a word.
type spelling struct {
	found bool
	score float64
	from  int   // where its last piece starts
	id    int64 // and which that is
}

func (u *unigram) appendIDs(ids []int64, word string) []int64 {
	best := make([]spelling, len(word)+1)
	for start := range word {
		at := &u.pieces.nodes[0]
		for i, char := range word[start:] {
			at = u.pieces.child(at, char)
			p, end := at, start+i+utf8.RuneLen(char)
			if i == 0 && (p == nil || p.id == none) {
				p = &u.unknown
			}
			if p != nil && p.id != none {
				if score := best[start].score + p.score; !best[end].found || score > best[end].score {
					best[end] = spelling{true, score, start, int64(p.id)}
				}
			}
			if at == nil {
				break
			}
		}
	}

	first := len(ids)
	for end := len(word); end > 0; end = best[end].from {
		id := best[end].id
		if fuses := id == u.unknownID() && len(ids) > first && ids[len(ids)-1] == id; !fuses {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[first:])
	return ids
}
