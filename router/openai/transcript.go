package openai

import (
	"cmp"
	"fmt"
	"strings"

	"gatebot/router"
)

// Further lines of a text are indented, so that none can pass for a message
// from someone else. What the asker did not write is quoted too.
const (
	ownIndent    = "\n    "
	quotedIndent = "\n>     "
)

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\v", "\n", "\f", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// writeMessage writes m as lines of text. A prefix makes all of it a quotation.
func writeMessage(b *strings.Builder, prefix string, m router.Message) {
	b.WriteString(prefix)
	if !m.Time.IsZero() {
		b.WriteString(m.Time.Format("[Mon 2006-01-02 15:04 MST] "))
	}
	b.WriteString(author(m) + ":")
	switch {
	case m.ForwardedFrom != "":
		b.WriteString(" [forwarded from " + oneLine(m.ForwardedFrom) + "]")
	case m.Forwarded:
		b.WriteString(" [forwarded]")
	}
	for _, media := range m.Media {
		b.WriteString(" [" + oneLine(media.Kind+" "+media.Emoji+" "+media.Name) + "]")
	}

	lead, indent := " ", ownIndent
	switch {
	case prefix != "":
		indent = quotedIndent
	case m.Forwarded:
		lead, indent = quotedIndent, quotedIndent
	}
	writeText(b, lead, indent, cmp.Or(m.WholeText, m.Text))
	writeText(b, lead, indent, m.Transcript)
	if m.WholeText != "" {
		writeText(b, indent+"[the part replied to] ", indent, m.Text)
	}
	for _, link := range m.Links {
		b.WriteString(indent + oneLine(linkLabel(link)+" "+link.URL))
	}
	for _, embed := range m.Embeds {
		writeText(b, quotedIndent+"[shown under it] ", quotedIndent, embed)
	}
	for _, file := range m.Media {
		writeText(b, quotedIndent+"[contents of "+oneLine(cmp.Or(file.Name, "the file"))+"]"+quotedIndent, quotedIndent, file.Text)
	}
	b.WriteString("\n")
}

// writeText writes text, if there is any, with lead before its first line and
// indent before each other.
func writeText(b *strings.Builder, lead, indent, text string) {
	if text != "" {
		b.WriteString(lead + strings.ReplaceAll(lineBreaks.Replace(text), "\n", indent))
	}
}

// quotesOthers reports whether even an unquoted m has lines that its sender did not type.
func quotesOthers(m router.Message) bool {
	for _, file := range m.Media {
		if file.Text != "" {
			return true
		}
	}
	return m.Forwarded || len(m.Embeds) > 0
}

func linkLabel(link router.Link) string {
	if link.Text == "" {
		return "[link]"
	}
	return fmt.Sprintf("[link on %q]", oneLine(link.Text))
}

func author(m router.Message) string {
	s := m.Sender
	name := oneLine(cmp.Or(s.Name, s.Handle, "Someone"))
	switch {
	case s.Role == "assistant" && m.Agent != "":
		return name + " (the assistant, agent " + m.Agent + ")"
	case s.Role == "assistant":
		return name + " (the assistant)"
	case s.Role == "bot":
		return name + " (another bot)"
	case s.Handle != "":
		return name + " (@" + oneLine(s.Handle) + ")"
	}
	return name
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
