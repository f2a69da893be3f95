package model

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"gatebot/internal/model/scene"
)

// TunedText returns the message as the tuned encoder reads it: its gist, with
// the word "bot" wherever the assistant is named. Models are trained on this
// text, so it must not change.
func TunedText(s *scene.Scene) string { return gistCalling(s, "bot") }

// gistCalling returns the scene's gist, with word in place of the assistant's names.
func gistCalling(s *scene.Scene, word string) string {
	unnamed := *s
	unnamed.Assistant, unnamed.Message.Text = nil, strings.ToLower(s.Message.Text)
	for _, name := range s.Assistant {
		if name != "" {
			unnamed.Message.Text = replaceName(unnamed.Message.Text, strings.ToLower(name), word)
		}
	}
	return unnamed.Gist()
}

// replaceName replaces name where it is a word, with any Cyrillic case ending.
func replaceName(text, name, with string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, name)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		rest := strings.TrimLeftFunc(after, isCyrillic)
		last, _ := utf8.DecodeLastRuneInString(out.String())
		next, _ := utf8.DecodeRuneInString(rest)
		if ending := after[:len(after)-len(rest)]; joinsWord(last) || joinsWord(next) || utf8.RuneCountInString(ending) > 2 {
			out.WriteString(name)
			text = after
		} else {
			out.WriteString(with)
			text = rest
		}
	}
}

func isCyrillic(r rune) bool { return unicode.Is(unicode.Cyrillic, r) }

// joinsWord leaves out Chinese, which has no spaces between words.
func joinsWord(r rune) bool { return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Digit) }
