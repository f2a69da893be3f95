package model

import (
	"testing"

	"gatebot/internal/model/scene"
)

func TestTunedTextHidesTheAssistantsName(t *testing.T) {
	for text, want := range map[string]string{
		"Max, find a hotel":       "bot, find a hotel",
		"ask MAX":                 "ask bot",
		"the maximum, or climax?": "the maximum, or climax?",
		"Спроси у Макса":          "спроси у bot",
		"максимально быстро":      "максимально быстро",
		"Max，帮我查天气":               "bot，帮我查天气",
		"Home Helper is slow":     "bot is slow",
		"Olga, ask Max":           "alex, ask bot",
	} {
		s := &scene.Scene{Message: scene.Turn{Text: text}, Assistant: []string{"Max", "Макс", "Home Helper", ""}, Members: []string{"Olga"}}
		if got := TunedText(s); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
