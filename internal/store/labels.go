package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"

	"gatebot/gate"
)

// A Label is the owner's word on what a message was. It keeps its scene, and so
// outlives retention.
type Label struct {
	Conversation string
	Label        gate.Label
	Labelled     time.Time
	Entry        *gate.Entry
	// History is what came just before.
	History gate.History
}

// sceneLen is how many earlier messages a label keeps.
const sceneLen = 20

// ErrNoMessage means that there is no such message to label.
var ErrNoMessage = errors.New("that message is not stored")

// SetLabel labels a stored message, replacing any label that it had. An empty
// label only removes.
func (s *Store) SetLabel(ctx context.Context, seq int64, label gate.Label) error {
	if label == "" {
		s.queue(write{"DELETE FROM labels WHERE seq = ?", []any{seq}})
		return s.Sync(ctx)
	}
	if err := s.Sync(ctx); err != nil {
		return err
	}
	record, err := s.Record(ctx, seq)
	if err != nil {
		return err
	}
	if record == nil || record.Verdict.Action == "" {
		return ErrNoMessage
	}
	before, err := s.Recent(ctx, record.Conversation, seq, sceneLen)
	if err != nil {
		return err
	}
	scene := append(History(before), record.Entry())
	s.queue(write{"INSERT OR REPLACE INTO labels (seq, conversation, label, labelled, scene) VALUES (?, ?, ?, ?, ?)",
		[]any{seq, record.Conversation, string(label), time.Now().UnixNano(), toJSON(scene)}})
	return s.Sync(ctx)
}

// Labels yields the owner's labels, in the order of their messages.
func (r *Reader) Labels(ctx context.Context) iter.Seq2[Label, error] {
	return each(ctx, r, scanLabel, selectLabels)
}

const selectLabels = "SELECT seq, conversation, label, labelled, scene FROM labels ORDER BY seq"

func scanLabel(rows *sql.Rows) (Label, error) {
	var (
		l             Label
		seq, labelled int64
		data          []byte
		scene         gate.History
	)
	if err := rows.Scan(&seq, &l.Conversation, &l.Label, &labelled, &data); err != nil {
		return Label{}, err
	}
	if json.Unmarshal(data, &scene) != nil || len(scene) == 0 {
		return Label{}, fmt.Errorf("the label of event %d is %w", seq, errDamaged)
	}
	last := len(scene) - 1
	l.Labelled, l.Entry, l.History = time.Unix(0, labelled), scene[last], scene[:last:last]
	return l, nil
}
