package main

import (
	"math/rand/v2"
	"regexp"
	"strings"

	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/model/scene"
	"gatebot/internal/offline/transcript"
)

// These rewrites teach the difference between being spoken to and being spoken of.

var namesAssistant = regexp.MustCompile(`(?i)jarvis|джарвис`)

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

var (
	opensClause = regexp.MustCompile(`(?i)^(i|i'?m|i'?ve|you|you'?re|your|we|my|that'?s|there'?s|it'?s|this|the|я|ты|мы|мне|меня|у нас|у меня|это|тут|мо[йяи]|тво[йяи]) `)
	// opensDeed matches "I found" and "купила", and its group is where the verb begins.
	opensDeed = regexp.MustCompile(`(?i)^(?:(?:i|we|it|they) ((?:just |already |never |also )?(?:\w+ed|got|did|didn'?t|was|made|found|said|told|sent|gave|had|will|can'?t|won'?t|is|has|keeps) )|(?:я )?((?:уже |опять |не )?[а-я]{2,}(?:[аеия]ла?|лся|ает|яет|ует) ))`)
)

// remarkToAssistant says to the assistant a whole sentence that asks nothing.
func remarkToAssistant(it item, rng *rand.Rand) (string, gate.Label) {
	text := it.Scene.Message.Text
	if it.Label != gate.NotForBot || it.Source == model.Room || !opensClause.MatchString(text) || len(strings.Fields(text)) > 10 {
		return "", ""
	}
	if rng.IntN(3) == 0 {
		return strings.TrimRight(text, ".!") + " " + assistantName(it), transcript.NeedsReply
	}
	return callOut(text, assistantName(it), rng), transcript.NeedsReply
}

// deeds gives, for a verb that asks for something, the forms that report it.
var deeds = map[string][]string{
	"find": {"found", "finds"}, "remind": {"reminded", "will remind"}, "tell": {"told", "keeps telling"}, "write": {"wrote", "writes"},
	"make": {"made", "makes"}, "plan": {"planned"}, "check": {"checked"}, "translate": {"translated"}, "explain": {"explained"},
	"give": {"gave"}, "draft": {"drafted"}, "compare": {"compared"}, "book": {"booked"}, "help": {"helped", "helps"}, "set": {"already set"},
	"найди": {"нашел", "нашла"}, "напомни": {"напомнил", "напомнит"}, "напиши": {"написал", "написала"}, "составь": {"составил", "составила"},
	"посчитай": {"посчитал"}, "переведи": {"перевел"}, "объясни": {"объяснил"}, "подбери": {"подобрал"}, "сделай": {"сделал", "сделает"},
	"помоги": {"помог", "помогла"}, "расскажи": {"рассказал"}, "поставь": {"поставил"}, "сравни": {"сравнил"}, "придумай": {"придумал"},
}

// deedOfAssistant makes the assistant the one who did what a message tells of, or asks for.
func deedOfAssistant(it item, rng *rand.Rand) (string, gate.Label) {
	text := it.Scene.Message.Text
	if strings.Contains(text, "?") || len(strings.Fields(text)) > 14 {
		return "", ""
	}
	verb, rest, _ := strings.Cut(text, " ")
	if forms := deeds[strings.ToLower(verb)]; forms != nil {
		return assistantName(it) + " " + pick(rng, forms...) + " " + rest, gate.NotForBot
	}
	if at := opensDeed.FindStringSubmatchIndex(text); at != nil && it.Label == gate.NotForBot {
		return assistantName(it) + " " + text[max(at[2], at[4]):], gate.NotForBot
	}
	return "", ""
}
