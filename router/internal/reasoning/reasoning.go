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
	names   = `(?:\w+:)?(?:think|thinking|thought|thoughts|thought_process|reasoning|reflection|scratchpad|inner_monologue)`
	openers = `<` + names + `(?:\s[^<>\n]*)?>|\[THINK(?:ING)?\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|` +
		`(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>|<\|channel>thought`
	closers = `</` + names + `\s*>|\[/THINK(?:ING)?\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|` +
		`<\|channel\|>final<\|message\|>|<channel\|>`
)

var (
	tag = regexp.MustCompile(`(?i)^(?:(` + openers + `)|` + closers + `)`)
	// preambles match the reasoning that is known only by its place at the start.
	preambles = regexp.MustCompile(`(?s)^\s*(?:` +
		`<details type="reasoning".*?</details>|` + // Open WebUI
		`analysis\S.*?assistantfinal|` + // gpt-oss, with its special tokens left out
		`Thinking\.\.\.\n.*?\.\.\.done thinking\.|` + // ollama run
		`Here is my thought process:.*?Here is my response:|` + // Granite
		"```(?:think|thinking|reasoning)\n.*?\n```)")
	// wrapped is how some models mark the answer that follows their reasoning.
	wrapped = regexp.MustCompile(`(?s)^\s*<(?:final|answer|\|begin_of_solution\||\|START_RESPONSE\|)>(.*?)` +
		`(?:<(?:/final|/answer|\|end_of_solution\||\|END_RESPONSE\|)>\s*)?$`)
	// mayBeWrapped has the tags that, with no reasoning before them, may be the answer's own XML.
	mayBeWrapped = regexp.MustCompile(`(?s)^\s*<(?:response|output)>(.*)</(?:response|output)>\s*$`)
	// sentenceGoesOn matches what follows a tag that a sentence speaks of.
	sentenceGoesOn = regexp.MustCompile(`^(?: +\p{Ll}| *[.,;:!?…)"'»”—]|\*|$)`)
	// beingDefined is the same for a tag that starts a line, where most real ones stand.
	beingDefined = regexp.MustCompile(`^ (?:is (?:an?|the)|tags?|blocks?|marks|opens|closes|means|это|—) `)
)

// Strip returns text without its reasoning. A block may lack its opening tag,
// which some chat templates put in the prompt. A tag stays if it is in code, or
// if a sentence speaks of it.
func Strip(text string) (string, error) {
	answer, err := withoutBlocks(text[len(preambles.FindString(text)):])
	if inner := wrapped.FindStringSubmatch(answer); inner != nil {
		return inner[1], nil
	}
	if inner := mayBeWrapped.FindStringSubmatch(answer); inner != nil && answer != text {
		return inner[1], nil
	}
	for _, endOfTurn := range []string{"<|return|>", "<|im_end|>", "<|eot_id|>", "<|end|>", "<end_of_turn>"} {
		answer = strings.TrimSuffix(answer, endOfTurn)
	}
	return answer, err
}

func withoutBlocks(text string) (string, error) {
	var (
		answer strings.Builder
		pos    int
		// block names the open block, and inner another kind that is open in it.
		block, inner string
		spokenOf     bool
	)
	// Reasoning may leave a code fence open, so code is sought only after the first block.
	code, codeFrom := markdown.FindCode(text), 0
	for _, t := range findTags(text) {
		before, after := text[pos:t.start], text[t.end:]
		switch {
		case block != "" && t.opens:
			inner = t.name
		case block != "" && (t.name == inner && inner != block || strings.HasSuffix(before, "`") && strings.HasPrefix(after, "`")):
		case block != "":
			pos, block, inner = t.end, "", ""
			if codeFrom == 0 {
				code, codeFrom = markdown.FindCode(after), t.end
			}
		case code.Covers(t.start - codeFrom):
		case isSubject(before, after, t.opens), spokenOf && !t.opens:
			spokenOf = t.opens
		case t.opens:
			answer.WriteString(before)
			pos, block = t.end, t.name
		default:
			// Reasoning may speak of its closing tag, so what comes before a second
			// one is the answer only if nothing follows.
			if pos > 0 && strings.TrimSpace(after) == "" {
				answer.WriteString(before)
			}
			pos = t.end
		}
	}
	if block == "" {
		answer.WriteString(text[pos:])
	} else if strings.TrimSpace(answer.String()) == "" {
		return "", ErrUnfinished
	}
	return answer.String(), nil
}

type foundTag struct {
	name       string
	start, end int
	opens      bool
}

// findTags looks only where a tag could start, as text may hold megabytes of a picture.
func findTags(text string) []foundTag {
	const longest = 200
	var tags []foundTag
	for i, c := range text {
		if c != '<' && c != '[' && c != '◁' || len(tags) > 0 && i < tags[len(tags)-1].end {
			continue
		}
		if at := tag.FindStringSubmatchIndex(text[i:min(len(text), i+longest)]); at != nil {
			name := strings.Fields(strings.Trim(text[i:i+at[1]], "</>"))[0]
			tags = append(tags, foundTag{strings.ToLower(name), i, i + at[1], at[2] >= 0})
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
