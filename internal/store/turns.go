package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"gatebot/gate"
)

// A Turn is one waking of an HTTP agent. Only Answer and Sent change once it is stored.
type Turn struct {
	ID           int64
	Key          string
	Conversation string
	Agent        string
	// Messages are the Seq of what the agent is to answer, and Through is the
	// last Seq that it is shown.
	Messages []int64
	Through  int64
	Started  time.Time

	// Answer is nil until the agent has given one. Sent counts its pieces that are posted.
	Answer *string
	Sent   int
}

// StartTurn stores a turn before its first call.
func (s *Store) StartTurn(t *Turn) {
	s.queue(write{`INSERT OR IGNORE INTO turns (id, key, conversation, agent, messages, through, started)
		VALUES (?, ?, ?, ?, ?, ?, ?)`,
		[]any{t.ID, t.Key, t.Conversation, t.Agent, toJSON(t.Messages), t.Through, t.Started.UnixNano()}})
}

// SaveAnswer stores a turn's Answer.
func (s *Store) SaveAnswer(t *Turn) {
	s.queue(write{"UPDATE turns SET answer = ? WHERE id = ?", []any{*t.Answer, t.ID}})
}

// SaveSent stores a turn's Sent.
func (s *Store) SaveSent(t *Turn) {
	s.queue(write{"UPDATE turns SET sent = ? WHERE id = ?", []any{t.Sent, t.ID}})
}

// FinishTurn closes a turn, together with the deliveries that end with it.
// failure is what went wrong, if anything, and outcome may be empty.
func (s *Store) FinishTurn(t *Turn, failure error, ended []*Delivery, outcome gate.Outcome) {
	var text, agent, through any
	if failure != nil {
		text = failure.Error()
	}
	if t.Answer != nil { // otherwise the agent may not have seen any of it
		agent, through = t.Agent, t.Through
	}
	writes := append(dequeue(ended), write{"UPDATE turns SET finished = ?, answer = NULL, sent = ?, error = ? WHERE id = ?",
		[]any{time.Now().UnixNano(), t.Sent, text, t.ID}})
	for _, d := range ended {
		writes = append(writes, write{`UPDATE events SET agent = coalesce(?1, agent), through = coalesce(?2, through),
			verdict = iif(?3 = '', verdict, json_set(verdict, '$.outcome', ?3)) WHERE seq = ?4`, []any{agent, through, string(outcome), d.Seq}})
	}
	s.queue(writes...)
}

// LastTurnID returns the highest ID of a stored turn.
func (r *Reader) LastTurnID(ctx context.Context) (int64, error) {
	return first(ctx, r, scanOne[int64], "SELECT id FROM turns ORDER BY id DESC LIMIT 1")
}

// OpenTurns returns the turns that were started and not finished, in order.
func (r *Reader) OpenTurns(ctx context.Context) ([]*Turn, error) {
	return all(ctx, r, scanTurn, `SELECT id, key, conversation, agent, messages, through, started, answer, sent
		FROM turns WHERE finished IS NULL ORDER BY id`)
}

func scanTurn(rows *sql.Rows) (*Turn, error) {
	var (
		t        Turn
		messages []byte
		started  int64
	)
	if err := rows.Scan(&t.ID, &t.Key, &t.Conversation, &t.Agent, &messages, &t.Through, &started, &t.Answer, &t.Sent); err != nil {
		return nil, err
	}
	t.Started = time.Unix(0, started)
	return &t, json.Unmarshal(messages, &t.Messages)
}
