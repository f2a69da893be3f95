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
	markers  = `(?i:NO\\?_REPLY|NOTHINGTOADD|NOTHING_TO_ADD|HEARTBEAT\\?_OK|ANNOUNCE_SKIP|REPLY_SKIP)`
	dressing = "[\\s*_`\"'«»“”\\[\\]()<>.!]*"
)

var (
	// SILENT and NO REPLY are plain words too, so they count only in capitals and alone.
	onlyMarkers = regexp.MustCompile(`^(?:` + "```\\w*\\n" + `)?(?:` + dressing + `(?:` + markers +
		`|(?i:\[SILENT\])|SILENT|NO REPLY|No response from OpenClaw))+` + dressing + `$`)
	marker = regexp.MustCompile(`(?m)[*_(\[<]*(?:` + markers + `|(?i:\[SILENT\])|^NO REPLY$)[*_)\]>]*`)

	markerParts = []string{"_REPLY", "NO REPLY", "NOTHING", "HEARTBEAT", "_SKIP", "[SILENT]"}

	sentenceEnds   = regexp.MustCompile(`(?:^|\n|[.!?…)\p{So}\x{FE0F}][*_"»”]*)[ \t]*$`)
	sentenceStarts = regexp.MustCompile(`^[.!]?[ \t]*(?:$|\r?\n)|^[.!:,]?[ \t]*(?:[-–—][ \t]+)?[*_]*[\p{Lu}\p{So}\d]|^[.!:][ \t]+`)
	lineEnds       = regexp.MustCompile(`^[ \t]*(?:$|\r?\n)`)
	// leadsUp matches the words with which a sentence comes to speak of a marker.
	leadsUp = regexp.MustCompile(`(?i)(?:[:="'«“—-]|(?:^|\PL)(?:is|it's|was|as|with|or|and|not|the|to|of|called|word|token|marker|` +
		`(?:say|send|answer|return|write|type|use|output|mean|print)s?|reply|replies|` +
		`это|или|и|не|слово|словом|токен|маркер|ответь|ответить|отвечает|отвечаю|напиши|пишет|пишу|верни))[ \t]*$`)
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
		if start < pos || code.Covers(start) {
			continue
		}
		before, after := answer[max(pos, start-near):start], answer[end:min(len(answer), end+near)]
		alone := sentenceEnds.MatchString(before) && sentenceStarts.MatchString(after)
		trailing := strings.HasSuffix(before, " ") && lineEnds.MatchString(after) && !leadsUp.MatchString(before)
		if alone || trailing {
			kept.WriteString(answer[pos:start])
			pos = end + len(after) - len(strings.TrimLeft(after, ".!:,-–— \t"))
		}
	}
	kept.WriteString(answer[pos:])
	return trim(kept.String())
}

func trim(s string) string {
	return strings.TrimSpace(strings.Trim(s, " \t\r\n\u200b\ufeff"))
}
