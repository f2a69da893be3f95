package scene

// Seeds keep the hashes of different kinds of n-gram apart.
const (
	seedWord = iota + 1
	seedShape
	seedLetters
	seedStem
	seedEdge
	seedOpening
	seedClosing
	seedClass
	seedOutline
	seedPair
	seedSkip
	seedForm
	seedNeighbour
)

// token returns what a word counts as. Names, numbers and links count only as
// such, so that nothing is learnt about any one of them.
func (w word) token() (h uint32, spelt bool) {
	switch {
	case w.class&inflected != 0:
		return hash(seedShape, "assistant's"), false
	case w.class&assistant != 0:
		return hash(seedShape, "assistant"), false
	case w.class&(member|kin) != 0:
		return hash(seedShape, "member"), false
	case w.class&firstName != 0:
		return hash(seedShape, "name"), false
	case w.kind == letters:
		return hash(seedWord, w.text), true
	}
	return pair(seedShape, uint32(w.kind)), false
}

// grams returns the hashes of a turn's n-grams: of letters, of words, and of
// word classes, which are the same in both languages.
func (t *reading) grams() []uint32 {
	if len(t.words) == 0 {
		return nil
	}
	g := make([]uint32, 0, 20*len(t.words)+8)
	edge := hash(seedEdge, "")
	word1, word2, class1, class2, opener := edge, edge, edge, edge, edge
	for i, w := range t.words {
		h, spelt := w.token()
		c := h
		if spelt {
			g = appendLetters(g, w.text)
			c = pair(seedClass, w.class.main())
		}
		// Words and pairs of them count twice, to hold their own among the letters.
		g = append(g, h, h, pair(word1, h), pair(word1, h), pair(word2+seedSkip, h))
		g = append(g, pair(word1+seedClass, c), pair(class1+seedWord, h), pair(seedOutline+class1, c), pair(pair(class2, class1), c))
		switch {
		case word1 == edge:
			opener = h
		case word2 == edge:
			g = append(g, pair(pair(seedOpening, word1), h))
		case w.class != 0:
			g = append(g, pair(seedPair+opener, c))
		}
		if i == 0 {
			g = append(g, pair(seedOpening, h), pair(seedOpening, c))
		}
		word1, word2, class1, class2 = h, word1, c, class1
		if w.pause == '?' {
			g = append(g, hash(seedEdge, "?"), pair(hash(seedEdge, "?"), opener))
		}
		if w.endsSentence() || i == len(t.words)-1 {
			g = append(g, pair(seedClosing, h), pair(seedClosing, c))
			word1, word2, class1, class2 = edge, edge, edge, edge
		}
	}
	return g
}

func (w word) endsSentence() bool {
	return w.pause == '.' || w.pause == '?' || w.pause == '!' || w.pause == '\n'
}

// appendLetters appends a word's stem and its runs of four letters, counting
// its two edges as letters.
func appendLetters(g []uint32, w string) []uint32 {
	var run uint64
	n := 0
	for _, r := range prefix(w, 16) {
		run = run<<16 | uint64(uint16(r))
		if n++; n >= 3 {
			g = append(g, pair(pair(seedLetters, uint32(run>>32)), uint32(run)))
		}
	}
	if n < 4 {
		return g
	}
	return append(g, hash(seedStem, prefix(w, stemLen)), pair(pair(seedEdge, uint32(run>>32)&0xffff), uint32(run)), pair(seedEdge, uint32(run)))
}
