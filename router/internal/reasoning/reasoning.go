// Package reasoning removes the private text that a reasoning model writes
// before its answer, where the model's server has left it in.
package reasoning

import (
	"errors"
	"regexp"
	"strings"

	"gatebot/internal/platform/markdown"
)

// ErrUnfinished says that a text is all reasoning, which never ends.
var ErrUnfinished = errors.New("the model stopped in the middle of its reasoning, before any answer; raise its limit on output tokens")

const (
	names   = `(?:\w+:)?(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad)`
	openers = `<` + names + `(?:\s[^<>\n]*)?>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|` +
		`(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>|<\|channel>thought`
	closers = `</` + names + `\s*>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|` +
		`<\|channel\|>final<\|message\|>|<channel\|>`
)

var (
	tag = regexp.MustCompile(`(?i)^(?:(` + openers + `)|` + closers + `)`)
	// wrapped is how some models mark the answer that follows their reasoning.
	wrapped = regexp.MustCompile(`(?s)^\s*<(?:final|answer|\|begin_of_solution\||\|START_RESPONSE\|)>(.*?)` +
		`(?:<(?:/final|/answer|\|end_of_solution\||\|END_RESPONSE\|)>\s*)?$`)
	// sentenceGoesOn matches what follows a tag that a sentence speaks of.
	sentenceGoesOn = regexp.MustCompile(`^(?: +\p{Ll}| *[.,;:!?…)"'»”—]|\*|$)`)
	// beingDefined is the same for a tag that starts a line, where most real ones stand.
	beingDefined = regexp.MustCompile(`^ (?:is (?:an?|the)|tags?|blocks?|marks|opens|closes|means|это|—) `)
)

// Strip returns text without its reasoning. A block may lack its opening tag,
// which some chat templates put in the prompt. A tag stays if it is in code, or
// if a sentence speaks of it.
func Strip(text string) (string, error) {
	var answer strings.Builder
	pos, opened := 0, false
	// Reasoning may leave a code fence open, so code is sought only after the first block.
	code, codeFrom := markdown.FindCode(text), 0
	spokenOf := false
	for _, found := range findTags(text) {
		start, end, opens := found.start, found.end, found.opens
		before, after := text[pos:start], text[end:]
		switch {
		case opened && (opens || strings.HasSuffix(before, "`") && strings.HasPrefix(after, "`")):
		case opened:
			pos, opened = end, false
			if codeFrom == 0 {
				code, codeFrom = markdown.FindCode(after), end
			}
		case code.Covers(start - codeFrom):
		case isSubject(before, after, opens), spokenOf && !opens:
			spokenOf = opens
		case opens:
			answer.WriteString(before)
			pos, opened = end, true
		default:
			if pos > 0 { // one closing tag too many
				answer.WriteString(before)
			}
			pos = end
		}
	}
	if !opened {
		answer.WriteString(text[pos:])
	} else if strings.TrimSpace(answer.String()) == "" {
		return "", ErrUnfinished
	}
	if inner := wrapped.FindStringSubmatch(answer.String()); inner != nil {
		return inner[1], nil
	}
	return strings.TrimSuffix(answer.String(), "<|return|>"), nil
}

type place struct {
	start, end int
	opens      bool
}

// findTags looks only where a tag could start, as text may hold megabytes of a picture.
func findTags(text string) []place {
	const longest = 200
	var tags []place
	for i, c := range text {
		if c != '<' && c != '[' && c != '◁' || len(tags) > 0 && i < tags[len(tags)-1].end {
			continue
		}
		if at := tag.FindStringSubmatchIndex(text[i:min(len(text), i+longest)]); at != nil {
			tags = append(tags, place{i, i + at[1], at[2] >= 0})
		}
	}
	return tags
}

// isSubject reports whether the tag between before and after is a word of a sentence.
func isSubject(before, after string, opens bool) bool {
	line := strings.TrimRight(before, " \t\u200b\ufeff")
	if line == "" || strings.HasSuffix(line, "\n") {
		return beingDefined.MatchString(after[:min(len(after), 16)])
	}
	if strings.ContainsAny(before[len(before)-1:], `"'(*`) && after != "" && strings.ContainsAny(after[:1], `"')*`) {
		return true
	}
	amongWords := line != before || strings.HasSuffix(line, "«") || strings.HasSuffix(line, "“") || opens && strings.HasSuffix(line, "(")
	afterSentence := strings.ContainsAny(line[len(line)-1:], ".!?")
	return amongWords && !afterSentence && sentenceGoesOn.MatchString(after[:min(len(after), 8)])
}
