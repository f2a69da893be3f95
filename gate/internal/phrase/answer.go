package phrase

import (
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	noHelp    = newPattern("noHelp", `(?:^| )%s(?: |$)`)
	advice    = newPattern("advice", `(?:^| )%s(?: |$)`)
	volunteer = newPattern("volunteer", `(?:^| )%s(?: |$)`)
	probe     = newPattern("probe", `^%s(?: |$)`)
	ownNews   = newPattern("ownNews", `(?:^| )%s(?: |$)`)
	howMuch   = newPattern("howMuch", `(?:^| )%s(?: |$)`)
	howTo     = newPattern("howTo", `(?:^| )%s(?: |$)`)
	confirms  = newPattern("confirms", `^%s(?: |$)`)
	withdraws = newPattern("withdraws", `^%s(?: |$)`)
	unsolved  = newPattern("unsolved", `(?:^| )%s(?: |$)`)
)

// IsNoHelp reports whether text only shares a question, laughs, or has no answer to it.
func IsNoHelp(text string) bool {
	ws := split(text)
	said := slices.DeleteFunc(slices.Clone(ws), func(w word) bool { return w.tag })
	if said.only(interjection) || len(said) == 1 && said[0].text == "1" { // "+1"
		return true
	}
	helps := ws.has(link) || volunteer.matches(ws) || advice.matches(ws.without(need))
	return noHelp.matches(ws) && !helps
}

// Answers reports whether text, which is no reply and tags nobody, takes up a
// question. next says that nobody else has spoken since the question. Talk on
// another topic looks much like a short answer, so it takes some sign of one.
func Answers(question, text string, next bool) bool {
	q, ws := split(question), split(text)
	if len(ws) == 0 || IsNoHelp(text) {
		return false
	}
	shared, start := sharedTopics(q, ws), ws.skip(interjection)
	if ws.asks() || start.at(0).is(wh) && !start[0].russian() {
		return probe.matches(start.skip(opener)) && (next || shared > 0)
	}
	advises := advice.matches(ws) || ws.has(hedge) || howTo.matches(q) && instructs(ws) ||
		strings.Contains(text, " > ") || strings.ContainsAny(text, "`→") // a path through menus, or code
	switch {
	case volunteer.matches(ws):
		return next || shared > 0
	case shared > 0 && advises:
		return true
	case ownNews.matches(ws):
		return false
	case shared >= 2, howMuch.matches(q) && (opensWithQuantity(ws) || shared > 0 && ws.has(quantity)):
		return true
	case !next:
		return false
	case isYesNo(q):
		return shared > 0 || advises || ws.has(link) || start.at(0).is(yesNo) || confirms.matches(start)
	}
	oneWord := len(ws) == 1 && utf8.RuneCountInString(ws[0].text) > 3 && !ws.has(grammar|opinion|kin|quantity)
	return shared > 0 || advises || ws.has(link) || oneWord
}

func isYesNo(question words) bool {
	return !slices.ContainsFunc(question, func(w word) bool { return w.is(wh) && w.text != "ли" })
}

// instructs finds an order that is no favour to its writer: "soak it", but not "save me some".
func instructs(ws words) bool {
	return slices.ContainsFunc(ws.clauses(), func(clause words) bool {
		clause = clause.skip(opener | filler)
		if clause.at(0).russian() { // its word order is free
			return clause.has(remedy|request) && !clause.has(object)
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

var thanks = newPattern("thanks", `(?:^| )%s(?: |$)`)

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
