package store

import (
	"context"
	"database/sql"
	"iter"
	"time"

	"gatebot/gate"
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

// Backward yields judged messages and the assistant's own from before a Seq,
// newest first and without Raw.
func (r *Reader) Backward(ctx context.Context, conversation string, before int64, limit int) iter.Seq2[*Record, error] {
	return each(ctx, r, scanRecord,
		selectLean+" WHERE "+within(conversation)+" AND seq < ?2 AND verdict IS NOT NULL ORDER BY seq DESC LIMIT ?3",
		conversation, before, limit)
}

// within matches the conversation ?1. One condition for both cases could not use the index.
func within(conversation string) string {
	if conversation == "" {
		return "?1 = ''"
	}
	return "conversation = ?1"
}

// LabelsBetween returns the labels of the messages from one Seq to another, by Seq.
func (r *Reader) LabelsBetween(ctx context.Context, from, to int64) (map[int64]gate.Label, error) {
	labels := map[int64]gate.Label{}
	_, err := all(ctx, r, func(rows *sql.Rows) (seq int64, err error) {
		var label gate.Label
		err = rows.Scan(&seq, &label)
		labels[seq] = label
		return seq, err
	}, "SELECT seq, label FROM labels WHERE seq BETWEEN ? AND ?", from, to)
	return labels, err
}

// A Silence is why a message that passed has no answer.
type Silence struct {
	Seq int64
	// Waiting says that Agent has yet to take or answer the message.
	Waiting bool
	// Otherwise Agent had it, and either failed with Error or chose to say nothing.
	Agent, Error string
}

// Silences returns those of the messages from one Seq to another, oldest first.
func (r *Reader) Silences(ctx context.Context, from, to int64) ([]Silence, error) {
	return all(ctx, r, func(rows *sql.Rows) (s Silence, err error) {
		err = rows.Scan(&s.Seq, &s.Waiting, &s.Agent, &s.Error)
		return s, err
	}, `SELECT m.value, 0, agent, coalesce(error, '') FROM turns, json_each(turns.messages) m
			WHERE through >= ?1 AND finished IS NOT NULL AND (error IS NOT NULL OR sent = 0) AND m.value BETWEEN ?1 AND ?2
		UNION ALL SELECT seq, 1, agent, '' FROM deliveries WHERE wake AND seq BETWEEN ?1 AND ?2`, from, to)
}

// A Tally counts the new messages of one stretch of time by the gate's own
// verdict, which in shadow mode is what it would have done.
type Tally struct {
	// Saved started no turn, and Woke started one on a decision or a rule.
	Saved int `json:"saved"`
	Woke  int `json:"woke"`
	// FailedOpen passed for want of a decision.
	FailedOpen int `json:"failed_open"`
	// Shadow is how many of all these verdicts were not acted on.
	Shadow int `json:"shadow"`
}

// Tallies counts n stretches of the given length, the first starting at from.
func (r *Reader) Tallies(ctx context.Context, conversation string, from time.Time, length time.Duration, n int) ([]Tally, error) {
	tallies := make([]Tally, n)
	_, err := all(ctx, r, func(rows *sql.Rows) (i int, err error) {
		var t Tally
		err = rows.Scan(&i, &t.Saved, &t.Woke, &t.FailedOpen, &t.Shadow)
		tallies[i] = t
		return i, err
	}, `WITH own AS MATERIALIZED (
			SELECT (arrived - ?2) / ?3 AS stretch, iif(verdict ->> 'reason' = 'corrected', NULL, verdict -> 'shadow') AS shadow, verdict
			FROM events WHERE `+within(conversation)+` AND arrived >= ?2 AND arrived < ?2 + ?3 * ?4
				AND edit_of IS NULL AND verdict ->> 'reason' NOT IN ('', 'control')),
		kinds AS (
			SELECT stretch, shadow IS NOT NULL AS shadowed, CASE
				WHEN coalesce(shadow, verdict) ->> 'reason' = 'unavailable' THEN 'open'
				WHEN coalesce(shadow, verdict) ->> 'action' = 'drop' OR coalesce(shadow, verdict) ->> 'joined' THEN 'saved'
				ELSE 'woke' END AS kind
			FROM own)
		SELECT stretch, sum(kind = 'saved'), sum(kind = 'woke'), sum(kind = 'open'), sum(shadowed) FROM kinds GROUP BY stretch`,
		conversation, from.UnixNano(), int64(length), n)
	return tallies, err
}
