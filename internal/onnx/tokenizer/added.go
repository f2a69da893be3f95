package tokenizer

import (
	"slices"
	"strings"
	"unicode"
)

// An addedToken is cut out of the text whole, before the model sees the rest.
type addedToken struct {
	ID         int64  `json:"id"`
	Content    string `json:"content"`
	Special    bool   `json:"special"`
	Normalized bool   `json:"normalized"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"`
	StripRight bool   `json:"rstrip"`
}

// An addedSet holds tokens by their first byte, longest first.
type addedSet [256][]addedToken

func (s *addedSet) add(token addedToken) {
	if token.Content == "" {
		return
	}
	peers := &s[token.Content[0]]
	at, _ := slices.BinarySearchFunc(*peers, token, func(a, b addedToken) int { return len(b.Content) - len(a.Content) })
	*peers = slices.Insert(*peers, at, token)
}

// cut calls found for each token in text and gap for what lies between, in order.
func (s *addedSet) cut(text string, found func(id int64), gap func(string)) {
	done := 0
	for i := 0; i < len(text); {
		peers := s[text[i]]
		n := slices.IndexFunc(peers, func(t addedToken) bool { return strings.HasPrefix(text[i:], t.Content) })
		if n < 0 {
			i++
			continue
		}
		token, before := peers[n], text[done:i]
		if token.StripLeft {
			before = strings.TrimRightFunc(before, unicode.IsSpace)
		}
		if before != "" {
			gap(before)
		}
		found(token.ID)
		i += len(token.Content)
		if token.StripRight {
			i = len(text) - len(strings.TrimLeftFunc(text[i:], unicode.IsSpace))
		}
		done = i
	}
	if done < len(text) {
		gap(text[done:])
	}
}
