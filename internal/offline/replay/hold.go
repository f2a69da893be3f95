package replay

import (
	"slices"

	"gatebot/gate"
)

// maxHeldBack is how many steps may wait behind a held one, whose chat may have
// no more messages in the file. Past that, the held one passes.
const maxHeldBack = 5000

// A hold is a pass that waits for a person to answer, and its place in the history.
type hold struct {
	step  *Step
	entry *gate.Entry
}

// review lets a later message end the chat's holds. It returns the steps whose verdict it changed.
func (c *chat) review(later *gate.Entry) (changed []Step) {
	c.held = slices.DeleteFunc(c.held, func(h *hold) bool {
		if later.Arrived.Before(h.entry.Arrived.Add(-clockSlack)) {
			return false // the file is out of order
		}
		v := c.history.Review(h.entry, later)
		if v != h.entry.Verdict {
			if i := slices.Index(c.history, h.entry); i >= 0 {
				c.history[i] = &gate.Entry{Message: h.entry.Message, Arrived: h.entry.Arrived, Verdict: v}
			}
			h.step.Verdict = v
			changed = append(changed, *h.step)
		}
		h.step.open = v.HeldUntil.After(later.Arrived)
		return !h.step.open
	})
	return changed
}
