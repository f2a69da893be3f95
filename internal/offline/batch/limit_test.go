package batch

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
	"testing"
)

// endless is a file that has one line and no end.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte("a"), len(p))), nil }

func TestAnEndlessStateIsRefusedWithItsLimit(t *testing.T) {
	for name, states := range map[string]iter.Seq2[State, error]{"one": One(endless{}), "lines": Lines(endless{}, true)} {
		var last error
		for _, last = range states {
			break
		}
		if !strings.Contains(fmt.Sprint(last), "16 MiB") {
			t.Errorf("%s: %v", name, last)
		}
	}
}
