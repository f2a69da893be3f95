package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// Expire erases the events and turns from before a time, and returns how many
// events that was. Labels stay.
func (s *Store) Expire(ctx context.Context, before time.Time) (int64, error) {
	for _, path := range DamagedCopies(filepath.Dir(s.path), before) {
		if err := os.Remove(path); err != nil {
			s.log.Warn("cannot delete an expired copy of the database", "error", err)
		}
	}
	var total int64
	for {
		// The oldest come first, so no index on time is needed. Small steps let
		// new messages in between.
		events, err := s.erase(ctx, []any{before.UnixNano()},
			"DELETE FROM events WHERE seq IN (SELECT seq FROM events ORDER BY seq LIMIT 200) AND arrived < ?1",
			"DELETE FROM turns WHERE id IN (SELECT id FROM turns ORDER BY id LIMIT 400) AND started < ?1")
		total += events
		if err != nil || total == 0 {
			return total, err
		}
		if events == 0 {
			return total, s.scrub(ctx)
		}
	}
}

// A Subject is a chat or a person to forget.
type Subject struct {
	// Chat is a conversation's key. A chat's covers its topics.
	Chat string
	// Person is "<platform>:<user id>".
	Person string
}

// Wrote reports whether the subject is the person who sent a message.
func (s Subject) Wrote(platform string, sender channels.Sender) bool {
	return s.Person == platform+":"+sender.ID
}

// Forget erases a chat or a person: raw events, labels and quotes included. It
// returns how many events that was.
func (s *Store) Forget(ctx context.Context, subject Subject) (int64, error) {
	if err := s.Sync(ctx); err != nil {
		return 0, err
	}
	var (
		events int64
		err    error
	)
	if subject.Chat != "" {
		events, err = s.forgetChat(ctx, subject.Chat)
	} else {
		events, err = s.forgetPerson(ctx, subject)
	}
	if err != nil {
		return 0, err
	}
	return events, s.scrub(ctx)
}

func (s *Store) forgetChat(ctx context.Context, chat string) (int64, error) {
	return s.erase(ctx, []any{chat},
		"DELETE FROM events WHERE "+inChat,
		"DELETE FROM turns WHERE "+inChat,
		"DELETE FROM labels WHERE "+inChat)
}

func (s *Store) forgetPerson(ctx context.Context, subject Subject) (int64, error) {
	platform, id, _ := strings.Cut(subject.Person, ":")
	// A private chat is theirs whole, with what the assistant told them there.
	private, err := all(ctx, s.Reader, scanOne[string],
		"SELECT DISTINCT conversation FROM events WHERE platform = ? AND user = ? AND message ->> '$.chat.private'", platform, id)
	if err != nil {
		return 0, err
	}
	var total int64
	for _, chat := range private {
		events, err := s.forgetChat(ctx, chat)
		if total += events; err != nil {
			return total, err
		}
	}
	events, err := s.erase(ctx, []any{platform, id},
		"DELETE FROM events WHERE platform = ?1 AND user = ?2",
		// Replies hold what they quote, in the raw event too.
		`UPDATE events SET message = json_remove(message, '$.reply_to'),
			raw = CAST(json_remove(CAST(raw AS TEXT), '$.referenced_message',
				'$.message.reply_to_message', '$.message.quote', '$.message.external_reply',
				'$.edited_message.reply_to_message', '$.edited_message.quote', '$.edited_message.external_reply') AS BLOB)
			WHERE platform = ?1 AND message ->> '$.reply_to.sender.id' = ?2`,
		// So do other events, such as a pin or the echo of the bot's own reply.
		`DELETE FROM events WHERE platform = ?1 AND message IS NULL AND instr(CAST(raw AS TEXT), ?2)
			AND EXISTS (SELECT 1 FROM json_tree(CAST(raw AS TEXT)) AS node WHERE node.key = 'id' AND CAST(node.atom AS TEXT) = ?2)`)
	if err != nil {
		return total, err
	}
	return total + events, s.forgetInLabels(ctx, subject)
}

func (s *Store) forgetInLabels(ctx context.Context, subject Subject) error {
	labels, err := all(ctx, s.Reader, scanLabel, selectLabels)
	if err != nil {
		return err
	}
	theirs := func(e *gate.Entry) bool { return subject.Wrote(e.Message.Chat.Platform, e.Message.Sender) }
	for _, l := range labels {
		if theirs(l.Entry) {
			s.queue(write{"DELETE FROM labels WHERE seq = ?", []any{l.Entry.Seq}})
			continue
		}
		scene := append(slices.DeleteFunc(l.History, theirs), l.Entry)
		for _, e := range scene {
			if q := e.Message.ReplyTo; q != nil && subject.Wrote(e.Message.Chat.Platform, q.Sender) {
				e.Message.ReplyTo = &channels.Quote{ID: q.ID}
			}
		}
		s.queue(write{"UPDATE labels SET scene = ? WHERE seq = ?", []any{toJSON(scene), l.Entry.Seq}})
	}
	return s.Sync(ctx)
}

// erase runs statements in one transaction, and returns how many rows the first changed.
func (s *Store) erase(ctx context.Context, args []any, statements ...string) (changed int64, err error) {
	err = transact(ctx, s.writer.Load(), func(tx *sql.Tx) error {
		for i, statement := range statements {
			result, err := tx.ExecContext(ctx, statement, args...)
			if err == nil && i == 0 {
				changed, err = result.RowsAffected()
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	s.noteFailure(err)
	return changed, err
}

// scrub finishes an erasure. SQLite has zeroed the deleted text in the
// database, but the write-ahead log still holds copies.
func (s *Store) scrub(ctx context.Context) error {
	_, err := s.writer.Load().ExecContext(ctx, "DELETE FROM feed WHERE NOT EXISTS (SELECT 1 FROM events WHERE seq = feed.seq)")
	if err != nil {
		return err
	}
	for range 5 {
		var busy, frames, done int
		err := s.writer.Load().QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &done)
		if err != nil || busy == 0 {
			return err
		}
		time.Sleep(100 * time.Millisecond) // the background checkpoint may be running
	}
	return errors.New("erased, but copies stay in the write-ahead log while another program reads the database; try again when it is done")
}
