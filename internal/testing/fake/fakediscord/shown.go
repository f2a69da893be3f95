package fakediscord

import (
	"regexp"
	"strconv"
	"strings"
)

// Shown returns a message's text as people see it, with a link as "label
// (address)". Discord publishes no grammar, so this follows simple-markdown, on
// which its clients are built.
func Shown(text string) string {
	var out strings.Builder
	next := map[string]int{} // the number that the open list at each indent gives its next item
	previous := byte('\n')
	for text != "" {
		n := 0
		if previous == '\n' {
			if quoted := quote.FindString(text); quoted != "" {
				out.WriteString(Shown(quoteMark.ReplaceAllString(quoted, "")))
				n = len(quoted)
			} else {
				n = showLineStart(&out, text, next)
			}
		}
		if n == 0 {
			n = showInline(&out, text)
		}
		previous, text = text[n-1], text[n:]
	}
	return out.String()
}

var (
	quote     = regexp.MustCompile(`^(?:>>> (?s:.*)|(?:> .*\n?)+)`)
	quoteMark = regexp.MustCompile(`^>>> |(?m:^> )`)
	lineStart = regexp.MustCompile(`^(?:#{1,3} |( *)(?:([-*])|(\d+)\.) )?`)
)

func showLineStart(out *strings.Builder, text string, next map[string]int) int {
	found := lineStart.FindStringSubmatch(text)
	switch indent := found[1]; {
	case found[2] != "":
		out.WriteString(indent + "• ")
		delete(next, indent)
	case found[3] != "":
		if next[indent] == 0 {
			next[indent], _ = strconv.Atoi(found[3])
		}
		out.WriteString(indent + strconv.Itoa(next[indent]) + ". ")
		next[indent]++
	case text[0] != '\n' && text[0] != ' ':
		clear(next)
	}
	return len(found[0])
}

var (
	// verbatim matches escapes, code and addresses. One group holds what shows.
	verbatim = regexp.MustCompile(`^(?s:\\([^0-9A-Za-z\s])|` + "```(?:[\\w+#.-]+\\n)?(.+?)```|``(.+?)``|`([^`]+)`" +
		`|<(https?://[^ >]+)>|(https?://[^\s<]+[^<.,:;"')\]\s]))`)
	link = regexp.MustCompile(`^\[((?:\\.|[^\]\\])+)\]\((https?://[^\s)]+)\)`)
	// styled matches a style. One group holds what is inside, and the match may go one character on.
	styled = regexp.MustCompile(`^(?s:(\*\*)((?:\\.|[^\\])+?)\*\*(?:[^*]|$)|(__)((?:\\.|[^\\])+?)__(?:[^_]|$)|` +
		`(\*)((?:\\.|[^\s*\\]|\*\*)(?:\*\*|\\.|\s+(?:\\.|[^\s*\\]|\*\*)|[^\s*\\])*?)\*(?:[^*]|$)|` +
		`(_)((?:__|\\.|[^\\_])+?)_\b|(~~)(.+?)~~|(\|\|)(.+?)\|\|)`)
)

func showInline(out *strings.Builder, text string) int {
	if strings.IndexByte("\\`<h[*_~|", text[0]) < 0 {
		out.WriteByte(text[0])
		return 1
	}
	if found := verbatim.FindStringSubmatch(text); found != nil {
		out.WriteString(strings.Join(found[1:], ""))
		return len(found[0])
	}
	if found := link.FindStringSubmatch(text); found != nil {
		out.WriteString(showInside(found[1]) + " (" + found[2] + ")")
		return len(found[0])
	}
	found := styled.FindStringSubmatch(text)
	for i := 1; i < len(found); i += 2 {
		if found[i] != "" {
			out.WriteString(showInside(found[i+1]))
			return 2*len(found[i]) + len(found[i+1])
		}
	}
	out.WriteByte(text[0])
	return 1
}

func showInside(text string) string {
	var out strings.Builder
	for text != "" {
		text = text[showInline(&out, text):]
	}
	return out.String()
}
