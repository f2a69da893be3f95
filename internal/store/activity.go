package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"gatebot/gate"
)

// A Tally is what happened in one stretch of time.
type Tally struct {
	// Calls counts the turns of HTTP agents, and the requests that any other agent was handed.
	Calls int `json:"calls"`

	// Saved, Woke and FailedOpen divide the new messages: those that cost no call,
	// those that cost one, and those that passed for want of a decision. In shadow
	// mode they go by what the gate would have done.
	Saved      int `json:"saved"`
	Woke       int `json:"woke"`
	FailedOpen int `json:"failed_open"`
	// Shadow counts the messages judged in shadow mode, and WouldWake those of
	// them that the gate would have passed.
	Shadow    int `json:"shadow"`
	WouldWake int `json:"would_wake"`

	// These count guesses. One whose answer drew a hush is not among Answered.
	Answered int `json:"answered"`
	Declined int `json:"declined"`
	Hushed   int `json:"hushed"`
}

// Tallies counts n stretches of the given length, the first starting at from.
// The conversation "" means all.
func (r *Reader) Tallies(ctx context.Context, conversation string, from time.Time, length time.Duration, n int) ([]Tally, error) {
	const stretches = `WITH RECURSIVE stretches(i, start, stop) AS (
		SELECT 0, ?2, ?2 + ?3 UNION ALL SELECT i + 1, stop, stop + ?3 FROM stretches WHERE i + 1 < ?4)`
	args := []any{conversation, from.UnixNano(), int64(length), n}
	sums, tallies := make([]sum, n), make([]Tally, n)

	// Stepping from class to class, and counting each one's range, reads only the index.
	_, err := all(ctx, r, func(rows *sql.Rows) (i int, err error) {
		var c class
		var count int
		if err = rows.Scan(&i, &c, &count); err == nil {
			sums[i].add(c, count)
		}
		return i, err
	}, stretches+`, classes(name) AS (
			SELECT '' UNION ALL
			SELECT (SELECT class FROM classified WHERE class > name ORDER BY class LIMIT 1) FROM classes WHERE name IS NOT NULL)
		SELECT i, name, (SELECT count(*) FROM classified WHERE class = name AND arrived >= start AND arrived < stop AND `+within(conversation)+`)
		FROM classes, stretches WHERE name != ''`, args...)
	if err != nil {
		return nil, err
	}

	// A request that still waits for its agent was counted above, and is no call yet.
	_, err = all(ctx, r, func(rows *sql.Rows) (i int, err error) {
		var calls int
		if err = rows.Scan(&i, &calls); err == nil {
			tallies[i] = sums[i].tally(calls)
		}
		return i, err
	}, stretches+`, waiting AS MATERIALIZED (
			SELECT arrived FROM deliveries CROSS JOIN events USING (seq) WHERE wake AND events.agent = '' AND `+within(conversation)+`
				AND verdict ->> 'joined' IS NULL AND verdict ->> 'outcome' IS NULL)
		SELECT i, (SELECT count(*) FROM turns WHERE started >= start AND started < stop AND `+within(conversation)+`)
			- (SELECT count(*) FROM waiting WHERE arrived >= start AND arrived < stop)
		FROM stretches`, args...)
	return tallies, err
}

// A sum is a Tally as far as messages alone can tell it.
type sum struct {
	Tally
	messages int
	// wakes counts the messages that passed in fact, and decidedWakes those that
	// the gate passed, or in shadow mode would have, other than for want of a decision.
	wakes, decidedWakes int
}

// add counts the messages of one class.
func (t *sum) add(c class, count int) {
	v := c.verdict
	if v.Action == "" || v.Reason == gate.ReasonControl || v.Reason == gate.ReasonHush || c.edit && !v.Passed() {
		return
	}
	own := v
	if v.Shadow.Action != "" && v.Reason != gate.ReasonCorrected {
		own = *v.Shadow
		t.Shadow += count
		t.WouldWake += countIf(wakes(own), count)
	}
	// An HTTP agent's messages are counted by their turns, and only it can fail.
	handed := !c.inTurn && v.Outcome != gate.Failed && (!c.deleted || v.Outcome != "")
	t.Calls += countIf(wakes(v) && handed, count)
	t.messages += countIf(!c.edit, count)
	t.FailedOpen += countIf(own.Reason == gate.ReasonUnavailable, count)
	t.wakes += countIf(wakes(v), count)
	t.decidedWakes += countIf(wakes(own) && own.Reason != gate.ReasonUnavailable, count)

	switch {
	case !v.Guess() || v.Joined:
	case v.Hushed:
		t.Hushed += count
	case v.Outcome == gate.Answered:
		t.Answered += count
	case v.Outcome == gate.Declined:
		t.Declined += count
	}
}

func (t *sum) tally(moreCalls int) Tally {
	t.Calls = max(0, t.Calls+moreCalls)
	shared := t.wakes - t.Calls // passes that cost no call of their own
	t.Woke = max(0, t.decidedWakes-shared)
	t.Saved = max(0, t.messages-t.Woke-t.FailedOpen)
	return t.Tally
}

func wakes(v gate.Verdict) bool { return v.Passed() && !v.Joined }

func countIf(applies bool, count int) int {
	if applies {
		return count
	}
	return 0
}

// A class is what the view "classified" tells of a message.
type class struct {
	edit, inTurn, deleted bool
	// verdict always has a Shadow, which may be empty.
	verdict gate.Verdict
}

// Scan implements sql.Scanner.
func (c *class) Scan(value any) error {
	text, _ := value.(string)
	v, shadow := &c.verdict, &gate.Verdict{}
	if v.Shadow = shadow; len(text) < 3 { // plain chatter
		v.Action, v.Reason = gate.Drop, gate.ReasonNoReplyNeeded
		return nil
	}
	c.edit, c.inTurn, c.deleted = text[0] == '1', text[1] == '1', text[2] == '1'
	return json.Unmarshal([]byte(text[3:]),
		&[]any{&v.Action, &v.Reason, &v.Joined, &v.Outcome, &v.Hushed, &shadow.Action, &shadow.Reason, &shadow.Joined})
}

// SaveHushed notes that the answer to a message drew a hush.
func (s *Store) SaveHushed(seq int64) {
	s.queue(write{"UPDATE events SET verdict = json_set(verdict, '$.hushed', json('true')) WHERE seq = ?", []any{seq}})
}

// Commits counts the writes that have been committed since the start.
func (j *journal) Commits() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.committed
}
