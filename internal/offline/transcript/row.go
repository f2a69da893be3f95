package transcript

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"gatebot/channels"
)

// A row is one line of a transcript or a sheet, as it was written.
type row struct {
	Chat    scalar  `json:"chat"`
	ID      scalar  `json:"id"`
	Time    scalar  `json:"time"`
	Sender  scalar  `json:"sender"`
	Role    scalar  `json:"role"`
	Text    *scalar `json:"text"`
	ReplyTo scalar  `json:"reply_to"`
	Media   scalar  `json:"media"`
	Label   scalar  `json:"label"`
	Agent   scalar  `json:"agent"`
	details
}

// details are the rarer fields, which share one column in a sheet.
type details struct {
	SenderID   scalar `json:"sender_id,omitempty"`
	Handle     scalar `json:"handle,omitempty"`
	Guild      scalar `json:"guild,omitempty"`
	Private    bool   `json:"private,omitempty"`
	Album      scalar `json:"album,omitempty"`
	Forwarded  bool   `json:"forwarded,omitempty"`
	Edited     scalar `json:"edited,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	// These replace what would be read from the text and the earlier rows.
	Tagged   *bool             `json:"tagged,omitempty"`
	Mentions []string          `json:"mentions,omitzero"`
	Command  *channels.Command `json:"command,omitempty"`
	Quote    *channels.Quote   `json:"quote,omitempty"`
}

// rows turns the rows of one file into records.
type rows struct {
	who    Assistant
	quotes quotes
}

func (rs *rows) record(r row, line int) (Record, error) {
	if r.Text == nil {
		if r.Media == "" {
			return Record{}, atLine(line, errors.New(`there is no "text"; a message looks like {"sender":"Lera","text":"hello"}`))
		}
		r.Text = new(scalar)
	}
	m := rs.who.Typed(unixLines(string(*r.Text)))
	m.Chat = parseChat(r.Chat.trimmed())
	m.ID = cmp.Or(r.ID.trimmed(), strconv.Itoa(line))
	m.Sender = channels.Sender{ID: r.Sender.trimmed(), Name: r.Sender.trimmed()}
	if id := r.ReplyTo.trimmed(); id != "" {
		m.ReplyTo = rs.quotes.find(m.Chat, id).quote
	}
	r.apply(&m)

	rec := Record{Line: line, Agent: r.Agent.trimmed()}
	var errs [5]error
	rec.Label, errs[0] = parseLabel(string(r.Label))
	m.Sender.Role, errs[1] = parseRole(string(r.Role))
	m.Media, errs[2] = parseMedia(string(r.Media))
	m.Time, errs[3] = parseTime("time", r.Time.trimmed())
	m.Edited, errs[4] = parseTime("edited", r.Edited.trimmed())
	if err := cmp.Or(errs[:]...); err != nil {
		return Record{}, atLine(line, err)
	}
	if rs.who.ID != "" && rs.who.is(m.Sender) {
		m.Sender.Role = channels.Assistant
	}
	rs.quotes.add(m)
	rec.Message = m
	return rec, nil
}

func (d details) apply(m *channels.Message) {
	m.Chat.Guild, m.Chat.Private = d.Guild.trimmed(), d.Private
	m.Sender.ID = cmp.Or(d.SenderID.trimmed(), m.Sender.ID)
	m.Sender.Handle = strings.TrimPrefix(d.Handle.trimmed(), "@")
	m.Album, m.Forwarded, m.Transcript = d.Album.trimmed(), d.Forwarded, d.Transcript
	m.ReplyTo = cmp.Or(d.Quote, m.ReplyTo)
	if d.Tagged != nil {
		m.Tagged = *d.Tagged
	}
	if d.Mentions != nil {
		m.Mentions = nil
		for _, name := range d.Mentions {
			m.Mentions = append(m.Mentions, strings.TrimPrefix(name, "@"))
		}
	}
	if d.Command != nil {
		if m.Command = d.Command; d.Command.Name == "" {
			m.Command = nil
		}
	}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func unixLines(text string) string {
	if !strings.Contains(text, "\r") {
		return text
	}
	return lineEnds.Replace(text)
}
