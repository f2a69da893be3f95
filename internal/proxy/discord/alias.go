package discord

import (
	"bytes"
	"io"
	"maps"
	"strconv"
	"strings"

	"gatebot/internal/recent"
)

// Assistants ignore a message id that they have seen. So a message that they got
// as chatter, and that must now wake them, comes again under an alias, and the
// real id is put back in their calls.
type aliases struct {
	originals *recent.Map[original]
}

type original struct{ channel, id string }

// aliasBit is the top one of an id's worker number, so an alias keeps its
// message's time. It is also the same after a restart.
const aliasBit = 1 << 21

// maxIDLength is the digits in the largest id.
const maxIDLength = 20

func newAliases() *aliases { return &aliases{recent.New[original](100)} }

// add returns a message's alias, which is as long as its id.
func (a *aliases) add(channel, id string) string {
	n, err := strconv.ParseUint(id, 10, 64)
	alias := strconv.FormatUint(n^aliasBit, 10)
	if err != nil || len(alias) != len(id) {
		return id
	}
	a.originals.Put(alias, original{channel, id})
	return alias
}

// on returns the aliases that a call to this route may use.
func (a *aliases) on(route string) swaps {
	found := a.originals.All()
	maps.DeleteFunc(found, func(_ string, o original) bool { return !strings.HasPrefix(route, "/channels/"+o.channel+"/") })
	return found
}

// swaps has the original of each alias.
type swaps map[string]original

func (s swaps) inPlace(data []byte) {
	for alias, o := range s {
		for rest := data; ; {
			i := bytes.Index(rest, []byte(alias))
			if i < 0 {
				break
			}
			rest = rest[i+copy(rest[i:], o.id):]
		}
	}
}

func (s swaps) text(text string) string {
	data := []byte(text)
	s.inPlace(data)
	return string(data)
}

// A swapReader puts the real ids into a body of any size, keeping its length.
type swapReader struct {
	io.ReadCloser
	swaps swaps

	space   [32 << 10]byte
	pending []byte
	err     error
}

func (r *swapReader) Read(p []byte) (int, error) {
	// The tail is held back, as it may be the start of an alias.
	for r.err == nil && len(r.pending) <= maxIDLength {
		held := copy(r.space[:], r.pending)
		var n int
		n, r.err = r.ReadCloser.Read(r.space[held:])
		r.pending = r.space[:held+n]
		r.swaps.inPlace(r.pending)
	}
	ready := r.pending
	if r.err == nil {
		ready = ready[:len(ready)-maxIDLength]
	}
	if len(ready) == 0 {
		return 0, r.err
	}
	n := copy(p, ready)
	r.pending = r.pending[n:]
	return n, nil
}
