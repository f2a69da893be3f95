package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
)

// A repairer mends the two ways in which Telegram Desktop has written invalid
// JSON, and counts what it hands on.
type repairer struct {
	in      *bufio.Reader
	out     bytes.Buffer
	err     error
	escaped bool // the last byte was a backslash that opens an escape

	lines int
	taken int // bytes since the value began
}

func (r *repairer) Read(p []byte) (int, error) {
	if r.taken > maxRecord {
		return 0, errTooLong
	}
	for r.out.Len() < len(p) && r.err == nil {
		var line []byte
		if line, r.err = r.in.ReadSlice('\n'); errors.Is(r.err, bufio.ErrBufferFull) {
			r.err = nil
		}
		r.writeEscapes(quoteDocumentID(line))
	}
	if r.out.Len() == 0 {
		return 0, r.err
	}
	n, _ := r.out.Read(p)
	r.lines += bytes.Count(p[:n], newline)
	r.taken += n
	return n, nil
}

// writeEscapes turns \x0C into \u000C.
func (r *repairer) writeEscapes(line []byte) {
	if !r.escaped && bytes.IndexByte(line, '\\') < 0 {
		r.out.Write(line)
		return
	}
	for _, b := range line {
		if r.escaped && b == 'x' {
			r.out.WriteString("u00")
		} else {
			r.out.WriteByte(b)
		}
		r.escaped = b == '\\' && !r.escaped
	}
}

var bareDocumentID = regexp.MustCompile(`^(\s*"document_id": )([^"\s][^"]*?)(,?\s*\n)$`)

// quoteDocumentID adds the quotes that version 4.1.1 left out.
func quoteDocumentID(line []byte) []byte {
	if !bytes.Contains(line, []byte(`"document_id"`)) {
		return line
	}
	m := bareDocumentID.FindSubmatch(line)
	if m == nil {
		return line
	}
	return fmt.Appendf(nil, "%s%s%s", m[1], strconv.Quote(string(m[2])), m[3])
}
