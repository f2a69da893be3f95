package main

import (
	"math/rand/v2"
	"slices"
	"strings"

	"gatebot/gate"
	"gatebot/internal/model/scene"
)

// variation returns a copy whose scene may be changed. It stays out of the
// report, and its wording is not taught twice.
func (it item) variation() item {
	s := *it.Scene
	s.Recent = slices.Clone(s.Recent)
	it.Scene, it.set, it.TextWeight, it.joins = &s, "", 0, 0
	return it
}

// splice puts the item's text in place of the message of one of the settings.
func splice(it item, settings []*scene.Scene, rng *rand.Rand) item {
	var s scene.Scene
	for range 6 { // one in the same alphabet, nearly always
		s = *settings[rng.IntN(len(settings))]
		if scene.InCyrillic(s.Message.Text) == scene.InCyrillic(it.Scene.Message.Text) {
			break
		}
	}
	s.Message, s.ReplyTo = scene.Turn{Sender: s.Message.Sender, Text: it.Scene.Message.Text}, nil
	it.Scene = &s
	return it
}

// asOpener returns the example as the first message seen.
func asOpener(it item) item {
	it = it.variation()
	it.Scene.Recent, it.Scene.Members = nil, nil
	return it
}

// vary returns the example with one habit of invented chats changed.
func vary(it item, rng *rand.Rand) item {
	it = it.variation()
	switch s := it.Scene; rng.IntN(4) {
	case 0:
		if it.opensRequest() || it.Label == gate.NotForBot {
			return asOpener(it)
		}
	case 1: // the other habit about question marks
		if text := s.Message.Text; strings.Contains(text, "?") {
			s.Message.Text = strings.ReplaceAll(text, "?", "")
		} else if opensQuestion.MatchString(text) {
			s.Message.Text += "?"
		}
	default:
		repace(s.Recent, it.opensRequest(), it.Label == gate.NotForBot, rng)
	}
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
