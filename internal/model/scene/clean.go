package scene

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// clean makes text safe to show to any model: at most limit characters, with
// no invisible ones and no marker tokens. Models refuse long or marked text,
// and a refusal would let anyone force a pass.
func clean(text string, limit int) string {
	text = strings.TrimSpace(text)
	if !plain(text) {
		// Cutting before normalising bounds the work, and again after bounds the result.
		text = shorten(strings.Map(visible, text), limit)
		text = strings.TrimSpace(norm.NFKC.String(text))
	}
	return defuse(shorten(text, limit))
}

// plain reports whether text is only ASCII and Russian, which need no normalising.
func plain(text string) bool {
	for _, r := range text {
		if (r < ' ' || r > '~') && (r < 'Ѐ' || r > 'џ') && r != '\n' {
			return false
		}
	}
	return true
}

// visible drops the characters that tokenizers drop, which could hide a marker.
func visible(r rune) rune {
	switch {
	case r == '\n' || r >= ' ' && r <= '~' || r >= 'Ѐ' && r <= 'џ':
		return r
	case unicode.IsSpace(r):
		return ' '
	case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf):
		return -1
	}
	return r
}

// shorten cuts the middle out of a text of more than limit characters, as a
// request is usually at one end.
func shorten(text string, limit int) string {
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	const gap = " ... "
	keep := limit - len(gap)
	head, tail := 0, len(text)
	for range keep - keep/3 {
		_, size := utf8.DecodeRuneInString(text[head:])
		head += size
	}
	for range keep / 3 {
		_, size := utf8.DecodeLastRuneInString(text[:tail])
		tail -= size
	}
	return text[:head] + gap + text[tail:]
}

// defuse turns the brackets of whatever is shaped like a model's marker token,
// such as <<SEP>>, [CLS], </s> or <|im_end|>, into round ones. Nothing is
// removed, so no new marker can form from the pieces around one.
func defuse(text string) string {
	if !strings.ContainsAny(text, "<[") {
		return text
	}
	b := []byte(text)
	for i, c := range b {
		if c != '<' && c != '[' {
			continue
		}
		end := i + 1
		for end < len(b) && isMarkerByte(b[end]) {
			end++
		}
		closer := c + 2 // > and ] both come two after their opener
		if end > i+1 && end < len(b) && b[end] == closer {
			b[i], b[end] = '(', ')'
		}
	}
	return string(b)
}

func isMarkerByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '/' || c == '|'
}
