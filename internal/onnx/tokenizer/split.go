package tokenizer

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A splitter cuts a segment into words. atStart says that nothing precedes it.
type splitter func(segment string, atStart bool) []string

type splitterSpec struct {
	Type          string          `json:"type"`
	Steps         []*splitterSpec `json:"pretokenizers"`
	Replacement   string          `json:"replacement"`
	PrependScheme string          `json:"prepend_scheme"`
	// These three are true when absent.
	PrefixSpace *bool `json:"add_prefix_space"`
	Split       *bool `json:"split"`
	UseRegex    *bool `json:"use_regex"`
}

func on(flag *bool) bool { return flag == nil || *flag }

func (s *splitterSpec) build() (splitter, error) {
	switch {
	case s == nil:
		return func(segment string, _ bool) []string { return []string{segment} }, nil
	case s.Type == "Sequence":
		return s.sequence()
	case s.Type == "WhitespaceSplit":
		return func(segment string, _ bool) []string { return strings.Fields(segment) }, nil
	case s.Type == "Metaspace" && s.Replacement != "":
		return s.metaspace, nil
	case s.Type == "ByteLevel":
		return s.byteLevel, nil
	}
	return nil, fmt.Errorf("the pre-tokenizer %q is not supported", s.Type)
}

func (s *splitterSpec) sequence() (splitter, error) {
	steps := make([]splitter, len(s.Steps))
	for i, step := range s.Steps {
		var err error
		if steps[i], err = step.build(); err != nil {
			return nil, err
		}
	}
	return func(segment string, atStart bool) []string {
		words := []string{segment}
		for _, step := range steps {
			var finer []string
			for i, word := range words {
				finer = append(finer, step(word, atStart && i == 0)...)
			}
			words = finer
		}
		return words
	}, nil
}

// metaspace writes spaces as a mark, and starts a word at each.
func (s *splitterSpec) metaspace(segment string, atStart bool) []string {
	mark := s.Replacement
	segment = strings.ReplaceAll(segment, " ", mark)
	prepend := on(s.PrefixSpace) && s.PrependScheme != "never" && (atStart || s.PrependScheme != "first")
	if prepend && !strings.HasPrefix(segment, mark) {
		segment = mark + segment
	}
	var words []string
	for on(s.Split) && segment != "" {
		next := strings.Index(segment[1:], mark) + 1
		if next == 0 {
			break
		}
		words, segment = append(words, segment[:next]), segment[next:]
	}
	return append(words, segment)
}

// byteLevel cuts words as GPT-2 does, and spells each in the byte alphabet.
func (s *splitterSpec) byteLevel(segment string, _ bool) []string {
	if on(s.PrefixSpace) && !strings.HasPrefix(segment, " ") {
		segment = " " + segment
	}
	var words []string
	for segment != "" {
		n := len(segment)
		if on(s.UseRegex) {
			n = wordLength(segment)
		}
		spelt := make([]rune, n)
		for i := range spelt {
			spelt[i] = byteAlphabet[segment[i]]
		}
		words, segment = append(words, string(spelt)), segment[n:]
	}
	return words
}

// wordLength stands in for GPT-2's pattern, whose look-ahead regexp lacks.
func wordLength(text string) int {
	for _, contraction := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
		if strings.HasPrefix(text, contraction) {
			return len(contraction)
		}
	}
	body := strings.TrimPrefix(text, " ")
	for _, class := range [...]func(rune) bool{unicode.IsLetter, unicode.IsNumber, isSymbol} {
		if rest := strings.TrimLeftFunc(body, class); len(rest) < len(body) {
			return len(text) - len(rest)
		}
	}
	// A run of white space leaves its last character to the next word.
	n := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	if _, last := utf8.DecodeLastRuneInString(text[:n]); n < len(text) && last < n {
		return n - last
	}
	return n
}

func isSymbol(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsSpace(r)
}

// byteAlphabet gives every byte a visible character.
var byteAlphabet = func() (alphabet [256]rune) {
	spare := rune(256)
	for b := range rune(256) {
		if '!' <= b && b <= '~' || b >= 0xA1 && b != 0xAD {
			alphabet[b] = b
		} else {
			alphabet[b] = spare
			spare++
		}
	}
	return alphabet
}()
