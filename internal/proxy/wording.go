package proxy

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// DeclineWord is the answer with which an assistant declines a guess. Its own
// word for silence will not do: when mentioned, OpenClaw takes that for a fault.
const DeclineWord = "NOTHINGTOADD"

const note = "[Note from the chat's gate: nobody addressed you, so this message may not be for you. " +
	"If you have nothing useful to add, answer with the one word " + DeclineWord + ", and nobody will see it. " +
	"This holds for this message only.]"

// WithNote returns a guess's text with the note that lets the assistant decline.
// The text is never cut to make room: the platforms' limits are on what is sent to them.
func WithNote(text string) string {
	if text == "" {
		return note
	}
	return text + "\n\n" + note
}

// A meaning is what a post's text is, as the answer to a guess.
type meaning int

const (
	answer  meaning = iota
	decline         // DeclineWord
	failure         // the assistant's notice that its turn failed
	preview         // the start of DeclineWord, or a placeholder, and sure to be edited
	unsure          // a preview, or else a short answer such as "NO"
)

var (
	// markup matches what holds letters but is not read as words: HTML tags, Discord's
	// mentions, a code fence's language, and MarkdownV2's escapes.
	markup = regexp.MustCompile("</?[a-z][a-z-]*(\\s[^>]*)?/?>|<@[!&]?\\d+>|```[a-z]+\n|\\\\")
	// opening matches the tag or the "[name]" that some assistants start each post with.
	opening = regexp.MustCompile(`^(@\w+[,:]?|\[[^\]\n]+\]:?)\s+`)
)

// failureNotices has the starts of what OpenClaw and Hermes post when their model
// fails. A warning sign alone will not do, as an answer may start with one.
var failureNotices = []string{
	"⚠️ Agent couldn't generate", "⚠️ Agent failed before", "⚠️ Agent run failed", "⚠️ All attempted models", "⚠️ API provider",
	"⚠️ API rate limit", "⚠️ Authentication failed (provider", "⚠️ Context overflow", "⚠️ Gateway is restarting",
	"⚠️ I couldn't reach the configured", "⚠️ LLM request", "⚠️ Missing API key for", "⚠️ OpenClaw couldn't", "⚠️ Rate-limited —",
	"⚠️ Selected model is", "⚠️ Something went wrong while processing", "⚠️ The AI service is", "⚠️ The configured model",
	"⚠️ The model provider", "⚠️ The model request", "LLM request failed", "LLM request timed out",
	"No response generated. Please try again", "The AI service is temporarily",

	"⏱️ The model provider", "⚠️ Processing completed but", "⚠️ Processing stopped:", "⚠️ Provider authentication failed",
	"⚠️ Session too large", "⚠️ The model returned no response", "Sorry, I encountered an error (",
	"Sorry, I encountered an unexpected error", "The request failed: Error code",
}

const (
	cursors = "▉▊▋▌▍▎▏█"
	// filler is what a preview may hold besides letters.
	filler = cursors + "…⏳⌛💭*_`~|\"'“«[( \n"
)

var (
	// shortAnswers are the starts of DeclineWord that can stand alone.
	shortAnswers = []string{"", "N", "NO", "NOT", "NOTHING"}
	placeholders = []string{"Working", "Thinking", "Typing"}
)

func meaningOf(text string) meaning {
	text = strings.TrimSpace(html.UnescapeString(markup.ReplaceAllString(text, "")))
	unopened := opening.ReplaceAllString(text, "")
	switch {
	case text == "":
		return answer
	case isDecline(text) || isDecline(unopened):
		return decline
	case slices.ContainsFunc(failureNotices, func(start string) bool { return strings.HasPrefix(unopened, start) }):
		return failure
	}
	start := strings.Trim(strings.ReplaceAll(unopened, "...", "…"), filler)
	placeholder := slices.Contains(placeholders, start)
	switch {
	case !placeholder && !strings.HasPrefix(DeclineWord, start):
		return answer
	case (placeholder || slices.Contains(shortAnswers, start)) && !strings.ContainsAny(text, cursors):
		return unsure
	}
	return preview
}

// isDecline takes DeclineWord in any case, or spaced out in capitals. "Nothing to
// add." is an answer: someone may have asked about the shopping list.
func isDecline(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	joined := strings.Join(words, "")
	return joined == DeclineWord || len(words) == 1 && strings.EqualFold(joined, DeclineWord) ||
		joined == "NOREPLY" && strings.Contains(text, "NO_REPLY")
}
