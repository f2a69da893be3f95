package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"gatebot/internal/offline/jsonhint"
)

// An object is a JSON object that keeps its order, and any repeated keys.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

// readObject takes valid JSON, and reports whether it is an object.
func readObject(data []byte) (o object, ok bool) {
	d := json.NewDecoder(bytes.NewReader(data))
	if open, _ := d.Token(); open != json.Delim('{') {
		return nil, false
	}
	for d.More() {
		var m member
		key, _ := d.Token()
		m.key, _ = key.(string)
		if d.Decode(&m.value) != nil {
			return nil, false
		}
		o = append(o, m)
	}
	return o, true
}

// entry returns a value as a provider takes it, with strings and null in Go's own form.
func entry(value json.RawMessage) any {
	var text *string
	if json.Unmarshal(value, &text) != nil {
		return value
	} else if text == nil {
		return nil
	}
	return *text
}

// checkSyntax names the line where data stops being JSON.
func checkSyntax(data []byte) error {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(any)))
	if !ok {
		return nil
	}
	at := max(int(syntax.Offset)-1, 0)
	start := bytes.LastIndexByte(data[:at], '\n') + 1
	line, _, _ := bytes.Cut(data[start:], []byte("\n"))
	hint := jsonhint.For(line)
	if trailingComma.Match(data[:syntax.Offset]) {
		hint = "; remove the comma before the bracket"
	} else if hint == "" {
		hint = ": " + syntax.Error()
	}
	return fmt.Errorf("line %d is not valid JSON%s", bytes.Count(data[:at], []byte("\n"))+1, hint)
}

var trailingComma = regexp.MustCompile(`,\s*[}\]]$`)
