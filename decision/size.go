package decision

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
)

// The limits on a request. Nothing is cut to fit.
const (
	maxQuestions = 256
	maxBytes     = 1 << 20
	maxNodes     = 20_000
	maxDepth     = 32
)

var errNotEntry = errors.New("must be a JSON string, object, array or null")

// A size is the extent of some entries, as JSON.
type size struct {
	bytes, nodes, depth int
}

// add checks and counts one entry. It skips a struct; Request.Validate says why.
func (s *size) add(entry any) error {
	if text, ok := entry.(string); ok || entry == nil {
		s.bytes += len(text)
		s.nodes++
		return nil
	}
	if reflect.Indirect(reflect.ValueOf(entry)).Kind() == reflect.Struct {
		return nil
	}
	var data bytes.Buffer
	e := json.NewEncoder(&data)
	e.SetEscapeHTML(false) // which would count each < as six bytes
	if e.Encode(entry) != nil || !bytes.ContainsAny(data.Bytes()[:1], `"{[n`) {
		return errNotEntry // the encoder's error could quote the state
	}
	s.addJSON(data.Bytes())
	return nil
}

// addJSON counts the values in compact, valid JSON.
func (s *size) addJSON(data []byte) {
	s.bytes += len(data)
	s.nodes++
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
			s.depth = max(s.depth, depth)
			if next := data[i+1]; next != '}' && next != ']' {
				s.nodes++
			}
		case c == '}' || c == ']':
			depth--
		case c == ',':
			s.nodes++
		}
	}
}

func (s *size) check() error {
	switch {
	case s.bytes > maxBytes:
		return tooBig("%d bytes", maxBytes)
	case s.nodes > maxNodes:
		return tooBig("%d JSON values", maxNodes)
	case s.depth > maxDepth:
		return tooBig("%d levels of nesting", maxDepth)
	}
	return nil
}

func tooBig(what string, limit int) error {
	return &Unavailable{Cause: UnsupportedInput, Detail: "the request has more than " + fmt.Sprintf(what, limit) + "; send less at a time"}
}
