package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"gatebot/channels"
)

// columnNames maps what people call a column to the transcript's field.
var columnNames = map[string]string{
	"text": "text", "message": "text", "текст": "text", "сообщение": "text",
	"label": "label", "метка": "label",
	"agent": "agent", "агент": "agent",
	"chat": "chat", "чат": "chat",
	"time": "time", "timestamp": "time", "время": "time",
	"sender": "sender", "from": "sender", "author": "sender", "отправитель": "sender", "автор": "sender",
	"id": "id", "role": "role", "reply_to": "reply_to", "media": "media", "details": "details",
}

// A header is the row that names a sheet's columns.
type header struct {
	line, offset int
	separator    rune
	cells        []string
	columns      map[string]int
	repeated     string
}

// maxTitleRows is how far down the header is looked for.
const maxTitleRows = 30

// findHeader picks the row and separator that name the most columns, text among them.
func findHeader(start []byte) (best header, ok bool) {
	n, offset := 0, 0
	for line := range bytes.Lines(start) {
		if n++; n > maxTitleRows {
			break
		}
		// The first matches nothing, so that a lone text column may hold commas.
		for _, separator := range "\x1f,;\t|" {
			h := parseHeader(line, separator)
			if _, named := h.columns["text"]; named && len(h.columns) > len(best.columns) {
				best, ok = h, true
				best.line, best.offset = n, offset
			}
		}
		offset += len(line)
	}
	return best, ok
}

func parseHeader(line []byte, separator rune) header {
	h := header{separator: separator, columns: map[string]int{}}
	h.cells, _ = newCSV(bytes.NewReader(line), separator).Read()
	for i, cell := range h.cells {
		name, known := columnNames[keyword(cell)]
		if _, seen := h.columns[name]; seen {
			h.repeated = name
		} else if known {
			h.columns[name] = i
		}
	}
	return h
}

// readSheet reads CSV, whose header is h.
func readSheet(r *bufio.Reader, h header, who Assistant, out emit) error {
	if h.repeated != "" {
		return atLine(h.line, fmt.Errorf("two columns hold the %s; rename or delete one", h.repeated))
	}
	if _, err := r.Discard(h.offset); err != nil {
		return err
	}
	table, rs := newCSVReader(r, h), rows{who: who}
	_, hasRoles := h.columns["role"]
	fromReplay := slices.ContainsFunc(h.cells, func(cell string) bool { return keyword(cell) == "action" })
	for {
		cells, line, err := table.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return atLine(line, err)
		}
		if isBlank(cells) || slices.Equal(cells, h.cells) || slices.Equal(cells, closingFence) {
			continue
		}
		r, err := h.row(cells)
		if err != nil {
			return atLine(line, err)
		}
		if !hasRoles && who.Called(r.Sender.trimmed()) {
			r.Role = scalar(channels.Assistant)
		}
		if fromReplay && r.Label.trimmed() == "" {
			r.Agent = "" // the gate's own pick, which nobody has checked
		}
		rec, err := rs.record(r, line)
		if err != nil {
			return err
		}
		if err := out(rec); err != nil {
			return err
		}
	}
}

// closingFence ends a sheet that was copied out of a chat or a Markdown page.
var closingFence = []string{"```"}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

var roundedID = regexp.MustCompile(`^\d[.,]\d+E\+\d+$`)

func (h header) row(cells []string) (row, error) {
	if len(cells) > len(h.cells) && !isBlank(cells[len(h.cells):]) {
		return row{}, fmt.Errorf("there are %d cells under %d headings; put double quotes around text that holds %q", len(cells), len(h.cells), h.separator)
	}
	cell := func(name string) scalar {
		if i, ok := h.columns[name]; ok && i < len(cells) {
			return scalar(unguard(cells[i]))
		}
		return ""
	}
	id := func(name string) scalar { return scalar(withoutPoint(string(cell(name)))) }
	text := cell("text")
	r := row{
		Chat: cell("chat"), ID: id("id"), Time: cell("time"), Sender: cell("sender"), Role: cell("role"),
		Text: &text, ReplyTo: id("reply_to"), Media: cell("media"), Label: cell("label"), Agent: cell("agent"),
	}
	r.SenderID = scalar(typedID(r.Sender.trimmed()))
	if text.trimmed() == "" && r.Media == "" && r.ID == "" {
		return r, errors.New("the text is empty; fill it in or delete the row")
	}
	if roundedID.MatchString(r.ID.trimmed()) {
		return r, badValue("id", string(r.ID), "the spreadsheet has rounded it; format that column as text")
	}
	// A person's own column of that name holds notes.
	if d := cell("details").trimmed(); strings.HasPrefix(d, "{") {
		if err := json.Unmarshal([]byte(d), &r.details); err != nil {
			return r, fmt.Errorf("the details cell has been changed (%w); restore it or clear it", plainJSONError(err))
		}
	}
	return r, nil
}

// typedID is who a name in a sheet stands for: "Lera" and "lera" are one person.
func typedID(name string) string { return strings.ToLower(name) }
