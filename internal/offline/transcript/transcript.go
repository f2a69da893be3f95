// Package transcript reads chats as people have them: gatebot's own JSON Lines
// transcripts, Telegram Desktop and DiscordChatExporter exports, and
// spreadsheets. Messages come out as the platform would have delivered them,
// one at a time, so a file of any size is read in flat memory.
package transcript

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"gatebot/channels"
	"gatebot/gate"
)

// A Record is one message of a file.
type Record struct {
	Message channels.Message
	// Label is what the message should get, or "" if nobody has said.
	Label gate.Label
	// Agent is the agent that the message should go to or, on a line of the
	// assistant's, the one that wrote it. It is "" if nobody has said.
	Agent string
	// File is set by a caller that joins several files, to tell them apart.
	File string
	// Line is where the message starts, in a transcript or a sheet.
	Line int
	// Context, if not nil, is what came before the message. It then stands in
	// for the records before this one.
	Context gate.History
}

// Records is a stream of messages. It ends at the first error.
type Records = iter.Seq2[Record, error]

// emit takes one record, and returns errStopped when no more are wanted.
type emit func(Record) error

var errStopped = errors.New("no more records are wanted")

// stream turns a function that emits records into an iterator.
func stream(read func(emit) error) Records {
	return func(yield func(Record, error) bool) {
		err := read(func(r Record) error {
			if !yield(r, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Record{}, err)
		}
	}
}

// Read reads a chat in any of the formats, which it tells apart by content.
func Read(r io.Reader, who Assistant) Records {
	return stream(func(out emit) error { return read(r, who, out) })
}

// ReadFile is Read for a file, whose name it puts in errors. The stream may be
// ranged over more than once.
func ReadFile(path string, who Assistant) Records {
	return stream(func(out emit) error {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := read(f, who, out); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
}

// maxRecord bounds one message with all its fields. Platforms allow a few
// thousand characters of text.
const maxRecord = 8 << 20

var errTooLong = fmt.Errorf("one message takes more than %d MB; is this a chat?", maxRecord>>20)

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }
