package textfile

import (
	"bytes"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// utf16Order reports whether a file that starts with b is UTF-16. Without a
// mark, the high bytes give it away: for Latin, Greek, Cyrillic, Hebrew and
// Arabic they are control codes that no text holds.
func utf16Order(b []byte) (unicode.Endianness, bool) {
	switch {
	case bytes.HasPrefix(b, []byte{0xff, 0xfe}):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(b, []byte{0xfe, 0xff}):
		return unicode.BigEndian, true
	}
	b = b[:min(len(b), 1024)]
	var controls [2]int
	for i, c := range b {
		if c <= 6 {
			controls[i%2]++
		}
	}
	if controls[0] > controls[1] {
		return unicode.BigEndian, controls[0] > len(b)/8
	}
	return unicode.LittleEndian, controls[1] > len(b)/8
}

// mostlyUTF8 forgives a few damaged characters. Text in a code page is next to
// never valid UTF-8 by chance.
func mostlyUTF8(b []byte) bool {
	good, bad := 0, 0
	for utf8.FullRune(b) {
		r, size := utf8.DecodeRune(b)
		if size > 1 {
			good++
		} else if r == utf8.RuneError {
			bad++
		}
		b = b[size:]
	}
	return good > 0 && good >= bad
}

var (
	cyrillicPair = regexp.MustCompile(`\p{Cyrillic}{2}`)
	mixedPair    = regexp.MustCompile(`[A-Za-z]\p{Cyrillic}|\p{Cyrillic}[A-Za-z]`)
)

// codePage picks Windows-1251 for text that is not UTF-8, unless that turns "café"
// into "cafй". Statistical detectors need more than the one name in a config.
func codePage(b []byte) *charmap.Charmap {
	text, _ := charmap.Windows1251.NewDecoder().Bytes(b) // every byte decodes
	if len(mixedPair.FindAll(text, -1)) > len(cyrillicPair.FindAll(text, -1)) {
		return charmap.Windows1252
	}
	return charmap.Windows1251
}
