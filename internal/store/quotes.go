package store

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"gatebot/channels"
)

// quoteFields are where the platforms put what a reply quotes, in an event or
// in the message that it wraps.
var (
	quoteFields   = []string{"referenced_message", "reply_to_message", "quote", "external_reply"}
	messageFields = []string{"message", "edited_message"}
)

// WithoutQuotes returns a record that no longer holds the words of the quotes
// that fit: the record itself if there are none, and otherwise a copy.
func (r *Record) WithoutQuotes(fits func(*channels.Quote) bool) *Record {
	m := r.Event.Message
	if m == nil || (m.ReplyTo == nil || !fits(m.ReplyTo)) && (m.ThreadStart == nil || !fits(m.ThreadStart)) {
		return r
	}
	left, stripped := *r, withoutQuotes(*m, fits)
	left.Event.Message, left.Event.Raw = &stripped, rawWithoutQuotes(r.Event.Raw)
	return &left
}

func withoutQuotes(m channels.Message, fits func(*channels.Quote) bool) channels.Message {
	if q := m.ReplyTo; q != nil && fits(q) {
		m.ReplyTo = &channels.Quote{ID: q.ID}
		if q.Sender.Role == channels.Assistant { // the reply still addresses it
			m.ReplyTo.Sender = q.Sender
		}
	}
	if q := m.ThreadStart; q != nil && fits(q) {
		m.ThreadStart = nil
	}
	return m
}

func rawWithoutQuotes(raw []byte) []byte {
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &fields) != nil {
		return nil
	}
	for _, name := range quoteFields {
		delete(fields, name)
	}
	for _, name := range messageFields {
		if fields[name] != nil {
			fields[name] = rawWithoutQuotes(fields[name])
		}
	}
	return []byte(toJSON(fields))
}

// Shows reports whether an event that is no message holds one of some messages,
// as a link preview or the echo of the bot's own reply does.
func (r *Record) Shows(ids []string) bool {
	return r.Event.Message == nil && slices.ContainsFunc(ids, func(id string) bool { return bytes.Contains(r.Event.Raw, []byte(`"id":"`+id+`"`)) })
}

// KindDeleted is the Event.Kind of a message that was deleted in its chat. Its
// record keeps who wrote and when, and is no part of any history.
const KindDeleted = "deleted"

// Delete takes the words of deleted messages out of the log, and out of the
// conversation's latest events.
func (s *Store) Delete(ctx context.Context, conversation string, chat channels.Chat, ids []string) error {
	for _, id := range ids {
		s.queue(write{`UPDATE events SET kind = ?1, state = 0, raw = NULL, message = json_object(
				'chat', message -> 'chat', 'id', message -> 'id', 'time', message -> 'time', 'sender', message -> 'sender')
			WHERE (key = ?2 OR edit_of = ?2) AND platform = ?3`, []any{KindDeleted, MessageKey(chat, id), chat.Platform}})
	}
	replies, err := all(ctx, s.Reader, scanRecord, selectRaw+`
		WHERE seq IN (SELECT seq FROM events WHERE conversation = ? ORDER BY seq DESC LIMIT 200)
		AND (message IS NULL OR coalesce(message -> 'reply_to', message -> 'thread_start') IS NOT NULL)`, conversation)
	for _, r := range replies {
		if r.Shows(ids) {
			s.queue(write{"DELETE FROM events WHERE seq = ?", []any{r.Seq}})
		} else if left := r.WithoutQuotes(func(q *channels.Quote) bool { return slices.Contains(ids, q.ID) }); left != r {
			s.SaveEvent(left)
		}
	}
	return err
}
