package main

import (
	"math/rand/v2"
	"slices"
	"strings"

	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/scene"
)

// mix weighs the examples, and adds variations that keep a model from leaning
// on the habits of any one source.
func mix(chats, singles, corpus []item, rng *rand.Rand) []item {
	var settings []*scene.Scene // where a new subject could come up
	for i := range chats {
		it := &chats[i]
		it.TextWeight, it.SceneWeight = 1, 1
		if it.Source == model.Room {
			it.SceneWeight = 0.7
		}
		if it.Label != gate.NotForBot {
			it.TextWeight *= 2
		}
		if !it.Ruled && it.Scene.Message.To == "" && !it.Scene.Features().AfterAnswer {
			settings = append(settings, it.Scene)
		}
	}
	all := slices.Clone(chats)
	for _, it := range chats {
		if it.Source == model.Written && rng.Float32() < 0.5 {
			all = append(all, vary(it, rng))
		}
	}
	for _, it := range singles {
		it.Scene, it.TextWeight, it.SceneWeight = splice(it.Scene.Message.Text, settings[rng.IntN(len(settings))]), 1.5, 0.5
		all = append(all, it)
	}
	for _, it := range corpus {
		it.TextWeight = 0.3
		if rng.Float32() < 0.25 {
			it.Scene, it.SceneWeight = splice(it.Scene.Message.Text, settings[rng.IntN(len(settings))]), 0.3
		}
		all = append(all, it)
	}
	return all
}

// splice returns the setting with another text as its message.
func splice(text string, setting *scene.Scene) *scene.Scene {
	s := *setting
	s.Message = scene.Turn{Sender: s.Message.Sender, Text: text}
	s.ReplyTo = nil
	return &s
}

// vary returns the example as it might have come in another chat.
func vary(it item, rng *rand.Rand) item {
	s := *it.Scene
	s.Recent = slices.Clone(s.Recent)
	switch opens := it.Label != gate.NotForBot && !s.Features().AfterAnswer; rng.IntN(4) {
	case 0: // as the first message seen
		if opens || it.Label == gate.NotForBot && rng.IntN(2) == 0 {
			s.Recent, s.Members = nil, nil
		}
	case 1: // with the other habit about question marks
		if text := s.Message.Text; strings.Contains(text, "?") {
			s.Message.Text = strings.ReplaceAll(text, "?", "")
		} else if opensQuestion.MatchString(text) {
			s.Message.Text += "?"
		}
	default:
		repace(s.Recent, opens, it.Label == gate.NotForBot, rng)
	}
	it.Scene, it.set, it.TextWeight = &s, "", 0
	return it
}

// repace changes the pause before a message. In invented chats a long one
// mostly comes before a request, and in life it does not.
func repace(turns []scene.Turn, request, chatter bool, rng *rand.Rand) {
	if len(turns) == 0 {
		return
	}
	shift := 0
	if request {
		shift = 5 + rng.IntN(60) - turns[len(turns)-1].SecondsAgo
	} else if chatter && rng.IntN(2) == 0 {
		shift = rng.IntN(7200)
	}
	for i := range turns {
		turns[i].SecondsAgo += shift
	}
}
