package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"net/url"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// A Record is an event in the log.
type Record struct {
	Seq      int64
	Platform string
	// Conversation is the key of the event's chat, or of the chat that it moved from.
	Conversation string
	Arrived      time.Time
	Event        channels.Event

	// Verdict is zero until the message is judged.
	Verdict gate.Verdict
	State   State
	// Agent is the agent that has had the message, in a turn or through the verdict
	// API. For an event that is no message, it is the one proxied assistant that is
	// to get it, or "" for all.
	Agent string
	// Through is the last Seq that Agent saw in this message's turn.
	Through int64
}

// A State says what a record waits for.
type State int

// The states. Their numbers are stored.
const (
	Done State = iota
	Unjudged
	Held // a pass that waits for a person to answer
)

// Entry returns the record's message as the gate knows it.
func (r *Record) Entry() *gate.Entry {
	return &gate.Entry{Seq: r.Seq, Message: *r.Event.Message, Arrived: r.Arrived, Verdict: r.Verdict}
}

// MessageKey is the Event.Key under which a message is kept, so that a reply or
// an edit can find it.
func MessageKey(chat channels.Chat, id string) string {
	return "#" + chat.ID + "/" + url.PathEscape(id) // in the verdict API, both may hold a "/"
}

// EntryRecord returns an entry of a conversation's history as a record.
func EntryRecord(conversation string, e *gate.Entry) *Record {
	m := e.Message
	return &Record{
		Seq: e.Seq, Platform: m.Chat.Platform, Conversation: conversation, Arrived: e.Arrived, Verdict: e.Verdict,
		Event: channels.Event{Chat: m.Chat, UserID: m.Sender.ID, Message: &m},
	}
}

// Append adds a record to the log.
func (s *Store) Append(r *Record) {
	var message, editOf any
	if m := r.Event.Message; m != nil {
		message = toJSON(m)
		if !m.Edited.IsZero() {
			editOf = MessageKey(m.Chat, m.ID)
		}
	}
	s.queueBulk(write{`INSERT OR IGNORE INTO events
		(seq, platform, key, edit_of, kind, conversation, user, arrived, state, agent, verdict, message, raw)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		[]any{r.Seq, r.Platform, r.Event.Key, editOf, r.Event.Kind, r.Conversation, r.Event.UserID,
			r.Arrived.UnixNano(), int64(r.State), r.Agent, verdictJSON(r), message, r.Event.Raw}})
}

// verdictJSON is NULL for all but a message that has been judged.
func verdictJSON(r *Record) any {
	if r.Event.Message == nil || r.State == Unjudged {
		return nil
	}
	return toJSON(r.Verdict)
}

// SaveOutcome stores what an agent made of a message that it got in no turn.
func (s *Store) SaveOutcome(seq int64, outcome gate.Outcome) {
	s.queue(write{"UPDATE events SET verdict = json_set(verdict, '$.outcome', ?) WHERE seq = ?", []any{string(outcome), seq}})
}

// SaveEvent replaces a record's kind, message and raw event.
func (s *Store) SaveEvent(r *Record) {
	s.queue(write{"UPDATE events SET kind = ?, message = ?, raw = ? WHERE seq = ? AND kind != ?",
		[]any{r.Event.Kind, toJSON(r.Event.Message), r.Event.Raw, r.Seq, KindDeleted}})
}

// SaveTranscript stores what a voice note says.
func (s *Store) SaveTranscript(seq int64, transcript string) {
	s.queue(write{"UPDATE events SET message = json_set(message, '$.transcript', ?) WHERE seq = ?", []any{transcript, seq}})
}

// SaveContent replaces a message's text, links, embeds and media.
func (s *Store) SaveContent(m channels.Message) {
	content := map[string]any{"text": m.Text, "links": m.Links, "embeds": m.Embeds, "media": m.Media}
	s.queue(write{"UPDATE events SET message = json_patch(message, ?) WHERE key = ? AND platform = ? AND kind != ?",
		[]any{toJSON(content), MessageKey(m.Chat, m.ID), m.Chat.Platform, KindDeleted}})
}

// LastMessage returns the last message of a conversation, or nil.
func (r *Reader) LastMessage(ctx context.Context, conversation string) (*Record, error) {
	return first(ctx, r, scanRecord, selectLean+" WHERE conversation = ? AND message IS NOT NULL ORDER BY seq DESC LIMIT 1", conversation)
}

// LastSeq returns the highest Seq ever stored.
func (r *Reader) LastSeq(ctx context.Context) (int64, error) {
	return first(ctx, r, scanOne[int64], "SELECT seq FROM sqlite_sequence WHERE name = 'events'")
}

// Stored returns those of the keys that an event is stored under.
func (r *Reader) Stored(ctx context.Context, platform string, keys []string) ([]string, error) {
	return all(ctx, r, scanOne[string],
		"SELECT key FROM events WHERE key IN (SELECT value FROM json_each(?)) AND platform = ?", toJSON(keys), platform)
}

// Record returns one record, or nil.
func (r *Reader) Record(ctx context.Context, seq int64) (*Record, error) {
	return first(ctx, r, scanRecord, selectRaw+" WHERE seq = ?", seq)
}

// Unfinished returns the records that wait for the gate or are held, in order.
func (r *Reader) Unfinished(ctx context.Context) ([]*Record, error) {
	return all(ctx, r, scanRecord, selectRaw+" WHERE state != 0 ORDER BY seq")
}

// Recent returns a conversation's last judged messages before a Seq, oldest
// first and without Raw. Edits do not count towards the limit, and those that
// a later one makes void are left out.
func (r *Reader) Recent(ctx context.Context, conversation string, before int64, limit int) ([]*Record, error) {
	const judged = " WHERE conversation = ?1 AND seq < ?2 AND verdict IS NOT NULL"
	return all(ctx, r, scanRecord, selectLean+judged+`
		AND seq >= coalesce((SELECT seq FROM events`+judged+` AND edit_of IS NULL ORDER BY seq DESC LIMIT 1 OFFSET ?3), 0)
		AND (edit_of IS NULL OR verdict ->> 'action' != 'drop' OR NOT EXISTS (
			SELECT 1 FROM events AS later WHERE later.edit_of = events.edit_of AND later.seq > events.seq AND later.seq < ?2 AND later.verdict IS NOT NULL))
		ORDER BY seq`, conversation, before, limit-1)
}

// Latest returns as much of a conversation's end as the gate looks back on.
func (r *Reader) Latest(ctx context.Context, conversation string) ([]*Record, error) {
	const enough = 60 // a full history, and some commands among it
	return r.Recent(ctx, conversation, math.MaxInt64, enough)
}

// Find returns a message as its edits have left it, or nil.
func (r *Reader) Find(ctx context.Context, chat channels.Chat, id string) (*gate.Entry, error) {
	records, err := all(ctx, r, scanRecord,
		selectLean+" WHERE (key = ?1 OR edit_of = ?1) AND platform = ?2 AND verdict IS NOT NULL ORDER BY seq",
		MessageKey(chat, id), chat.Platform)
	return History(records).Find(chat, id), err
}

// Messages yields every judged message, and the assistant's own, in order and without Raw.
func (r *Reader) Messages(ctx context.Context) iter.Seq2[*Record, error] {
	return each(ctx, r, scanRecord, selectLean+" WHERE verdict IS NOT NULL ORDER BY seq")
}

// Uninvited returns when the model alone let a message through in a chat or
// its topics, since a time.
func (r *Reader) Uninvited(ctx context.Context, chat string, since time.Time) ([]time.Time, error) {
	return all(ctx, r, scanTime, "SELECT arrived FROM events WHERE "+inChat(chat)+` AND arrived > ?2
		AND coalesce(verdict ->> '$.shadow.reason', verdict ->> 'reason') = 'needs-reply'
		AND coalesce(verdict ->> '$.shadow.joined', verdict ->> 'joined') IS NULL`, chat, since.UnixNano())
}

// History folds records into a history.
func History(records []*Record) gate.History {
	var h gate.History
	for _, r := range records {
		if r.Event.Kind != KindDeleted {
			h = h.Add(r.Entry())
		}
	}
	return h
}

const (
	recordColumns = "seq, platform, key, kind, conversation, user, arrived, state, agent, through, verdict, message"
	selectRaw     = "SELECT " + recordColumns + ", raw FROM events"
	selectLean    = "SELECT " + recordColumns + ", NULL FROM events"
)

// hasTopics reports whether "<chat>/…" is a topic of a chat. In the verdict API it is another chat.
func hasTopics(chat string) bool { return !strings.HasPrefix(chat, "api:") }

// inChat returns the condition that matches a chat, given as ?1, and its topics.
func inChat(chat string) string {
	if !hasTopics(chat) {
		return "conversation = ?1"
	}
	return "(conversation = ?1 OR conversation > ?1 || '/' AND conversation < ?1 || '0')" // "0" comes after "/"
}

func scanRecord(rows *sql.Rows) (*Record, error) {
	var (
		r                Record
		arrived          int64
		verdict, message []byte
	)
	err := rows.Scan(&r.Seq, &r.Platform, &r.Event.Key, &r.Event.Kind, &r.Conversation, &r.Event.UserID,
		&arrived, &r.State, &r.Agent, &r.Through, &verdict, &message, &r.Event.Raw)
	if err != nil {
		return nil, err
	}
	r.Arrived = time.Unix(0, arrived)
	if verdict != nil && json.Unmarshal(verdict, &r.Verdict) != nil ||
		message != nil && json.Unmarshal(message, &r.Event.Message) != nil {
		return nil, fmt.Errorf("event %d is %w", r.Seq, errDamaged)
	}
	if m := r.Event.Message; m != nil {
		r.Event.Chat = m.Chat
	}
	return &r, nil
}

func scanTime(rows *sql.Rows) (time.Time, error) {
	nanos, err := scanOne[int64](rows)
	return time.Unix(0, nanos), err
}

// toJSON is for plain data. Only a date beyond the year 9999 can fail, and is
// stored as an empty object.
func toJSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		return "{}"
	}
	return string(data)
}
