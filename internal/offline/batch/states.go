package batch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"gatebot/internal/offline/jsonhint"
	"gatebot/internal/textfile"
)

// MaxInput is the most that is read as one state or as the questions, in MiB. It
// is far above what a model takes, so a state that is merely too long for one
// fails alone.
const MaxInput = 16

// A State is one thing to decide about.
type State struct {
	// Line is where it stands in a batch, from 1.
	Line int
	// ID is its own "id", if it is an object with one.
	ID json.RawMessage

	value any
	// fault is why it cannot be put to a model.
	fault error
}

// One yields all of r as one state, unless it is blank: as JSON if that is what
// it is, and otherwise as text.
func One(r io.Reader) iter.Seq2[State, error] {
	return func(yield func(State, error) bool) {
		text, err := textfile.ReadAll(r, MaxInput)
		if err != nil {
			yield(State{}, fmt.Errorf("cannot read the state: %w", err))
			return
		}
		if text = bytes.TrimSpace(text); len(text) == 0 {
			return
		}
		s := fromJSON(1, text)
		if s.fault != nil {
			s = State{Line: 1, value: string(text)}
		}
		yield(s, nil)
	}
}

// Lines yields a state for each line of r that is not blank: JSON, or with
// plain set the line as it is. A line that is not JSON is a state with a fault,
// unless it is the first, which shows that r is not JSON Lines at all.
func Lines(r io.Reader, plain bool) iter.Seq2[State, error] {
	return func(yield func(State, error) bool) {
		lines, first, number := bufio.NewScanner(textfile.NewReader(r)), true, 1
		lines.Buffer(nil, MaxInput<<20)
		for ; lines.Scan() && lines.Err() == nil; number++ {
			line := bytes.Clone(bytes.TrimSpace(lines.Bytes()))
			if len(line) == 0 {
				continue
			}
			s := State{Line: number, value: string(line)}
			if !plain {
				s = fromJSON(number, line)
			}
			if first && s.fault != nil {
				yield(State{}, fmt.Errorf("line %d %s", number, notLines(line)))
				return
			}
			if first = false; !yield(s, nil) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(State{}, fmt.Errorf("line %d is over the limit of %d MiB; a batch has one state a line", number, MaxInput))
		} else if err != nil {
			yield(State{}, fmt.Errorf("cannot read the states: %w", err))
		}
	}
}

func notLines(first []byte) string {
	switch {
	case string(first) == "[" || string(first) == "[{":
		return "opens a JSON list, and a batch has one state a line; convert it with jq -c '.[]'"
	case string(first) == "{":
		return "opens a JSON object over several lines; give one state with --state-file, or convert several with jq -c ."
	case first[0] == '{' || first[0] == '[':
		return "is " + errNotState.Error() + jsonhint.For(first)
	}
	return "is " + errNotState.Error() + jsonhint.For(first) + "; for plain text, one state a line, add --text"
}

var errNotState = errors.New("not a JSON string, object or array")

func fromJSON(number int, text []byte) State {
	if !json.Valid(text) || !bytes.ContainsAny(text[:1], `"{[`) {
		return State{Line: number, fault: fmt.Errorf("%w%s", errNotState, jsonhint.For(text))}
	}
	var object struct {
		ID json.RawMessage `json:"id"`
	}
	_ = json.Unmarshal(text, &object) // a string or an array has no id
	if string(object.ID) == "null" {
		object.ID = nil
	}
	return State{Line: number, ID: object.ID, value: json.RawMessage(text)}
}
