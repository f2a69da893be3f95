package transcript

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// A SheetWriter writes messages as CSV with a label column. Read gives
// the same messages back, whoever it is told the assistant is.
type SheetWriter struct {
	csv    *csv.Writer
	quotes quotes
}

// NewSheetWriter writes the header, with the extra columns after the label.
func NewSheetWriter(w io.Writer, separator rune, extra ...string) (*SheetWriter, error) {
	// Without the byte order mark, Excel takes UTF-8 for the system's code page.
	if _, err := io.WriteString(w, byteOrderMark); err != nil {
		return nil, err
	}
	s := &SheetWriter{csv: csv.NewWriter(w)}
	s.csv.Comma, s.csv.UseCRLF = separator, true
	return s, s.csv.Write(slices.Concat(
		[]string{"chat", "id", "time", "sender", "role", "reply_to", "media", "text", "label"}, extra, []string{"details"}))
}

// Write adds a row with an empty label.
func (s *SheetWriter) Write(m channels.Message, extra ...string) error {
	return s.WriteLabelled(m, "", extra...)
}

// WriteLabelled adds a row.
func (s *SheetWriter) WriteLabelled(m channels.Message, label gate.Label, extra ...string) error {
	var replyTo string
	if m.ReplyTo != nil {
		replyTo = m.ReplyTo.ID
	}
	var kinds []string
	for _, media := range m.Media {
		kinds = append(kinds, string(media.Kind))
	}
	rare, err := json.Marshal(s.details(m))
	if err != nil {
		return err
	}
	s.quotes.add(m)

	cells := slices.Concat([]string{
		m.Chat.Key(), m.ID, formatTime(m.Time), m.Sender.Name, string(m.Sender.Role), replyTo, strings.Join(kinds, " "), m.Text, string(label),
	}, extra, []string{strings.TrimPrefix(string(rare), "{}")})
	for i, cell := range cells {
		cells[i] = guard(unixLines(cell))
	}
	return s.csv.Write(cells)
}

// Flush writes out the last rows.
func (s *SheetWriter) Flush() error {
	s.csv.Flush()
	return s.csv.Error()
}

// details returns what the other columns leave unsaid.
func (s *SheetWriter) details(m channels.Message) details {
	d := details{
		Handle: scalar(m.Sender.Handle), Guild: scalar(m.Chat.Guild), Private: m.Chat.Private, Album: scalar(m.Album),
		Forwarded: m.Forwarded, Edited: scalar(formatTime(m.Edited)), Transcript: m.Transcript, Command: m.Command,
	}
	if m.Sender.ID != typedID(m.Sender.Name) {
		d.SenderID = scalar(m.Sender.ID)
	}
	if m.Tagged || len(m.Mentions) > 0 || strings.Contains(m.Text, "@") {
		d.Tagged, d.Mentions = &m.Tagged, append([]string{}, m.Mentions...)
	}
	if m.Command == nil && commandPattern.MatchString(m.Text) {
		d.Command = &channels.Command{}
	}
	if q := m.ReplyTo; q != nil && !reflect.DeepEqual(q, s.quotes.find(m.Chat, q.ID).quote) {
		d.Quote = q
	}
	return d
}

// formatTime writes a form that spreadsheets leave as text.
func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}
