package main

import (
	"math/rand/v2"
	"slices"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/model/scene"
)

// How much each kind of example counts, beside a line of an invented chat.
// They were chosen by cross-validation.
const (
	requestText = 2 // requests are rare, so their wording counts for more
	talkText    = 0.7
	talkScene   = 0.9
	singleText  = 1.5
	singleScene = 0.4
	corpusText  = 0.3
	corpusScene = 0.3

	// A message with the assistant's name in it passes when in doubt.
	namedRequestScene = 2
	// The few written messages with its name outweigh those that are composed.
	namedSingle = 3

	// This makes one threshold hear about as much in either language.
	russianRequestScene = 0.7
)

// The shares of examples that are used again, changed.
const (
	variedShare  = 0.5  // of the invented chats' lines
	splicedShare = 0.35 // of the corpus
	openerShare  = 0.15 // of the talk and the corpus
	movedShare   = 0.3  // of the invented chats' requests
)

// mix weighs the examples, and adds variations that keep a model from leaning
// on the habits of any one source.
func mix(chats, singles, corpus []item, rng *rand.Rand) []item {
	var all []item
	for _, it := range chats {
		all = append(all, weigh(it))
	}
	open, answered := settings(chats)
	for _, it := range all { // after the chats, whose items point back to one another
		all = append(all, variations(it, open, rng)...)
	}
	for _, it := range singles {
		it.TextWeight, it.SceneWeight = singleText, singleScene
		if namesAssistant.MatchString(it.Scene.Message.Text) {
			it.TextWeight, it.SceneWeight = namedSingle*singleText, namedSingle*singleScene
			if it.Label != gate.NotForBot {
				it.SceneWeight *= namedRequestScene
			}
		}
		if it.afterAnswer {
			all = append(all, splice(it, answered, rng))
			continue
		}
		all = append(all, splice(it, open, rng), asOpener(it))
	}
	for _, it := range corpus {
		it.TextWeight = corpusText
		switch share := rng.Float32(); {
		case share < splicedShare:
			it.SceneWeight = corpusScene
			it = splice(it, open, rng)
		case share < splicedShare+openerShare:
			it.SceneWeight = corpusScene
		default:
			it.set = "" // the judge never sees it
		}
		all = append(all, it)
	}
	return append(all, compose(slices.Concat(chats, singles, corpus), open, rng)...)
}

func weigh(it item) item {
	it.TextWeight, it.SceneWeight = 1, 1
	switch {
	case it.Source == model.Talk:
		it.TextWeight, it.SceneWeight = talkText, talkScene
	case it.Label != gate.NotForBot:
		it.TextWeight = requestText
		if it.Source == model.Written && scene.InCyrillic(it.Scene.Message.Text) {
			it.SceneWeight = russianRequestScene
		}
	}
	return it
}

// variations returns a chat's line as it might have come in other chats.
func variations(it item, open []*scene.Scene, rng *rand.Rand) []item {
	var more []item
	if it.Source == model.Written && rng.Float32() < variedShare {
		more = append(more, vary(it, rng))
	}
	if it.Source == model.Talk && rng.Float32() < openerShare/2 {
		more = append(more, asOpener(it))
	}
	// Real talk has no requests, and must not teach that none can come there.
	if it.Source == model.Written && it.opensRequest() && !it.Ruled && rng.Float32() < movedShare {
		more = append(more, splice(it.variation(), open, rng))
	}
	return more
}

// settings returns the scenes, real and invented, in which a new subject could
// come up, and those in which the assistant has just answered.
func settings(chats []item) (open, answered []*scene.Scene) {
	for _, it := range chats {
		switch s := it.Scene; {
		case it.Ruled || s.Message.To != "":
		case !afterAnswer(s):
			open = append(open, s)
		case s.Recent[len(s.Recent)-1].Role == channels.Assistant:
			answered = append(answered, s)
		}
	}
	return open, answered
}

// afterAnswer reports whether the assistant wrote one of the last three turns.
func afterAnswer(s *scene.Scene) bool {
	return slices.ContainsFunc(s.Recent[max(0, len(s.Recent)-3):], func(t scene.Turn) bool { return t.Role == channels.Assistant })
}

// opensRequest reports whether the item is a request that follows no answer.
func (it item) opensRequest() bool { return it.Label != gate.NotForBot && !afterAnswer(it.Scene) }
