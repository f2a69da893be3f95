package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
)

// ReadLine reads one message of a transcript by itself. It gets defaultID if it
// has no id. Of the message that it replies to, only the id is known.
func ReadLine(line []byte, who Assistant, defaultID string) (Record, error) {
	r, err := decodeRow(line)
	if err != nil {
		return Record{}, err
	}
	r.ID = scalar(cmp.Or(r.ID.trimmed(), defaultID))
	rec, err := (&rows{who: who}).record(r, 1)
	return rec, errors.Unwrap(err) // without the line number
}

// ReadID reads only which message a line is about.
func ReadID(line []byte) (chat, id string, err error) {
	r, err := decodeRow(line)
	return r.Chat.trimmed(), r.ID.trimmed(), err
}

func decodeRow(line []byte) (r row, err error) {
	if err := json.Unmarshal(bytes.TrimPrefix(line, []byte(byteOrderMark)), &r); err != nil {
		return r, fmt.Errorf("%w; a message is one JSON object", plainJSONError(err))
	}
	return r, nil
}
