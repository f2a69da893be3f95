package store

import (
	"context"
	"database/sql"
)

// A Delivery is an event that the proxied assistant has yet to confirm.
type Delivery struct {
	Seq      int64
	Platform string
	Wake     bool
	// Resend is the Seq of an event to deliver in this one's place, or 0.
	Resend int64
}

// AppendDelivered adds a record that needs no verdict to the log and the feed.
func (s *Store) AppendDelivered(r *Record) {
	s.queueBulk(insertEvent(r), insertDelivery(Delivery{Seq: r.Seq, Platform: r.Platform}))
}

func insertDelivery(d Delivery) write {
	return write{"INSERT OR REPLACE INTO feed (seq, platform, wake, resend) VALUES (?, ?, ?, ?)",
		[]any{d.Seq, d.Platform, d.Wake, d.Resend}}
}

// Dequeue takes a platform's deliveries from one Seq to another out of the feed.
func (s *Store) Dequeue(platform string, from, to int64) {
	s.queue(write{"DELETE FROM feed WHERE seq BETWEEN ? AND ? AND platform = ?", []any{from, to, platform}})
}

// Deliveries returns the feed, in order.
func (r *Reader) Deliveries(ctx context.Context) ([]Delivery, error) {
	return all(ctx, r, func(rows *sql.Rows) (d Delivery, err error) {
		err = rows.Scan(&d.Seq, &d.Platform, &d.Wake, &d.Resend)
		return d, err
	}, "SELECT seq, platform, wake, resend FROM feed ORDER BY seq")
}
