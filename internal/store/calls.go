package store

import "context"

// These keep what it takes to answer a call to the verdict API again.

// ByKey returns the event that is stored under a key, without Raw, or nil.
func (r *Reader) ByKey(ctx context.Context, platform, key string) (*Record, error) {
	return first(ctx, r, scanRecord, selectLean+" WHERE key = ? AND platform = ?", key, platform)
}

// SaveContext stores, with a message's verdict, the Seq of each message that is its context.
func (s *Store) SaveContext(seq int64, seqs []int64) {
	if len(seqs) > 0 {
		s.queue(write{"UPDATE events SET verdict = json_set(verdict, '$.context', json(?)) WHERE seq = ?", []any{toJSON(seqs), seq}})
	}
}

// Context returns what SaveContext stored.
func (r *Reader) Context(ctx context.Context, seq int64) ([]int64, error) {
	return all(ctx, r, scanOne[int64], "SELECT value FROM events, json_each(verdict, '$.context') WHERE seq = ?", seq)
}

// SaveShown stores that an agent has had a message, and its conversation through a Seq.
func (s *Store) SaveShown(seq int64, agent string, through int64) {
	s.queue(write{"UPDATE events SET agent = ?, through = ? WHERE seq = ?", []any{agent, through, seq}})
}
