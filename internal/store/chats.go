package store

import (
	"context"
	"database/sql"
	"time"

	"gatebot/channels"
)

// An Account is what is remembered of the bot on one platform.
type Account struct {
	Platform string
	channels.Identity
	// Cursor is the channel's own note of how far it has read.
	Cursor string
}

// SaveIdentity stores who the bot is on a platform.
func (s *Store) SaveIdentity(platform string, me channels.Identity) {
	s.queue(write{`INSERT INTO accounts (platform, id, name, handle) VALUES (?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET id = excluded.id, name = excluded.name, handle = excluded.handle`,
		[]any{platform, me.ID, me.Name, me.Handle}})
}

// RetireBot makes way for another bot on a platform. Its message ids may start
// again, and must not be taken for redeliveries. The history stays.
func (s *Store) RetireBot(platform string) {
	s.queue(
		write{"UPDATE events SET key = 'retired ' || seq, edit_of = 'retired ' || edit_of WHERE platform = ?", []any{platform}},
		write{"DELETE FROM clients WHERE platform = ?", []any{platform}},
		write{"DELETE FROM accounts WHERE platform = ?", []any{platform}})
}

// SaveCursor stores how far a channel has read.
func (s *Store) SaveCursor(platform, cursor string) {
	s.queue(write{`INSERT INTO accounts (platform, cursor) VALUES (?, ?)
		ON CONFLICT DO UPDATE SET cursor = excluded.cursor`, []any{platform, cursor}})
}

// Accounts returns the bot's accounts.
func (r *Reader) Accounts(ctx context.Context) ([]Account, error) {
	return all(ctx, r, func(rows *sql.Rows) (a Account, err error) {
		err = rows.Scan(&a.Platform, &a.ID, &a.Name, &a.Handle, &a.Cursor)
		return a, err
	}, "SELECT platform, id, name, handle, cursor FROM accounts ORDER BY platform")
}

// SaveMove stores the id that a chat had before.
func (s *Store) SaveMove(chat, oldID string) {
	s.queue(write{"INSERT OR REPLACE INTO moves (chat, old_id) VALUES (?, ?)", []any{chat, oldID}})
}

// ChatKey names the chat that a conversation is in.
func ChatKey(c channels.Chat) string {
	c.Topic = ""
	return c.Key()
}

// Moves holds the old id of each chat that has moved, by its present ChatKey.
type Moves map[string]string

// IDs returns the chat and, if it has moved, the chat that it was.
func (m Moves) IDs(chat channels.Chat) []channels.Chat {
	old := chat
	if old.ID = m[ChatKey(chat)]; old.ID == "" {
		return []channels.Chat{chat}
	}
	return []channels.Chat{chat, old}
}

// Moves returns every chat that has moved.
func (r *Reader) Moves(ctx context.Context) (Moves, error) {
	return byChat(ctx, r, "SELECT chat, old_id FROM moves", func(id string) string { return id })
}

// SaveMute stores until when a chat is muted. A past time unmutes it.
func (s *Store) SaveMute(chat string, until time.Time) {
	s.queue(write{"INSERT OR REPLACE INTO mutes (chat, until) VALUES (?, ?)", []any{chat, until.UnixNano()}})
}

// Mutes returns until when each chat is muted, by its key.
func (r *Reader) Mutes(ctx context.Context) (map[string]time.Time, error) {
	return byChat(ctx, r, "SELECT chat, until FROM mutes", func(nanos int64) time.Time { return time.Unix(0, nanos) })
}

// SaveHush stores until when a conversation is hushed. A past time ends that.
func (s *Store) SaveHush(conversation string, until time.Time) {
	s.queue(write{"INSERT OR REPLACE INTO hushes (conversation, until) VALUES (?, ?)", []any{conversation, until.UnixNano()}})
}

// Hushes returns until when each conversation is hushed.
func (r *Reader) Hushes(ctx context.Context) (map[string]time.Time, error) {
	return byChat(ctx, r, "SELECT conversation, until FROM hushes", func(nanos int64) time.Time { return time.Unix(0, nanos) })
}

func byChat[Stored, V any](ctx context.Context, r *Reader, query string, convert func(Stored) V) (map[string]V, error) {
	values := map[string]V{}
	_, err := all(ctx, r, func(rows *sql.Rows) (chat string, err error) {
		var stored Stored
		err = rows.Scan(&chat, &stored)
		values[chat] = convert(stored)
		return chat, err
	}, query)
	return values, err
}
