package pipeline

import (
	"slices"
	"time"

	"gatebot/internal/store"
)

// Nothing marks the end of an album, so it is over when it is full, when no
// part has come for albumQuiet, or albumLimit after its first.
const (
	albumFull  = 10
	albumQuiet = time.Second
	albumLimit = 3 * time.Second
)

// An inbox is a conversation's events that are yet to be handled, in order.
type inbox []*store.Record

// take removes the first event, with the rest of its album.
func (in *inbox) take() []*store.Record {
	taken := in.first()
	if len(taken) == 1 {
		(*in)[0], *in = nil, (*in)[1:]
	} else {
		*in = slices.DeleteFunc(*in, func(r *store.Record) bool { return slices.Contains(taken, r) })
	}
	return taken
}

// due returns when the first event can be taken.
func (in inbox) due() time.Time {
	parts := in.first()
	if album(parts[0]) == "" || len(parts) == albumFull {
		return parts[0].Arrived
	}
	ends := []time.Time{parts[len(parts)-1].Arrived.Add(albumQuiet), parts[0].Arrived.Add(albumLimit)}
	return slices.MinFunc(ends, time.Time.Compare)
}

func (in inbox) first() []*store.Record {
	parts := []*store.Record{in[0]}
	if id := album(in[0]); id != "" {
		for _, r := range in[1:] {
			if album(r) == id && len(parts) < albumFull {
				parts = append(parts, r)
			}
		}
	}
	return parts
}

// album returns the album that a record is a part of, for the gate to judge.
func album(r *store.Record) string {
	if r.State != store.Unjudged || r.Event.Message == nil || !r.Event.Message.Edited.IsZero() {
		return ""
	}
	return r.Event.Message.Album
}
