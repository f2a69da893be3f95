package store

import (
	"context"
	"database/sql"
	"iter"
	"time"
)

// These queries serve the owner's page. In them, the conversation "" means all.

// Conversations returns the last judged message of each conversation, newest first.
func (r *Reader) Conversations(ctx context.Context, limit int) ([]*Record, error) {
	// Stepping from name to name reads a few index pages for each, not every event.
	return all(ctx, r, scanRecord, `WITH RECURSIVE names(name) AS (
			SELECT '' UNION ALL
			SELECT (SELECT min(conversation) FROM events WHERE conversation > name) FROM names WHERE name IS NOT NULL)
		`+selectLean+` WHERE seq IN (
			SELECT (SELECT seq FROM events WHERE conversation = name AND verdict ->> 'action' != '' ORDER BY seq DESC LIMIT 1)
			FROM names WHERE name != '')
		ORDER BY seq DESC LIMIT ?`, limit)
}

// The page shows a message and its edits as one row: the last edit that passed,
// or else the original, with the latest words.
const (
	laterEdits  = "FROM events AS later WHERE later.edit_of = coalesce(events.edit_of, events.key) AND later.platform = events.platform AND later.seq > events.seq"
	selectShown = `SELECT seq, platform, key, kind, conversation, user, arrived, state, agent, through, verdict, coalesce((
			SELECT json_set(events.message, '$.text', later.message ->> 'text', '$.edited', later.message ->> 'edited')
			` + laterEdits + ` ORDER BY later.seq DESC LIMIT 1), message), NULL
		FROM events WHERE verdict IS NOT NULL AND (edit_of IS NULL OR verdict ->> 'action' != 'drop')
			AND NOT EXISTS (SELECT 1 ` + laterEdits + ` AND later.verdict ->> 'action' != 'drop')`
)

// Backward yields the rows between two Seqs, newest first and without Raw. They
// are the judged messages and the assistant's own.
func (r *Reader) Backward(ctx context.Context, conversation string, before, after int64, limit int) iter.Seq2[*Record, error] {
	return each(ctx, r, scanRecord, selectShown+" AND "+within(conversation)+" AND seq < ?2 AND seq > ?3 ORDER BY seq DESC LIMIT ?4",
		conversation, before, after, limit)
}

// Shown returns the row of the message that an event is or edits, or nil.
func (r *Reader) Shown(ctx context.Context, seq int64) (*Record, error) {
	return first(ctx, r, scanRecord, selectShown+" AND seq IN (SELECT version.seq FROM events JOIN "+versions+" WHERE events.seq = ?)", seq)
}

// Ahead returns the Seq of the n-th message after another, or 0 if there are not so many.
func (r *Reader) Ahead(ctx context.Context, conversation string, seq int64, n int) (int64, error) {
	return first(ctx, r, scanOne[int64], "SELECT seq FROM events WHERE "+within(conversation)+
		" AND seq > ?2 AND verdict IS NOT NULL AND edit_of IS NULL ORDER BY seq LIMIT 1 OFFSET ?3", conversation, seq, n-1)
}

// Senders returns the last message of each sender among a conversation's latest events.
func (r *Reader) Senders(ctx context.Context, conversation string, events int) ([]*Record, error) {
	return all(ctx, r, scanRecord, selectLean+` WHERE seq IN (SELECT max(seq) FROM (
		SELECT seq, user FROM events WHERE conversation = ? AND verdict IS NOT NULL ORDER BY seq DESC LIMIT ?) GROUP BY user)`, conversation, events)
}

// LastFrom returns a sender's last message in a conversation, or nil.
func (r *Reader) LastFrom(ctx context.Context, conversation, user string) (*Record, error) {
	return first(ctx, r, scanRecord, selectLean+" WHERE conversation = ? AND user = ? AND message IS NOT NULL ORDER BY seq DESC LIMIT 1", conversation, user)
}

// within matches the conversation ?1. One condition for both cases could not use the index.
func within(conversation string) string {
	if conversation == "" {
		return "?1 = ''"
	}
	return "conversation = ?1"
}

// A Silence is why a message that passed has no answer.
type Silence struct {
	Seq int64
	// Waiting says that Agent has yet to take or answer the message.
	Waiting bool
	// Otherwise Agent had it, and either failed with Error or chose to say nothing.
	Agent, Error string
}

// Silences returns those of the messages from one Seq to another, the first of
// which arrived at since.
func (r *Reader) Silences(ctx context.Context, from, to int64, since time.Time) ([]Silence, error) {
	return all(ctx, r, func(rows *sql.Rows) (s Silence, err error) {
		err = rows.Scan(&s.Seq, &s.Waiting, &s.Agent, &s.Error)
		return s, err
	}, `SELECT m.value, 0, agent, coalesce(error, '') FROM turns, json_each(turns.messages) m
			WHERE through >= ?1 AND started >= ?3 AND finished IS NOT NULL AND (error IS NOT NULL OR sent = 0) AND m.value BETWEEN ?1 AND ?2
		UNION ALL SELECT seq, 1, agent, '' FROM deliveries WHERE wake AND seq BETWEEN ?1 AND ?2`, from, to, since.UnixNano())
}
