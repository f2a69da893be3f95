package markdown

import (
	"regexp"
	"strings"

	"github.com/rivo/uniseg"
	"github.com/yuin/goldmark/text"
)

const (
	// maxColumn is the widest that a column is padded to, so that one long cell
	// does not fill every row with spaces.
	maxColumn = 32
	// maxCell is the longest cell whose markup is read, in bytes.
	maxCell = 8 << 10
)

// tableRule matches the line under a table's header, and any quote marks before it.
var tableRule = regexp.MustCompile(`^((?:\s*>)*)\s*(?:\|\s*:?-+:?\s*|\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*)$`)

// layOutTables turns each table into a code block of columns. Neither platform
// has tables, and a code block can be cut between any two rows.
func layOutTables(md string) string {
	if !strings.Contains(md, "|") {
		return md
	}
	var out strings.Builder
	for _, b := range blocks(md) {
		lines := strings.SplitAfter(b.text, "\n")
		for i := 0; i < len(lines); i++ {
			var rule []string
			if b.fence == "" && i+1 < len(lines) && strings.Contains(lines[i], "|") {
				rule = tableRule.FindStringSubmatch(lines[i+1])
			}
			if rule == nil {
				out.WriteString(lines[i])
				continue
			}
			quote := rule[1]
			rows := [][]string{cells(strings.TrimPrefix(lines[i], quote))}
			for i++; i+1 < len(lines) && strings.Contains(lines[i+1], "|"); i++ {
				rows = append(rows, cells(strings.TrimPrefix(lines[i+1], quote)))
			}
			writeTable(&out, rows, quote)
		}
	}
	return out.String()
}

// cells returns the plain text of a row's cells, however many it has. A pipe in
// code divides nothing.
func cells(row string) []string {
	row = strings.TrimPrefix(strings.TrimSpace(row), "|")
	var all []string
	code, start := inlineCode(row), 0
	for i := range len(row) {
		if row[i] == '|' && !code.Covers(i) && (i == 0 || row[i-1] != '\\') {
			all, start = append(all, cellText(row[start:i])), i+1
		}
	}
	if start < len(row) {
		all = append(all, cellText(row[start:]))
	}
	return all
}

var cellBreaks = regexp.MustCompile(`([.,;:!?])?\s*\n\s*`)

func cellText(md string) string {
	md = strings.ReplaceAll(strings.TrimSpace(md), `\|`, "|")
	if len(md) > maxCell || !strings.ContainsAny(md, "*_~`[<&\\") {
		return md
	}
	// As if in a link, so that addresses are spelt out.
	w := writer{source: mask(md), inLink: true, inCell: true}
	w.blocks(cellParser.Parse(text.NewReader(w.source)))
	return cellBreaks.ReplaceAllStringFunc(w.plain.String(), func(found string) string {
		if sign := strings.TrimSpace(found); sign != "" {
			return sign + " "
		}
		return "; "
	})
}

func writeTable(out *strings.Builder, rows [][]string, quote string) {
	widths, fence := map[int]int{}, "```"
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = min(max(widths[i], uniseg.StringWidth(cell)), maxColumn)
			if strings.HasPrefix(cell, "```") {
				fence = "~~~"
			}
		}
	}
	if quote != "" {
		quote += " "
	}
	out.WriteString(quote + fence + "\n")
	for _, row := range rows {
		for i, cell := range row {
			row[i] += strings.Repeat(" ", max(0, widths[i]-uniseg.StringWidth(cell)))
		}
		out.WriteString(quote + trimEnd(strings.Join(row, " | ")) + "\n")
	}
	out.WriteString(quote + fence + "\n")
}
