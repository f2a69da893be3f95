package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"gatebot/internal/offline/jsonhint"
)

// readLines reads a transcript: one JSON object a line.
func readLines(r io.Reader, who Assistant, out emit) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxRecord)
	rs := rows{who: who}
	n := 1
	for ; lines.Scan(); n++ {
		// Files that were joined with cat have a byte order mark in the middle.
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte(byteOrderMark)))
		if len(line) == 0 {
			continue
		}
		var r row
		if err := json.Unmarshal(line, &r); err != nil {
			if hint := jsonhint.For(line); hint != "" && !json.Valid(line) {
				return atLine(n, errors.New("it is not valid JSON"+hint))
			}
			return atLine(n, fmt.Errorf("%w; a transcript has one JSON object a line", plainJSONError(err)))
		}
		rec, err := rs.record(r, n)
		if err != nil {
			return err
		}
		if err := out(rec); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return atLine(n, errTooLong)
	}
	return lines.Err()
}

// plainJSONError rewords the errors that speak of Go's types.
func plainJSONError(err error) error {
	if strings.Contains(err.Error(), "exceeded max depth") {
		return errTooDeep
	}
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	if wrong.Field == "" {
		return fmt.Errorf("a JSON %s stands where an object belongs", wrong.Value)
	}
	field := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
	return fmt.Errorf("%q cannot be a JSON %s", field, wrong.Value)
}
