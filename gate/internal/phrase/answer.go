package phrase

import (
	"slices"
	"strings"
)

var (
	noHelp      = newPattern("noHelp", `(?:^| )%s(?: |$)`)
	advice      = newPattern("advice", `(?:^| )%s(?: |$)`)
	volunteer   = newPattern("volunteer", `(?:^| )%s(?: |$)`)
	probe       = newPattern("probe", `(?:^| )%s(?: |$)`)
	ownNews     = newPattern("ownNews", `(?:^| )%s(?: |$)`)
	aside       = newPattern("aside", `(?:^| )%s(?: |$)`)
	refersBack  = newPattern("refersBack", `^%s(?: |$)`)
	laughs      = newPattern("laughs", `^%s(?: |$)`)
	ofOneself   = newPattern("ofOneself", `(?:^| )%s(?: |$)`)
	whichOne    = newPattern("whichOne", `(?:^| )%s(?: |$)`)
	joinsNouns  = newPattern("joinsNouns", ` %s `)
	newQuestion = newPattern("newQuestion", `^%s(?: |$)`)
	amount      = newPattern("amount", `(?:^| )%s(?: |$)`)
	howMuch     = newPattern("howMuch", `(?:^| )%s(?: |$)`)
	howTo       = newPattern("howTo", `(?:^| )%s(?: |$)`)
	confirms    = newPattern("confirms", `^%s(?: |$)`)
	withdraws   = newPattern("withdraws", `^%s(?: |$)`)
	thanks      = newPattern("thanks", `(?:^| )%s(?: |$)`)
	unsolved    = newPattern("unsolved", `(?:^| )%s(?: |$)`)
)

// IsNoHelp reports whether text only shares a question, reacts to it, or has no answer to it.
func IsNoHelp(text string) bool {
	ws := split(text)
	said := slices.DeleteFunc(slices.Clone(ws), func(w word) bool { return w.tag })
	reacts := said.only(interjection) || said.has(feeling) && said.only(grammar|feeling|kin)
	if reacts || len(said) == 1 && said[0].text == "1" { // "+1"
		return true
	}
	helps := ws.has(link) || volunteer.matches(ws) || advice.matches(ws.without(need))
	return noHelp.matches(ws) && !helps
}

// Sidesteps reports whether text, which is put to the asker, jokes about their
// question or turns to something else: "Lera, did you get my email?".
func Sidesteps(question, text string) bool {
	ws := split(text)
	if sharedTopics(split(question), ws) > 0 || ws.has(hedge|link) || advice.matches(ws) || volunteer.matches(ws) || probe.matches(ws) {
		return false
	}
	jokes := laughs.matches(ws) && !ws.has(yesNo|quantity) && !instructs(ws)
	return jokes || ws.asks() && ws.has(you|youVerb|wh) || aside.matches(ws)
}

// Answers reports whether text, which is no reply and tags nobody, takes up a
// question. next says that nobody else has spoken since the question. Talk on
// another topic looks much like a short answer, so it takes some sign of one.
func Answers(question, text string, next bool) bool {
	q, ws := split(question), split(text)
	if len(ws) == 0 || IsNoHelp(text) || ws.addressesPerson(nil) >= Likely {
		return false
	}
	shared, start := sharedTopics(q, ws), ws.skip(interjection)
	if ws.asks() || newQuestion.matches(start) {
		return probe.matches(ws) && (next || shared > 0)
	}
	advises := advice.matches(ws) || ws.has(hedge) || shared > 0 && ws.has(link) || howTo.matches(q) && instructs(ws) ||
		strings.Contains(text, " > ") || strings.ContainsAny(text, "`→") // a path through menus, or code
	switch {
	case volunteer.matches(ws):
		return next || shared > 0
	case shared > 0 && advises, next && howMuch.matches(q) && amount.matches(ws), next && isYesNo(q) && confirms.matches(start):
		return true
	case ownNews.matches(ws), aside.matches(ws), ws.firstClause().has(feeling):
		return false
	case shared >= 2, howMuch.matches(q) && (opensWithQuantity(ws) || shared > 0 && ws.has(quantity)):
		return true
	case !next:
		return false
	case advises, ws.has(link) && len(ws) <= maxLinkWords, isYesNo(q) && start.at(0).is(yesNo):
		return true
	case isYesNo(q) && len(ws) <= 2 && slices.ContainsFunc(q, func(w word) bool { return w.russian() && w.text == ws[len(ws)-1].text }):
		return true // Russian says yes or no by repeating a word: "не нужна"
	case laughs.matches(ws), strings.Contains(text, "!"), ofOneself.matches(ws):
		return false // the signs that are left are weak, and a reaction has them too
	}
	return shared > 0 || refersBack.matches(start) || ws.fillsIn(q)
}

// maxLinkWords is the length past which a message with a link may be news of its own.
const maxLinkWords = 5

// fillsIn reports whether ws opens with the bare phrase that the question asks
// for: "behind the shed". News comes in whole sentences.
func (ws words) fillsIn(question words) bool {
	clause := ws.firstClause()
	switch {
	case clause[0].is(quantity):
		return whichOne.matches(question)
	case clause.only(grammar | opinion), clause[0].is(opinion | thing | interjection), slices.ContainsFunc(clause, makesSentence):
		return false
	case clause[0].is(preposition | particle), clause[0].endsIn("ом", "ой", "ым", "ами"): // where, or by what means
		return true
	case isYesNo(question):
		return false
	case len(ws) <= 2:
		return whichOne.matches(question)
	}
	return len(ws.clauses()) > 2 || joinsNouns.matches(clause) // a list, or a path through menus
}

// makesSentence reports whether w looks like a subject or a verb, or is said to someone.
func makesSentence(w word) bool {
	return w.is(subject|object|you|youVerb|auxiliary|finite|wh|kin|greeting|courtesy|please|chore) ||
		!w.is(grammar) && w.endsIn("ed", "ing", "ли", "ло", "сь", "ся", "ют", "ят", "аю", "яю", "ите", "йте")
}

func isYesNo(question words) bool {
	return !whichOne.matches(question) && !slices.ContainsFunc(question, func(w word) bool { return w.is(wh) && w.text != "ли" })
}

// instructs finds an order that is no favour to its writer: "soak it", but not "save me some".
func instructs(ws words) bool {
	return slices.ContainsFunc(ws.clauses(), func(clause words) bool {
		clause = clause.skip(opener | filler)
		if slices.ContainsFunc(clause, word.russian) { // its word order is free
			return (clause.has(remedy|request) || len(clause) > 1 && clause[0].endsIn("ите", "йте")) && !clause.has(object)
		}
		return clause.at(0).is(remedy|request) && !clause.at(1).is(object)
	})
}

func opensWithQuantity(ws words) bool {
	return ws.skip(grammar &^ (subject | common | object)).at(0).is(quantity)
}

// Withdraws reports whether the asker says that they no longer need an answer.
func Withdraws(text string) bool {
	ws := split(text)
	if unsolved.matches(ws) || slices.ContainsFunc(ws, func(w word) bool { return w.pause == questionMark }) {
		return false
	}
	return slices.ContainsFunc(ws.clauses(), func(clause words) bool {
		return withdraws.matches(clause) || withdraws.matches(clause.skip(opener|interjection|courtesy))
	})
}

// Thanks reports whether text thanks someone and asks nothing more.
func Thanks(text string) bool {
	ws := split(text)
	return thanks.matches(ws) && !unsolved.matches(ws) && !ws.asks()
}

// CallsMember reports whether text tags one of the names, or opens or closes with it.
func CallsMember(text string, names []string) bool {
	ws := split(text)
	for i, w := range ws {
		edge := i == 0 && !isPredicate(ws[1:]) || i == len(ws)-1 && ws.at(i-1).pause == comma
		if (w.tag || edge) && (w.tag || !w.is(grammar|imperative)) && memberForm(w, names) == callingForm {
			return true
		}
	}
	return false
}
