package main

import (
	"math/rand/v2"
	"regexp"
	"strings"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/model/scene"
	"gatebot/internal/offline/transcript"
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
	{"long chatter", 0.12, joinedChatter},
	{"to assistant", 0.08, requestToAssistant},
	{"small talk to assistant", 0.025, smallTalkToAssistant},
	{"of assistant", 0.8, remarkOnAssistant},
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

var namesAssistant = regexp.MustCompile(`(?i)jarvis|джарвис`)

// answerAsStatement has a person say what the assistant said. Otherwise only
// requests would speak of facts, and any learned word would look like one.
func answerAsStatement(it item, _ *rand.Rand) (string, gate.Label) {
	recent := it.Scene.Recent
	if len(recent) == 0 || recent[len(recent)-1].Role != channels.Assistant {
		return "", ""
	}
	return strings.TrimSuffix(recent[len(recent)-1].Text, "."), gate.NotForBot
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

func requestToAssistant(it item, rng *rand.Rand) (string, gate.Label) {
	if !it.opensRequest() || it.Source == model.Room {
		return "", ""
	}
	return callOut(it.Scene.Message.Text, assistantName(it), rng), it.Label
}

var asksYou = regexp.MustCompile(`(?i)^(how|what|do|are|can|could|would|will) .*\byou\b|^(а )?(ты|как|что) .*шь`)

// smallTalkToAssistant puts to the assistant a question that was put to a person.
func smallTalkToAssistant(it item, rng *rand.Rand) (string, gate.Label) {
	if it.Source != model.Corpus || it.Label != gate.NotForBot || !asksYou.MatchString(it.Scene.Message.Text) {
		return "", ""
	}
	return callOut(it.Scene.Message.Text, assistantName(it), rng), transcript.NeedsReply
}

// someMember stands for a member of the chat that the message will be put into.
const someMember = "Anna"

func requestToMember(it item, rng *rand.Rand) (string, gate.Label) {
	if !it.opensRequest() || it.Source != model.Written {
		return "", ""
	}
	return someMember + pick(rng, " ", ", ") + it.Scene.Message.Text, gate.NotForBot
}

func assistantName(it item) string {
	if scene.InCyrillic(it.Scene.Message.Text) {
		return assistant.Names[1]
	}
	return assistant.Names[0]
}

// callOut adds a name to a text where people do, with no comma to set it off.
func callOut(text, name string, rng *rand.Rand) string {
	lead := pick(rng, "ok so", "so", "and", "ok", "right", "hmm", "actually", "wait", "oh", "also", "btw", "quick one", "no idea.", "ugh fine")
	if scene.InCyrillic(text) {
		lead = pick(rng, "так", "ну", "а", "слушай", "ладно", "кстати", "окей", "и еще", "эй", "короче", "не знаю.", "а ну-ка")
	}
	switch body := strings.TrimRight(text, "?.! "); rng.IntN(5) {
	case 0:
		return body + " " + name + text[len(body):]
	case 1, 2:
		return lead + " " + name + " " + text
	}
	return name + " " + text
}

// thirdPersons gives what the assistant's name becomes in place of each word.
var thirdPersons = map[string]string{
	"he": "Jarvis", "she": "Jarvis", "him": "Jarvis", "his": "Jarvis's", "he's": "Jarvis is", "she's": "Jarvis's", "tom": "Jarvis",
	"он": "Джарвис", "она": "Джарвис", "ему": "Джарвису", "него": "Джарвиса", "его": "Джарвиса", "ним": "Джарвисом", "тома": "Джарвиса",
}

// remarkOnAssistant makes chatter about someone into chatter about the assistant.
func remarkOnAssistant(it item, _ *rand.Rand) (string, gate.Label) {
	words := strings.Fields(it.Scene.Message.Text)
	if it.Label != gate.NotForBot || len(words) > 20 {
		return "", ""
	}
	for i, w := range words {
		if name := thirdPersons[strings.ToLower(w)]; name != "" && (i == 0 || !strings.HasSuffix(words[i-1], ",")) {
			words[i] = name
			return strings.Join(words, " "), gate.NotForBot
		}
	}
	return "", ""
}

func pick(rng *rand.Rand, choices ...string) string { return choices[rng.IntN(len(choices))] }
