package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// A document walks one large JSON value without holding it in memory.
type document struct {
	src *repairer
	dec *json.Decoder
}

func newDocument(r io.Reader) *document {
	src := &repairer{in: bufio.NewReaderSize(r, 64<<10)}
	dec := json.NewDecoder(src)
	dec.UseNumber()
	return &document{src, dec}
}

func (d *document) token() (json.Token, error) {
	d.src.taken = 0
	t, err := d.dec.Token()
	return t, d.explain(err)
}

// decode reads the next value whole.
func (d *document) decode(v any) error {
	d.src.taken = 0
	return d.explain(d.dec.Decode(v))
}

// object calls field for each key. field must read or skip the value.
func (d *document) object(field func(key string) error) error {
	return d.each('{', func() error {
		t, err := d.token()
		if err != nil {
			return err
		}
		key, _ := t.(string)
		return field(key)
	})
}

// list calls item for each element. item must read or skip it.
func (d *document) list(item func() error) error { return d.each('[', item) }

func (d *document) each(open json.Delim, item func() error) error {
	t, err := d.token()
	if err != nil || t == nil { // null is as good as empty
		return err
	}
	if t != open {
		return atLine(d.line(), fmt.Errorf("%q was expected here; export the chat again", open.String()))
	}
	for d.dec.More() {
		if err := item(); err != nil {
			return err
		}
	}
	_, err = d.token()
	return err
}

// maxDepth bounds the nesting of JSON, as the decoder keeps a note for each level.
const maxDepth = 10_000

var errTooDeep = fmt.Errorf("the JSON is nested over the limit of %d levels; is this a chat?", maxDepth)

// skip passes over the next value, however large.
func (d *document) skip() error {
	for depth := 0; ; {
		t, err := d.token()
		switch t {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if depth > maxDepth {
			return atLine(d.line(), errTooDeep)
		}
		if err != nil || depth == 0 {
			return err
		}
	}
}

// line is where the decoder stands: after the last value, or before a broken one.
func (d *document) line() int {
	unread, _ := io.ReadAll(d.dec.Buffered())
	return 1 + d.src.lines - bytes.Count(unread, newline)
}

var newline = []byte("\n")

func (d *document) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return atLine(d.src.lines+1, errors.New("the file ends too soon; let the export finish, or copy it again"))
	}
	return atLine(d.line(), plainJSONError(err))
}
