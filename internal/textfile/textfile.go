// Package textfile reads text however an editor, a spreadsheet or a shell saved it.
package textfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r as valid UTF-8, with no byte order mark and every line
// ending in "\n". r may be UTF-8, UTF-16 with or without a mark, Windows-1251
// or Windows-1252. It streams, and never waits for input beyond the character
// at hand, so r may be a pipe or a terminal.
func NewReader(r io.Reader) io.Reader {
	return &newlines{in: &sniffer{in: bufio.NewReaderSize(r, 64<<10)}}
}

// ReadAll returns all of r as NewReader would, unless that is over a limit.
func ReadAll(r io.Reader, megabytes int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(NewReader(r), megabytes<<20+1))
	if int64(len(text)) > megabytes<<20 {
		return nil, fmt.Errorf("it is over the limit of %d MiB; is this the right file?", megabytes)
	}
	return text, err
}

// A sniffer passes ASCII through, and picks the encoding at the first byte that
// says anything about it, which may be far into the file.
type sniffer struct {
	in      *bufio.Reader
	started bool
	last    byte      // of the ASCII that has passed
	decoded io.Reader // set once the encoding is known
}

func (s *sniffer) Read(p []byte) (int, error) {
	if s.decoded != nil {
		return s.decoded.Read(p)
	}
	if len(p) == 0 {
		return 0, nil
	}
	ahead, err := s.ahead()
	if len(ahead) == 0 {
		return 0, err
	}
	if !s.started {
		s.started = true
		if order, ok := utf16Order(ahead); ok {
			return s.settle(unicode.UTF16(order, unicode.UseBOM).NewDecoder(), p)
		}
	}
	if n := asciiPrefix(ahead[:min(len(ahead), len(p))]); n > 0 {
		s.last = ahead[n-1]
		return s.in.Read(p[:n])
	}
	if bytes.HasPrefix(ahead, []byte("\ufeff")) || mostlyUTF8(ahead) {
		return s.settle(unicode.UTF8BOM.NewDecoder(), p)
	}
	if !slices.ContainsFunc(ahead, func(c byte) bool { return c >= 0xc0 }) && len(p) >= utf8.UTFMax {
		// There is no letter to tell by yet, and the two pages share their dashes and quotes.
		c, err := s.in.ReadByte()
		return utf8.EncodeRune(p, charmap.Windows1252.DecodeByte(c)), err
	}
	return s.settle(codePage(append([]byte{s.last}, ahead...)).NewDecoder(), p)
}

func (s *sniffer) settle(decoder transform.Transformer, p []byte) (int, error) {
	s.decoded = transform.NewReader(s.in, decoder)
	return s.decoded.Read(p)
}

// ahead returns what has arrived, which is at least one whole character.
func (s *sniffer) ahead() ([]byte, error) {
	b, err := s.in.Peek(1)
	for err == nil && (!utf8.FullRune(b) || len(b) == 1 && b[0] >= utf8.RuneSelf) {
		b, err = s.in.Peek(len(b) + 1)
	}
	if len(b) == 0 {
		return nil, err
	}
	return s.in.Peek(s.in.Buffered())
}

func asciiPrefix(b []byte) int {
	for i, c := range b {
		if c >= utf8.RuneSelf {
			return i
		}
	}
	return len(b)
}

// newlines turns "\r\n" and a lone "\r" into "\n".
type newlines struct {
	in      io.Reader
	afterCR bool
}

func (l *newlines) Read(p []byte) (int, error) {
	for {
		n, err := l.in.Read(p)
		if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
			return n, err
		}
		out := p[:0]
		for _, c := range p[:n] {
			if c == '\r' {
				out = append(out, '\n')
			} else if c != '\n' || !l.afterCR {
				out = append(out, c)
			}
			l.afterCR = c == '\r'
		}
		if len(out) > 0 || n == 0 || err != nil {
			return len(out), err
		}
	}
}
