package store

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"gatebot/channels"
	"gatebot/gate"
)

// A Subject is a chat or a person to forget.
type Subject struct {
	// Chat is a conversation's key. A chat's covers its topics.
	Chat string
	// Person is "<platform>:<user id>".
	Person string
}

// An Erasure says what has to go to forget a subject. Memory and the database
// follow the same one.
type Erasure struct {
	// through is the last Seq that it covers.
	through int64
	chats   []string
	// These are set for a person. named finds their id in a raw event.
	platform, user string
	named          *regexp.Regexp
}

// PlanErasure returns the erasure of all that is known of a subject up to a Seq.
// It works while the store cannot be written.
func (s *Store) PlanErasure(ctx context.Context, subject Subject, through int64) (_ *Erasure, err error) {
	if subject.Chat != "" {
		return &Erasure{through: through, chats: []string{subject.Chat}}, nil
	}
	_ = s.Sync(ctx) // Erase reports a failure
	e := &Erasure{through: through}
	e.platform, e.user, _ = strings.Cut(subject.Person, ":")
	e.named = regexp.MustCompile(`"id"\s*:\s*"?` + regexp.QuoteMeta(e.user) + `\b`)
	// A private chat is theirs whole, with what the assistant told them there.
	e.chats, err = all(ctx, s.Spare, scanOne[string],
		"SELECT DISTINCT conversation FROM events WHERE platform = ? AND user = ? AND message ->> '$.chat.private'", e.platform, e.user)
	return e, err
}

// Apply returns what is left of a record: itself, a copy without a quote, or nil.
func (e *Erasure) Apply(r *Record) *Record {
	covers := func(chat string) bool {
		return r.Conversation == chat || hasTopics(chat) && strings.HasPrefix(r.Conversation, chat+"/")
	}
	switch m := r.Event.Message; {
	case r.Seq == 0 || r.Seq > e.through: // the assistant's edits have no Seq
	case slices.ContainsFunc(e.chats, covers):
		return nil
	case e.user == "" || r.Platform != e.platform:
	case r.Event.UserID == e.user:
		return nil
	case m == nil:
		// A pin, or the echo of the bot's own reply, holds the message that it is about.
		if e.named.Match(r.Event.Raw) {
			return nil
		}
	default:
		return r.WithoutQuotes(func(q *channels.Quote) bool { return q.Sender.ID == e.user })
	}
	return r
}

// Erase carries an erasure out, on raw events, labels and quotes too. It returns
// how many events that was.
func (s *Store) Erase(ctx context.Context, e *Erasure) (events int64, err error) {
	if err := s.Sync(ctx); err != nil {
		return 0, err
	}
	for _, chat := range e.chats {
		n, err := s.eraseChat(ctx, chat, e.through)
		if events += n; err != nil {
			return events, err
		}
	}
	if e.user != "" {
		n, err := s.erasePerson(ctx, e)
		if events += n; err != nil {
			return events, err
		}
	}
	return events, s.scrub(ctx)
}

func (s *Store) eraseChat(ctx context.Context, chat string, through int64) (events int64, err error) {
	if events, err = s.deleteRows(ctx, "events", inChat(chat)+" AND seq <= ?2", chat, through); err == nil {
		_, err = s.deleteRows(ctx, "turns", inChat(chat)+" AND through <= ?2", chat, through)
	}
	if err == nil {
		_, err = s.deleteRows(ctx, "labels", inChat(chat), chat)
	}
	return events, err
}

func (s *Store) erasePerson(ctx context.Context, e *Erasure) (events int64, err error) {
	for after := int64(0); ; {
		records, err := all(ctx, s.Spare, scanRecord, selectRaw+` WHERE seq > ?1 AND platform = ?2
			AND (user = ?3 OR instr(coalesce(message, CAST(raw AS TEXT)), ?3)) ORDER BY seq LIMIT ?4`, after, e.platform, e.user, eraseStep)
		if err != nil {
			return events, err
		}
		if len(records) == 0 {
			return events, s.eraseInLabels(ctx, e)
		}
		for _, r := range records {
			switch left := e.Apply(r); {
			case left == nil:
				s.queue(write{"DELETE FROM events WHERE seq = ?", []any{r.Seq}})
				events++
			case left != r:
				s.SaveEvent(left)
			}
			after = r.Seq
		}
		if err := s.Sync(ctx); err != nil {
			return events, err
		}
	}
}

func (s *Store) eraseInLabels(ctx context.Context, e *Erasure) error {
	labels, err := all(ctx, s.Spare, scanLabel, selectLabels)
	if err != nil {
		return err
	}
	theirs := func(chat channels.Chat, sender channels.Sender) bool {
		return chat.Platform == e.platform && sender.ID == e.user
	}
	wrote := func(entry *gate.Entry) bool { return theirs(entry.Message.Chat, entry.Message.Sender) }
	for _, l := range labels {
		if wrote(l.Entry) {
			s.queue(write{"DELETE FROM labels WHERE seq = ?", []any{l.Entry.Seq}})
			continue
		}
		scene := append(slices.DeleteFunc(l.History, wrote), l.Entry)
		for _, entry := range scene {
			entry.Message = withoutQuotes(entry.Message, func(q *channels.Quote) bool { return theirs(entry.Message.Chat, q.Sender) })
		}
		s.queue(write{"UPDATE labels SET scene = ? WHERE seq = ?", []any{toJSON(scene), l.Entry.Seq}})
	}
	return s.Sync(ctx)
}
