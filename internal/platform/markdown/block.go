package markdown

import (
	"regexp"
	"strings"
)

// A block is a paragraph or a fenced code block, with the blank lines after it.
type block struct {
	text string
	// fence is the run of backticks or tildes that opens a code block, with its
	// indent. It is empty for a paragraph.
	fence string
}

// blocks cuts md into blocks that add up to it.
func blocks(md string) []block {
	var (
		all        []block
		start, pos int
		fence      string
		ended      bool // the next line with anything on it starts a block
	)
	for line := range strings.Lines(md) {
		switch {
		case fence != "" && !ended:
			ended = closes(line, fence)
		case trimEnd(line) == "":
			ended = true
		case ended || opens(line) != "":
			all = append(all, block{md[start:pos], fence})
			start, fence, ended = pos, opens(line), false
		}
		pos += len(line)
	}
	return append(all, block{md[start:], fence})
}

// fenceAfterWords matches a line such as "Run this: ```bash".
var fenceAfterWords = regexp.MustCompile("^( *)([^`>]*\\pL[^`]*)(```[a-z]+\\s*)$")

// separateFences moves a fence that follows words to a line of its own, so that
// its code is not read as prose.
func separateFences(md string) string {
	if !strings.Contains(md, "```") {
		return md
	}
	var out strings.Builder
	fence := ""
	for line := range strings.Lines(md) {
		if fence != "" {
			if closes(line, fence) {
				fence = ""
			}
		} else if part := fenceAfterWords.FindStringSubmatch(line); part != nil {
			line, fence = part[1]+part[2]+"\n"+part[1]+part[3], part[1]+"```"
		} else {
			fence = opens(line)
		}
		out.WriteString(line)
	}
	return out.String()
}

// opens returns the fence with which line opens a code block, if it does. Any
// indent is allowed, since code often sits in a list.
func opens(line string) string {
	s := strings.TrimLeft(line, " ")
	if !strings.HasPrefix(s, "```") && !strings.HasPrefix(s, "~~~") {
		return ""
	}
	info := strings.TrimLeft(s, s[:1])
	if s[0] == '`' && strings.Contains(info, "`") {
		return "" // inline code
	}
	return line[:len(line)-len(info)]
}

func closes(line, fence string) bool {
	run := strings.TrimLeft(fence, " ")
	s := strings.TrimLeft(line, " ")
	shallow := len(line)-len(s) < len(fence)-len(run)+4
	return shallow && strings.HasPrefix(s, run) && trimEnd(strings.TrimLeft(s, run[:1])) == ""
}

// cut cuts a block that is too long into parts of at most limit units, not
// counting the white space that ends them.
func (b block) cut(limit int) []string {
	if b.fence == "" {
		return cutText(b.text, limit)
	}
	info, body, _ := strings.Cut(b.text[len(b.fence):], "\n")
	code := trimEnd(body)
	after := body[len(code):]
	if last := strings.LastIndexByte(code, '\n') + 1; closes(code[last:], b.fence) {
		code = code[:last]
	}
	language, code := splitInfo(info, code)
	head := b.fence + language + "\n"
	// Each part repeats the fences, so they may not take up most of it.
	room := limit - Len(head+"\n"+b.fence)
	if room < max(2, limit/4) {
		return cutText(b.text, limit)
	}
	var parts []string
	for _, part := range cutText(code, room) {
		if trimEnd(part) != "" {
			parts = append(parts, head+strings.TrimSuffix(part, "\n")+"\n"+b.fence)
		}
	}
	if len(parts) > 0 {
		parts[len(parts)-1] += after
	}
	return parts
}
