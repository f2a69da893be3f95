package router

import (
	"encoding/base64"
	"regexp"
	"strings"

	"gatebot/internal/platform/markdown"
)

// A Picture is a file that an answer holds as a data: URL. It is nearly always an image.
type Picture struct {
	MIME string
	Data []byte
}

// maxExample is the longest data: URL that is left in the text when it may be
// an example, not a picture.
const maxExample = 512

var (
	dataURL = regexp.MustCompile(`data:(\w+/[\w.+-]+)(?:;[\w-]+=[\w.-]+)*;base64,`)
	// These match the Markdown or HTML around the URL of an image.
	imageOpens  = regexp.MustCompile(`(?:!?\[([^\[\]\n]*)\]\(\s*<?|<img\s[^<>]*src=["'])$`)
	imageCloses = regexp.MustCompile(`^(?:>?\s*(?:"[^"\n]*")?\)|["'][^<>]*>)`)
)

// Pictures takes the pictures out of an answer from Router.Answer, and returns
// them with the words around them. A picture's description stays in its place.
func Pictures(answer string) (text string, pictures []Picture) {
	const near = 1000 // bytes, which is as far as an image's markup is looked for
	var words strings.Builder
	code, pos, seen := markdown.FindCode(answer), 0, 0
	for _, at := range dataURL.FindAllStringSubmatchIndex(answer, -1) {
		start := at[0]
		if start < seen {
			continue
		}
		opens := imageOpens.FindStringSubmatch(answer[max(seen, start-near):start])
		end := at[1] + base64Length(answer[at[1]:], opens != nil)
		seen = end
		data, err := base64.RawStdEncoding.DecodeString(standardBase64.Replace(answer[at[1]:end]))
		whole := err == nil && len(data) > 0 && !strings.HasPrefix(answer[end:], "...") && !strings.HasPrefix(answer[end:], "…")
		if end-start <= maxExample && (code.Covers(start) || !whole) {
			continue
		}
		label := ""
		if opens != nil {
			closes := imageCloses.FindString(answer[end:min(len(answer), end+near)])
			start, end, label = start-len(opens[0]), end+len(closes), opens[1]
			whole = whole && closes != "" // or the answer was cut off
		}
		words.WriteString(answer[pos:start])
		if label != "image" { // what Hermes calls every picture
			words.WriteString(label)
		}
		if pos, seen = end, end; whole {
			pictures = append(pictures, Picture{MIME: strings.ToLower(answer[at[2]:at[3]]), Data: data})
		} else {
			words.WriteString("(damaged picture)")
		}
	}
	words.WriteString(answer[pos:])
	return strings.TrimSpace(words.String()), pictures
}

var standardBase64 = strings.NewReplacer("=", "", "-", "+", "_", "/")

// base64Length returns how many bytes at the start of s are base64. It may run
// over several lines only if markup will show where it ends.
func base64Length(s string, multiline bool) int {
	for i, c := range []byte(s) {
		digit := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("+/=-_", c) >= 0
		if !digit && (!multiline || c != '\n' && c != '\r') {
			return i
		}
	}
	return len(s)
}
