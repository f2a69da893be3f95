package telegram

import (
	"encoding/json"
	"math"

	"gatebot/internal/proxy"
)

// number gives an update id to each item that has none, and stores the ids before
// any is served. items are the first in the feed.
//
// Clients need rising ids, yet one chat's update may overtake another's that is
// still being judged. It then takes the lowest id that those may leave free. So
// ids are Telegram's own while nothing overtakes, and never pass Telegram's
// latest, which keeps the client's offset valid without the gate. Only when
// Telegram starts again from a lower id do ours run ahead: some clients skip all
// that is under their offset.
func (p *Proxy) number(items []proxy.Item, offset int64) {
	next := p.feed.LastNumber() + 1
	if offset < math.MaxInt32 { // clients keep ids in 32 bits
		next = max(next, offset)
	}
	ids := map[int64]int64{}
	for i := range items {
		if item := &items[i]; item.Number == 0 {
			item.Number = max(next, updateID(*item)-int64(item.Overtook))
			ids[item.Seq], next = item.Number, item.Number+1
		}
	}
	if len(ids) > 0 {
		p.feed.Number(ids)
	}
}

// covered returns the Seq of the last item that offset confirms, or zero. It
// confirms only what has been served.
func covered(items []proxy.Item, offset int64) (seq int64) {
	for _, item := range items {
		if item.Number != 0 && item.Number < offset {
			seq = item.Seq
		}
	}
	return seq
}

// updateID returns Telegram's id of an item's update.
func updateID(item proxy.Item) int64 {
	var u struct {
		ID int64 `json:"update_id"`
	}
	_ = json.Unmarshal(item.Event.Raw, &u) // the channel has read it before
	return u.ID
}
