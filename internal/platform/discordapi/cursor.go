package discordapi

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

const (
	cursorVersion = 1
	// maxPrivateChats bounds the private chats that are remembered, each of which
	// costs a request at the start of every session. Discord gives bots no list.
	maxPrivateChats = 100
	// overlap is how far a server's mark trails its newest message, as two of its
	// channels may deliver slightly out of order.
	overlap = snowflake(2*time.Second/time.Millisecond) << 22
)

// A cursor has a mark for each server and private chat, by id. Every message
// there up to the mark has been accepted, or came before gatebot first ran.
type cursor struct {
	Version int                  `json:"v"`
	Guilds  map[string]snowflake `json:"guilds"`
	Private map[string]snowflake `json:"private"`
}

// parseCursor returns an empty cursor, and false, for one that it cannot read.
func parseCursor(text string) (cursor, bool) {
	var c cursor
	if json.Unmarshal([]byte(text), &c) == nil && c.Version == cursorVersion && c.Guilds != nil && c.Private != nil {
		return c, true
	}
	return cursor{Version: cursorVersion, Guilds: map[string]snowflake{}, Private: map[string]snowflake{}}, text == ""
}

func (c cursor) String() string {
	text, _ := json.Marshal(c)
	return string(text)
}

func (c cursor) newest() snowflake {
	var newest snowflake
	for _, marks := range []map[string]snowflake{c.Guilds, c.Private} {
		for _, mark := range marks {
			newest = max(newest, mark)
		}
	}
	return newest
}

func (c cursor) advanceGuild(id string, to snowflake) {
	if mark, known := c.Guilds[id]; known {
		c.Guilds[id] = max(mark, to)
	}
}

func (c cursor) advancePrivate(id string, to snowflake) {
	c.Private[id] = max(c.Private[id], to)
	if len(c.Private) > maxPrivateChats {
		delete(c.Private, slices.MinFunc(slices.Collect(maps.Keys(c.Private)), func(a, b string) int {
			return cmp.Compare(c.Private[a], c.Private[b])
		}))
	}
}
