package main

import (
	"math/rand/v2"
	"slices"
	"strings"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/model/scene"
)

// How much each kind of example counts, beside a line of an invented chat.
// They were chosen by cross-validation.
const (
	requestText = 2 // requests are rare, so their wording counts for more
	singleText  = 1.5
	singleScene = 0.25
	corpusText  = 0.2
	corpusScene = 0.1

	// This makes one threshold hear about as much in either language.
	russianRequestScene = 0.6

	variedShare  = 0.5  // of the invented chats' lines
	splicedShare = 0.25 // of the corpus
)

// mix weighs the examples, and adds variations that keep a model from leaning
// on the habits of any one source.
func mix(chats, singles, corpus []item, rng *rand.Rand) []item {
	var all []item
	for _, it := range chats {
		it.TextWeight, it.SceneWeight = 1, 1
		if it.Label != gate.NotForBot {
			it.TextWeight = requestText
			if it.Source == model.Written && scene.InCyrillic(it.Scene.Message.Text) {
				it.SceneWeight = russianRequestScene
			}
		}
		all = append(all, it)
	}
	for _, it := range all { // after the chats, whose items point back to one another
		if it.Source == model.Written && rng.Float32() < variedShare {
			all = append(all, vary(it, rng))
		}
	}
	open, answered := settings(chats)
	for _, it := range singles {
		it.TextWeight, it.SceneWeight = singleText, singleScene
		if it.afterAnswer {
			all = append(all, splice(it, answered, rng))
			continue
		}
		all = append(all, splice(it, open, rng))
		// Chats open with chatter, but a message with nothing before it, as in
		// `gatebot try`, is as likely to be a request.
		it.TextWeight = 0
		if it.Label != gate.NotForBot {
			it.SceneWeight *= 2
		}
		all = append(all, it)
	}
	for _, it := range corpus {
		if it.TextWeight = corpusText; rng.Float32() < splicedShare {
			it.SceneWeight = corpusScene
			it = splice(it, open, rng)
		}
		all = append(all, it)
	}
	return all
}

// settings returns the scenes, real and invented, in which a new subject could
// come up, and those in which the assistant has just answered.
func settings(chats []item) (open, answered []*scene.Scene) {
	for _, it := range chats {
		switch s := it.Scene; {
		case it.Ruled || s.Message.To != "":
		case !s.Features().AfterAnswer:
			open = append(open, s)
		case s.Recent[len(s.Recent)-1].Role == channels.Assistant:
			answered = append(answered, s)
		}
	}
	return open, answered
}

// splice puts the item's text in place of the message of one of the settings.
func splice(it item, settings []*scene.Scene, rng *rand.Rand) item {
	s := *settings[rng.IntN(len(settings))]
	s.Message, s.ReplyTo = scene.Turn{Sender: s.Message.Sender, Text: it.Scene.Message.Text}, nil
	it.Scene = &s
	return it
}

// vary returns the example as it might have come in another chat.
func vary(it item, rng *rand.Rand) item {
	s := *it.Scene
	s.Recent = slices.Clone(s.Recent)
	switch opens := it.Label != gate.NotForBot && !s.Features().AfterAnswer; rng.IntN(4) {
	case 0: // as the first message seen
		if opens || it.Label == gate.NotForBot && rng.IntN(4) == 0 {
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
