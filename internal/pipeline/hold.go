package pipeline

import (
	"slices"
	"time"

	"gatebot/gate"
	"gatebot/internal/store"
)

// hold keeps a pass from its agent until its time, while people may answer it.
func (c *conversation) hold(r *store.Record) {
	c.held = append(c.held, r)
	c.platform.conversations.schedule(c.key, r.Verdict.HeldUntil, func(c *conversation) {
		c.settle(time.Now(), func(r *store.Record) gate.Verdict { return r.Verdict })
	})
}

// review lets a later message settle the held ones.
func (c *conversation) review(history gate.History, later *gate.Entry) {
	c.settle(later.Arrived, func(r *store.Record) gate.Verdict { return history.Review(r.Entry(), later) })
}

// settle gives each held message a new verdict, and dispatches those that are
// then dropped, or due by now.
func (c *conversation) settle(now time.Time, verdict func(*store.Record) gate.Verdict) {
	c.held = slices.DeleteFunc(c.held, func(r *store.Record) bool {
		v := verdict(r)
		if v.Passed() && v.HeldUntil.After(now) {
			return false
		}
		v.HeldUntil = time.Time{}
		r.Verdict = v
		c.platform.report(r, v, 0)
		c.platform.dispatch([]*store.Record{r}, nil)
		return true
	})
}
