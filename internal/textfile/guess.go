package textfile

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

// A codePage decodes Windows-1251 or Windows-1252, whichever the text so far
// looks more like. Russian letters come in runs, and accented ones among ASCII
// letters. The two share their dashes and quotes, so an early guess does little harm.
type codePage struct {
	transform.NopResetter
	runs, mixed int
	letters     bool
}

func (c *codePage) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	for i := 1; i < len(src); i++ {
		a, b := src[i-1], src[i]
		switch {
		case highLetter(a) && highLetter(b):
			c.runs++
		case highLetter(a) && asciiLetter(b), asciiLetter(a) && highLetter(b):
			c.mixed++
		}
	}
	c.letters = c.letters || slices.ContainsFunc(src, highLetter)
	page := charmap.Windows1252
	if c.letters && c.runs >= c.mixed { // a letter alone is likelier "я" than "ÿ"
		page = charmap.Windows1251
	}
	return page.NewDecoder().Transform(dst, src, atEOF)
}

// highLetter includes the two places of ё in Windows-1251.
func highLetter(c byte) bool { return c >= 0xc0 || c == 0xa8 || c == 0xb8 }

func asciiLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
