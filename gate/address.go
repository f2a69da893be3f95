package gate

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatebot/channels"
)

// addressed reports whether the message is plainly for the assistant.
func (t *trial) addressed() bool {
	m := t.message
	ownCommand := m.Command != nil && !m.Command.Foreign
	if m.Chat.Private || m.Tagged || ownCommand || t.repliesToAssistant() || t.matches(t.Policy.Always) {
		return true
	}
	if m.Command != nil {
		return false // another bot's, whatever it is called
	}
	// Each caption of an album opens a message of its own.
	return slices.ContainsFunc(t.Messages, func(part channels.Message) bool {
		return callsByName(part.Text, t.Policy.Names) || callsByName(part.Transcript, t.Policy.Names)
	})
}

func (t *trial) repliesToAssistant() bool {
	q := t.message.ReplyTo
	return q != nil && q.Sender.Role == channels.Assistant
}

// toSomeoneElse reports whether the message tags or replies to another member,
// or commands another bot.
func (t *trial) toSomeoneElse() bool {
	m := t.message
	if q := m.ReplyTo; q != nil && !t.isSender(q.Sender) {
		return true
	}
	return len(m.Mentions) > 0 || m.Command != nil && m.Command.Foreign
}

// callsByName reports whether one of the names opens the text, or closes it
// after a comma.
func callsByName(text string, names []string) bool {
	if text == "" {
		return false
	}
	text = strings.TrimFunc(fold(text), notWord)
	for _, name := range names {
		name = strings.TrimFunc(fold(name), notWord)
		if name == "" {
			continue
		}
		if rest, ok := strings.CutPrefix(text, name); ok && endsWord(rest) {
			return true
		}
		if rest, ok := strings.CutSuffix(text, name); ok && strings.HasSuffix(strings.TrimRight(rest, " @"), ",") {
			return true
		}
	}
	return false
}

// endsWord reports whether a word ends where rest begins. A name does not end
// inside "Jarvis's", "jarvis.example" or "Ася-то".
func endsWord(rest string) bool {
	first, size := utf8.DecodeRuneInString(rest)
	if size == 0 {
		return true
	}
	if strings.ContainsRune("'’-.", first) {
		next, _ := utf8.DecodeRuneInString(rest[size:])
		return notWord(next)
	}
	return notWord(first)
}

// onlyAddress reports whether the text is nothing but tags and the assistant's
// name, which leaves a model nothing to route by.
func onlyAddress(text string, names []string) bool {
	words := slices.DeleteFunc(strings.Fields(fold(text)), func(w string) bool { return strings.HasPrefix(w, "@") })
	rest := strings.TrimFunc(strings.Join(words, " "), notWord)
	return rest == "" || slices.ContainsFunc(names, func(name string) bool { return fold(name) == rest })
}

// endsInQuestion looks past closing quotes, Markdown and emoji.
func endsInQuestion(text string) bool {
	tail := text[len(strings.TrimRightFunc(text, notWord)):]
	return strings.ContainsAny(tail, "?？")
}

// notWord stands in for a regexp's \W, which knows only ASCII. Emoji
// selectors are marks, but belong to no word.
func notWord(r rune) bool {
	mark := unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !mark && r != '_'
}

// fold evens out letter case, and the ё that most people type as е.
func fold(s string) string {
	return strings.ReplaceAll(strings.ToLower(s), "ё", "е")
}
