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
	// Agent is the one that should have had the message, or "" if the owner has not said.
	Agent    string
	Labelled time.Time
	Entry    *gate.Entry
	// History is what came just before.
	History gate.History
}

// sceneLen is how many earlier messages a label keeps.
const sceneLen = 20

// ErrNoMessage means that there is no such message to label.
var ErrNoMessage = errors.New("that message is not stored")

// SetLabel labels a stored message, replacing any label that it or an edit of
// it had. An empty label only removes. agent, if set, should have had the message.
func (s *Store) SetLabel(ctx context.Context, seq int64, label gate.Label, agent string) error {
	remove := write{"DELETE FROM labels WHERE seq = ?1 OR seq IN (SELECT version.seq FROM events JOIN " + versions + " WHERE events.seq = ?1)", []any{seq}}
	if label == "" {
		s.queue(remove)
		return s.Sync(ctx)
	}
	if err := s.Sync(ctx); err != nil {
		return err
	}
	record, err := s.Shown(ctx, seq)
	if err != nil {
		return err
	}
	if record == nil || record.Verdict.Action == "" || record.Event.Kind == KindDeleted {
		return ErrNoMessage
	}
	before, err := s.Recent(ctx, record.Conversation, record.Seq, sceneLen)
	if err != nil {
		return err
	}
	s.queue(remove, write{"INSERT OR REPLACE INTO labels (seq, conversation, label, agent, labelled, scene) VALUES (?, ?, ?, ?, ?, ?)",
		[]any{record.Seq, record.Conversation, string(label), agent, time.Now().UnixNano(), toJSON(append(History(before), record.Entry()))}})
	return s.Sync(ctx)
}

// Labels yields the owner's labels, in the order of their messages. Format 1
// could label a message and its edit apart, and then the first counts.
func (r *Reader) Labels(ctx context.Context) iter.Seq2[Label, error] {
	return func(yield func(Label, error) bool) {
		query := selectLabels
		if format, err := formatVersion(ctx, r.db.Load()); err == nil && format < overridesFormat {
			query = "SELECT " + labelColumns + ", '' FROM labels ORDER BY seq"
		}
		seen := map[string]bool{}
		for l, err := range each(ctx, r, scanLabel, query) {
			if err == nil {
				m := l.Entry.Message
				key := m.Chat.Platform + MessageKey(m.Chat, m.ID)
				if seen[key] && !m.Edited.IsZero() {
					continue
				}
				seen[key] = true
			}
			if !yield(l, err) {
				return
			}
		}
	}
}

// LabelsOf returns the Label and Agent of those of the messages that have one, by Seq.
func (r *Reader) LabelsOf(ctx context.Context, seqs []int64) (map[int64]Label, error) {
	return labelsBySeq(ctx, r, `SELECT events.seq, label, labels.agent FROM json_each(?) CROSS JOIN events ON events.seq = value
		CROSS JOIN `+versions+` CROSS JOIN labels ON labels.seq = version.seq ORDER BY labels.seq DESC`, toJSON(seqs))
}

func labelsBySeq(ctx context.Context, r *Reader, query string, args ...any) (map[int64]Label, error) {
	labels := map[int64]Label{}
	_, err := all(ctx, r, func(rows *sql.Rows) (seq int64, err error) {
		var l Label
		err = rows.Scan(&seq, &l.Label, &l.Agent)
		labels[seq] = l
		return seq, err
	}, query, args...)
	return labels, err
}

const (
	labelColumns = "seq, conversation, label, labelled, scene"
	selectLabels = "SELECT " + labelColumns + ", agent FROM labels ORDER BY seq"

	// versions joins each row of events to its message's original and edits.
	versions = `events AS version ON version.platform = events.platform
		AND (version.key = coalesce(events.edit_of, events.key) OR version.edit_of = coalesce(events.edit_of, events.key))`
)

func scanLabel(rows *sql.Rows) (Label, error) {
	var (
		l             Label
		seq, labelled int64
		data          []byte
		scene         gate.History
	)
	if err := rows.Scan(&seq, &l.Conversation, &l.Label, &labelled, &data, &l.Agent); err != nil {
		return Label{}, err
	}
	if json.Unmarshal(data, &scene) != nil || len(scene) == 0 {
		return Label{}, fmt.Errorf("the label of event %d is %w", seq, errDamaged)
	}
	last := len(scene) - 1
	l.Labelled, l.Entry, l.History = time.Unix(0, labelled), scene[last], scene[:last:last]
	return l, nil
}
