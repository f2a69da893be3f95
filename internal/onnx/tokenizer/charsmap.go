package tokenizer

import (
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A charsmap is SentencePiece's precompiled normalizer: a double-array trie
// whose leaves point into a list of NUL-terminated replacements.
type charsmap struct {
	trie         []uint32
	replacements string
}

func newCharsmap(data []byte) (normalizer, error) {
	damaged := errors.New("its precompiled_charsmap is damaged")
	if len(data) < 4 {
		return nil, damaged
	}
	size, data := binary.LittleEndian.Uint32(data), data[4:]
	if size < 4 || uint64(size) > uint64(len(data)) {
		return nil, damaged
	}
	m := &charsmap{trie: make([]uint32, size/4), replacements: string(data[size:])}
	for i := range m.trie {
		m.trie[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return m.normalize, nil
}

// normalize replaces a short grapheme cluster whole, and any other one character
// by character. That is not quite what SentencePiece does, but the reference does it.
func (m *charsmap) normalize(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for text != "" {
		cluster := firstCluster(text)
		text = text[len(cluster):]
		if len(cluster) < 6 {
			if replacement, ok := m.lookup(cluster); ok {
				out.WriteString(replacement)
				continue
			}
		}
		for _, r := range cluster {
			if replacement, ok := m.lookup(string(r)); ok {
				out.WriteString(replacement)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}

// firstCluster skips Unicode's tables between two characters that never join.
func firstCluster(text string) string {
	plain := func(r rune) bool { return ' ' <= r && r <= '~' || 'Ѐ' <= r && r <= 'џ' }
	first, size := utf8.DecodeRuneInString(text)
	if next, _ := utf8.DecodeRuneInString(text[size:]); size == len(text) || plain(first) && plain(next) {
		return text[:size]
	}
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(text, -1)
	return cluster
}

// lookup returns the replacement for the shortest prefix of key that has one.
func (m *charsmap) lookup(key string) (string, bool) {
	const hasLeaf, isLeaf = 1 << 8, 1 << 31
	at := childOffset(m.trie[0])
	for i := 0; i < len(key) && key[i] != 0; i++ {
		at ^= uint32(key[i])
		unit := m.unit(at)
		if unit&(isLeaf|0xFF) != uint32(key[i]) {
			break
		}
		at ^= childOffset(unit)
		if unit&hasLeaf != 0 {
			start := min(int(m.unit(at)&^isLeaf), len(m.replacements))
			replacement, _, _ := strings.Cut(m.replacements[start:], "\x00")
			return replacement, true
		}
	}
	return "", false
}

func (m *charsmap) unit(at uint32) uint32 {
	if at >= uint32(len(m.trie)) {
		return 0
	}
	return m.trie[at]
}

func childOffset(unit uint32) uint32 { return unit >> 10 << (unit & 512 >> 6) }
