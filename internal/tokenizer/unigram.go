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
	pieces  map[string]piece
	longest int // characters in the longest piece
	unknown piece
}

type piece struct {
	id    int64
	score float64
}

func newUnigram(s *modelSpec) (*unigram, error) {
	if s.ByteFallback {
		return nil, errors.New("a Unigram model with byte_fallback is not supported")
	}
	var vocab [][2]any
	if err := json.Unmarshal(s.Vocab, &vocab); err != nil {
		return nil, fmt.Errorf("its vocabulary is damaged: %w", err)
	}
	u := &unigram{pieces: make(map[string]piece, len(vocab)), unknown: piece{id: s.UnknownID}}
	for id, entry := range vocab {
		text, isText := entry[0].(string)
		score, isScore := entry[1].(float64)
		if !isText || !isScore {
			return nil, fmt.Errorf("entry %d of its vocabulary is not a piece and a score", id)
		}
		u.pieces[text] = piece{int64(id), score}
		u.longest = max(u.longest, utf8.RuneCountInString(text))
		u.unknown.score = min(u.unknown.score, score-unknownPenalty)
	}
	return u, nil
}

func (u *unigram) unknownID() int64 { return u.unknown.id }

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
		for end, length := start, 1; end < len(word) && length <= max(u.longest, 1); length++ {
			_, size := utf8.DecodeRuneInString(word[end:])
			end += size
			p, ok := u.pieces[word[start:end]]
			if !ok {
				if length > 1 {
					continue
				}
				p = u.unknown
			}
			if score := best[start].score + p.score; !best[end].found || score > best[end].score {
				best[end] = spelling{true, score, start, p.id}
			}
		}
	}

	first := len(ids)
	for end := len(word); end > 0; end = best[end].from {
		id := best[end].id
		if fuses := id == u.unknown.id && len(ids) > first && ids[len(ids)-1] == id; !fuses {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[first:])
	return ids
}
