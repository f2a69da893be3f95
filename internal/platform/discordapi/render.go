package discordapi

import (
	"regexp"
	"strings"
)

var (
	fenceLine   = regexp.MustCompile("^\\s*(```+|~~~+)")
	tableRule   = regexp.MustCompile(`^\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?\s*)?$`)
	deepHeading = regexp.MustCompile(`^#{4,6} `)
	imageLine   = regexp.MustCompile(`^\s*!(\[[^\]]+\]\(https?://\S+\))\s*$`)
)

// render rewrites the little Markdown that Discord would show as raw marks: a
// table becomes a code block, a heading below the third level a third-level
// one, and an image a link, which Discord previews.
func render(md string) string {
	var out []string
	fence := "" // the marker that opened the code block we are in
	for lines := strings.Split(md, "\n"); len(lines) > 0; lines = lines[1:] {
		line := lines[0]
		marker := strings.TrimSpace(fenceLine.FindString(line))
		switch {
		case fence != "":
			if strings.HasPrefix(marker, fence) {
				fence = ""
			}
		case marker != "" && strings.Count(line, marker) == 1:
			fence = marker
		case len(lines) > 1 && strings.Contains(line, "|") && tableRule.MatchString(lines[1]):
			last := 1
			for last+1 < len(lines) && strings.Contains(lines[last+1], "|") {
				last++
			}
			line, lines = "```\n"+strings.Join(lines[:last+1], "\n")+"\n```", lines[last:]
		default:
			line = imageLine.ReplaceAllString(deepHeading.ReplaceAllString(line, "### "), "$1")
		}
		out = append(out, line)
	}
	return strings.Join(out, "\n")
}
