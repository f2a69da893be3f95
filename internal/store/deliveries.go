package store

import (
	"context"
	"database/sql"
	"encoding/json"
)

// A Delivery is an event on its way to one agent.
type Delivery struct {
	// Position is its place among all deliveries.
	Position int64
	Agent    string
	*Record
	// Wake says that the agent is to answer it. The rest is context.
	Wake bool
	// Carrier is set for a message that is sent again, as a new one. It is the event
	// in whose place that is done, such as the owner's command.
	Carrier *Record
	// Overtook counts the earlier events of its platform that were still undecided.
	Overtook int
	// Number is the id that a proxied assistant was given for it, or 0.
	Number int64
}

// Dispatch stores each record's Verdict and State, together with the deliveries
// that follow from them.
func (s *Store) Dispatch(records []*Record, deliveries []*Delivery) {
	var writes []write
	for _, r := range records {
		writes = append(writes, write{"UPDATE events SET verdict = ?, state = ? WHERE seq = ?", []any{verdictJSON(r), int64(r.State), r.Seq}})
	}
	for _, d := range deliveries {
		writes = append(writes, insertDelivery(d))
	}
	s.queue(writes...)
}

// Replace stores a delivery in the place of another, in one commit.
func (s *Store) Replace(old, d *Delivery) {
	s.queue(append(dequeue([]*Delivery{old}), insertDelivery(d))...)
}

func insertDelivery(d *Delivery) write {
	var carrier int64
	if d.Carrier != nil {
		carrier = d.Carrier.Seq
	}
	return write{`INSERT OR REPLACE INTO deliveries (position, platform, agent, seq, wake, carrier, overtook, number)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, []any{d.Position, d.Platform, d.Agent, d.Seq, d.Wake, carrier, d.Overtook, d.Number}}
}

// Dequeue removes deliveries.
func (s *Store) Dequeue(deliveries ...*Delivery) { s.queue(dequeue(deliveries)...) }

func dequeue(deliveries []*Delivery) (writes []write) {
	for _, d := range deliveries {
		writes = append(writes, write{"DELETE FROM deliveries WHERE position = ?", []any{d.Position}})
	}
	return writes
}

// SaveNumber stores a delivery's Number.
func (s *Store) SaveNumber(d *Delivery) {
	s.queue(write{"UPDATE deliveries SET number = ? WHERE position = ?", []any{d.Number, d.Position}})
}

// A Client is what is remembered of a proxied assistant on one platform.
type Client struct {
	// LastNumber is the last id that it was given for an event.
	LastNumber int64
	// Kinds are the kinds of event that it asked for. It is nil if it never said.
	Kinds []string
}

// SaveClient stores a Client.
func (s *Store) SaveClient(platform, agent string, c Client) {
	s.queue(write{"INSERT OR REPLACE INTO clients (platform, agent, last_number, kinds) VALUES (?, ?, ?, ?)",
		[]any{platform, agent, c.LastNumber, toJSON(c.Kinds)}})
}

// Client returns a Client, which is zero for a new assistant.
func (r *Reader) Client(ctx context.Context, platform, agent string) (Client, error) {
	return first(ctx, r, func(rows *sql.Rows) (c Client, err error) {
		var kinds []byte
		if err := rows.Scan(&c.LastNumber, &kinds); err != nil {
			return c, err
		}
		return c, json.Unmarshal(kinds, &c.Kinds)
	}, "SELECT last_number, kinds FROM clients WHERE platform = ? AND agent = ?", platform, agent)
}

// LastPosition returns the highest Position of a stored delivery.
func (r *Reader) LastPosition(ctx context.Context) (int64, error) {
	return first(ctx, r, scanOne[int64], "SELECT position FROM deliveries ORDER BY position DESC LIMIT 1")
}

// Deliveries returns all that the agents have yet to get, in order.
func (r *Reader) Deliveries(ctx context.Context) ([]*Delivery, error) {
	deliveries, err := all(ctx, r, func(rows *sql.Rows) (*Delivery, error) {
		d := &Delivery{Record: &Record{}, Carrier: &Record{}}
		return d, rows.Scan(&d.Position, &d.Agent, &d.Seq, &d.Wake, &d.Carrier.Seq, &d.Overtook, &d.Number)
	}, `SELECT position, agent, seq, wake, carrier, overtook, number FROM deliveries
		WHERE EXISTS (SELECT 1 FROM events WHERE seq = deliveries.seq) ORDER BY position`)
	for _, d := range deliveries {
		if d.Record, err = r.Record(ctx, d.Seq); err != nil {
			return nil, err
		}
		if d.Carrier, err = r.Record(ctx, d.Carrier.Seq); err != nil {
			return nil, err
		}
	}
	return deliveries, err
}
