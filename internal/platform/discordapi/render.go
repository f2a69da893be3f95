package discordapi

import (
	"regexp"
	"strings"

	"gatebot/internal/platform/markdown"
)

// render rewrites Markdown in Discord's dialect, which has no tables, HTML or
// deep headings, and would take the stars of 3*4*5 for italics.
func render(md string) string {
	text := markdown.Parse(md)
	r := renderer{plain: text.Plain, spans: text.Spans, open: map[markdown.Style]bool{}, lineStart: true}
	return r.upTo(len(text.Plain))
}

type renderer struct {
	plain     string
	pos       int
	spans     []markdown.Span // those not yet begun
	open      map[markdown.Style]bool
	lineStart bool // Discord would look for a list, quote or heading here
}

// upTo renders from pos to end.
func (r *renderer) upTo(end int) string {
	var out strings.Builder
	for len(r.spans) > 0 && r.spans[0].Start < end {
		span := r.spans[0]
		r.spans = r.spans[1:]
		out.WriteString(r.text(span.Start))
		out.WriteString(r.span(span))
	}
	return out.String() + r.text(end)
}

func (r *renderer) text(end int) string {
	text := r.plain[r.pos:end]
	escaped := escapeFrom(text, r.lineStart)
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	r.pos, r.lineStart = end, strings.TrimSpace(lastLine) == "" && (r.lineStart || lastLine != text)
	return escaped
}

var (
	marks = map[markdown.Style]string{markdown.Bold: "**", markdown.Italic: "*", markdown.Strikethrough: "~~", markdown.Spoiler: "||"}
	// A zero-width space keeps backticks in code from ending it.
	apartBackticks = strings.NewReplacer("``", "`\u200b`\u200b")
	inAddress      = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20")
)

func (r *renderer) span(s markdown.Span) string {
	covered := r.plain[s.Start:s.End]
	if verbatim, ok := verbatim(s, covered); ok {
		r.pos, r.lineStart = s.End, s.Style == markdown.ListMarker
		return verbatim
	}
	if r.open[s.Style] {
		return r.upTo(s.End)
	}
	r.open[s.Style], r.lineStart = true, s.Style == markdown.Quote
	inner := r.upTo(s.End)
	r.open[s.Style], r.lineStart = false, false
	switch {
	case s.Style == markdown.Quote:
		return "> " + strings.ReplaceAll(inner, "\n", "\n> ")
	case s.Style == markdown.Heading:
		return s.Detail[:min(len(s.Detail), 3)] + " " + inner
	case s.Style == markdown.Link && strings.Contains(covered, "://"): // Discord hides no address behind another
		return inner + " (" + s.Detail + ")"
	case s.Style == markdown.Link:
		return "[" + inner + "](" + inAddress.Replace(s.Detail) + ")"
	case !canMark(inner, marks[s.Style]):
		return inner
	}
	return marks[s.Style] + inner + marks[s.Style]
}

var escapedSign = regexp.MustCompile(`\\.`)

// canMark reports whether mark can stand around inner. Discord would end the style
// at the same mark in an address or in code, where it cannot be escaped.
func canMark(inner, mark string) bool {
	bare := escapedSign.ReplaceAllString(inner, "")
	if mark == "*" {
		bare = strings.ReplaceAll(bare, "**", "")
	}
	return strings.TrimSpace(inner) == inner && !strings.Contains(bare, mark)
}

// verbatim renders the spans in which nothing is escaped.
func verbatim(s markdown.Span, covered string) (string, bool) {
	switch {
	case s.Style == markdown.ListMarker:
		return strings.Replace(covered, "•", "-", 1), true
	case s.Style == markdown.Link && covered == s.Detail:
		return "<" + covered + ">", true
	case s.Style == markdown.CodeBlock:
		if strings.Contains(covered, "```") {
			covered = apartBackticks.Replace(covered)
		}
		return "```" + s.Detail + "\n" + covered + "\n```", true
	case s.Style == markdown.InlineCode && strings.Contains(covered, "`"):
		return "`` " + apartBackticks.Replace(covered) + " ``", true
	case s.Style == markdown.InlineCode:
		return "`" + covered + "`", true
	}
	return "", false
}

var (
	// signs finds what Discord could take for markup. It also finds links and
	// custom emoji, which a backslash would break, and the signs that are safe.
	signs = regexp.MustCompile(`https?://[^\s<]+|<a?:\w+:\d+>|[A-Za-z\d]+(?:_[A-Za-z\d]+)+|\\[A-Za-z\d][A-Za-z\d]*(?:_[A-Za-z\d]+)*| \* |` +
		"([\\\\*_`]|~~+|\\|\\|+|\\]\\()")
	// blockSign finds the sign that would open a list, quote or heading.
	blockSign = regexp.MustCompile(`^\s*(?:\d+(\.)|([-*])|(#)#{0,2}|(>)(?:>>)?)(?:\s|$)`)
)

// escapeFrom makes text show as it is. lineStart says that it begins a line.
func escapeFrom(text string, lineStart bool) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		var out strings.Builder
		pos := 0
		for _, at := range signs.FindAllStringSubmatchIndex(line, -1) {
			if at[2] < 0 {
				continue
			}
			out.WriteString(line[pos:at[0]])
			for _, sign := range line[at[0]:at[1]] {
				if sign != ']' {
					out.WriteByte('\\')
				}
				out.WriteRune(sign)
			}
			pos = at[1]
		}
		line = out.String() + line[pos:]
		if at := blockSign.FindStringSubmatchIndex(line); at != nil && (i > 0 || lineStart) {
			sign := max(at[2], at[4], at[6], at[8])
			line = line[:sign] + `\` + line[sign:]
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}
