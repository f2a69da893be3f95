package router

import (
	"regexp"
	"slices"
	"strings"

	"gatebot/internal/platform/markdown"
)

// Markers are the words with which gatebot, OpenClaw and Hermes have an agent
// say nothing. Models dress them up in quotes, emphasis or a full stop.
const (
	markers  = `(?i:NO\\?_REPLY|NOTHINGTOADD|NOTHING_TO_ADD|HEARTBEAT\\?_OK|ANNOUNCE_SKIP|REPLY_SKIP|\[SILENT\])`
	dressing = "[\\s*_`\"'«»“”\\[\\]()<>{}/#.!-]*"
	// These are plain words too, so they count only alone, and in capitals or brackets.
	plainMarkers = `SILENT|NO[ -]?REPLY|(?i:[(\[](?:silent|silence|no reply|no response)[)\]])|No response from OpenClaw`
)

var (
	// onlyMarkers allows a code fence, and a label such as "Answer:" or {"action":.
	onlyMarkers = regexp.MustCompile(`^(?:` + "```\\w*\\n" + `)?(?:` + dressing + `\pL+["*]*:[ "*<[\x60]*` + markers + `|(?:` +
		dressing + `(?:` + markers + `|` + plainMarkers + `))+)` + dressing + `$`)
	// marker matches one marker, with its quotes or backticks if it has a line to itself.
	marker = regexp.MustCompile("(?m)^[`\"«“]\\[?" + markers + "\\]?[`\"»”]\\.?$" + `|[*_(\[<]*(?:` + markers + `|^NO REPLY$)[*_)\]>]*`)

	markerParts = []string{"_REPLY", "NO REPLY", "NOTHING", "HEARTBEAT", "_SKIP", "[SILENT]"}

	sentenceEnds   = regexp.MustCompile(`(?:^|\n|[.!?…)\p{So}\x{FE0F}][*_"»”]*)[ \t]*$`)
	sentenceStarts = regexp.MustCompile(`^[.!]?[ \t]*(?:$|\r?\n)|^[.!:,]?[ \t]*(?:[-–—][ \t]+)?[*_]*[\p{Lu}\p{So}\d]|^[.!:,][ \t]+|^ (?:\(|[-–] )`)
	lineEnds       = regexp.MustCompile(`^\.?[ \t]*(?:$|\r?\n)`)
	// leadsUp matches a list's bullet, and the words with which a sentence comes to speak of a marker.
	leadsUp = regexp.MustCompile(`(?i)(?:[="'«“]|\n *-|(?:^|\PL)(?:is|it's|was|as|with|or|and|not|the|to|of|in|for|called|word|token|marker|` +
		`(?:say|send|answer|respond|return|write|type|use|output|mean|print)s?|reply|replies|` +
		`это|или|и|не|слово|словом|токен|маркер|(?:отве[тч]|отправ|напиш|пиш|верн|возвра)\pL+)(?::| [-—])?)[ \t]*$`)
)

// withoutMarkers returns "" for an answer that is only a silence marker, and
// removes one that stands beside real words. A marker stays if it is in code, or
// if a sentence speaks of it.
func withoutMarkers(answer string) string {
	if onlyMarkers.MatchString(answer) {
		return ""
	}
	// The pattern would take seconds over a large picture.
	upper := strings.ToUpper(answer)
	if !slices.ContainsFunc(markerParts, func(part string) bool { return strings.Contains(upper, part) }) {
		return answer
	}
	var kept strings.Builder
	code, pos := markdown.FindCode(answer), 0
	for _, at := range marker.FindAllStringIndex(answer, -1) {
		const near = 40 // bytes, which is as far as the patterns look
		start, end := at[0], at[1]
		// The code must reach past the marker's own backticks.
		if start < pos || code.Covers(start) && (answer[start] != '`' || code.Covers(start-1)) {
			continue
		}
		before, after := answer[max(pos, start-near):start], answer[end:min(len(answer), end+near)]
		switch {
		case sentenceEnds.MatchString(before) && sentenceStarts.MatchString(after):
			kept.WriteString(answer[pos:start])
		case strings.HasSuffix(before, " ") && lineEnds.MatchString(after) && !leadsUp.MatchString(before):
			kept.WriteString(strings.TrimRight(answer[pos:start], ":,-–— "))
		default:
			continue
		}
		pos = end + len(after) - len(strings.TrimLeft(after, ".!:,-–— \t"))
	}
	kept.WriteString(answer[pos:])
	return trim(kept.String())
}

func trim(s string) string {
	return strings.TrimSpace(strings.Trim(s, " \t\r\n\u200b\ufeff"))
}
