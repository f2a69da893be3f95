package main

import (
	"math/rand/v2"
	"strings"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/model/scene"
)

// A rewrite makes a new message out of an example, to teach what the sources
// have too little of. It returns "" if the example does not suit it.
type rewrite struct {
	name string
	// share is of the examples that are offered to it.
	share float32
	apply func(it item, rng *rand.Rand) (text string, label gate.Label)
}

var rewrites = []rewrite{
	{"statements", 0.9, answerAsStatement},
	{"subjects", 1, subjectAlone},
	{"long chatter", 0.12, joinedChatter},
	{"to assistant", 0.08, requestToAssistant},
	{"small talk to assistant", 0.025, smallTalkToAssistant},
	{"remark to assistant", 0.08, remarkToAssistant},
	{"of assistant", 0.6, remarkOnAssistant},
	{"by assistant", 0.25, deedOfAssistant},
	{"to member", 0.05, requestToMember},
}

const composedText, composedScene = 0.7, 0.5

// compose returns the rewritten examples, each in a new setting.
func compose(items []item, open []*scene.Scene, rng *rand.Rand) []item {
	var all []item
	for _, it := range items {
		if !isNative(it.language) || namesAssistant.MatchString(it.Scene.Message.Text) {
			continue
		}
		for _, r := range rewrites {
			if rng.Float32() >= r.share {
				continue
			}
			if text, label := r.apply(it, rng); text != "" {
				e := model.Example{Scene: &scene.Scene{Message: scene.Turn{Text: text}}, Label: label, Group: it.Group, Source: model.Corpus}
				e.TextWeight, e.SceneWeight = composedText, composedScene
				if label != gate.NotForBot {
					e.SceneWeight *= namedRequestScene
				}
				made := splice(item{Example: e, set: "composed " + r.name, language: it.language, composed: true}, open, rng)
				if s := made.Scene; len(s.Members) > 0 {
					s.Message.Text = strings.Replace(text, someMember, s.Members[0], 1)
				}
				all = append(all, made)
			}
		}
	}
	return all
}

// answerAsStatement has a person say what the assistant said. Otherwise only
// requests would speak of facts, and any learned word would look like one.
func answerAsStatement(it item, _ *rand.Rand) (string, gate.Label) {
	recent := it.Scene.Recent
	if len(recent) == 0 || recent[len(recent)-1].Role != channels.Assistant {
		return "", ""
	}
	return strings.TrimSuffix(recent[len(recent)-1].Text, "."), gate.NotForBot
}

// subjectAlone cuts the asking words off a Russian request of a public set. The
// rest has the same rare words and asks nothing, as the Russian talk that we lack would.
func subjectAlone(it item, _ *rand.Rand) (string, gate.Label) {
	words := strings.Fields(strings.ReplaceAll(it.Scene.Message.Text, "?", ""))
	if it.Source != model.Corpus || it.Label == gate.NotForBot || len(words) < 6 {
		return "", ""
	}
	text := strings.Join(words[2+len(words)/6:], " ")
	if opensQuestion.MatchString(text) || !scene.InCyrillic(text) {
		return "", ""
	}
	return text, gate.NotForBot
}

// joinedChatter runs a line of chatter together with the turns before it, as
// some people write. Otherwise nearly every long message would be a request.
func joinedChatter(it item, rng *rand.Rand) (string, gate.Label) {
	recent := it.Scene.Recent
	if it.Label != gate.NotForBot || it.Source != model.Written || len(recent) < 4 || afterAnswer(it.Scene) {
		return "", ""
	}
	text := it.Scene.Message.Text
	for _, turn := range recent[len(recent)-1-rng.IntN(3):] {
		if !strings.Contains(turn.Text, "?") && !opensQuestion.MatchString(turn.Text) {
			text = strings.TrimRight(turn.Text, ".") + pick(rng, ", ", ". ", " ") + text
		}
	}
	return text, gate.NotForBot
}

func pick(rng *rand.Rand, choices ...string) string { return choices[rng.IntN(len(choices))] }
