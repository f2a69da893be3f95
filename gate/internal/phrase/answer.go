package phrase

import "slices"

var (
	noHelp    = newPattern("noHelp", `(?:^| )%s(?: |$)`)
	advice    = newPattern("advice", `(?:^| )%s(?: |$)`)
	volunteer = newPattern("volunteer", `(?:^| )%s(?: |$)`)
	probe     = newPattern("probe", `^%s(?: |$)`)
	ownNews   = newPattern("ownNews", `(?:^| )%s(?: |$)`)
	howMuch   = newPattern("howMuch", `(?:^| )%s(?: |$)`)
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
	return noHelp.matches(ws) && !ws.has(link) && !advice.matches(ws) && !volunteer.matches(ws)
}

// Answers reports whether text, which is no reply and tags nobody, takes up a
// question. next says that nobody else has spoken since the question.
func Answers(question, text string, next bool) bool {
	q, ws := split(question), split(text)
	if len(ws) == 0 || IsNoHelp(text) {
		return false
	}
	shared, start := sharedTopics(q, ws), ws.skip(interjection)
	if ws.asks() || start.at(0).is(wh) && !start[0].russian() {
		return probe.matches(start.skip(opener)) && (next || shared > 0)
	}
	advises := advice.matches(ws) || ws.has(hedge) || start.skip(opener|filler).at(0).is(request)
	switch {
	case volunteer.matches(ws):
		return next || shared > 0
	case shared >= 2, shared == 1 && advises:
		return true
	case ownNews.matches(ws):
		return false
	case howMuch.matches(q) && ws.has(quantity):
		return next || shared > 0 || len(ws) <= 4
	case !next:
		return false
	}
	return shared > 0 || advises || ws.has(link) || start.at(0).is(yesNo) && isYesNo(q) || isBareAnswer(q, ws)
}

func isYesNo(question words) bool {
	return !slices.ContainsFunc(question, func(w word) bool { return w.is(wh) && w.text != "ли" })
}

// isBareAnswer finds the few words, with no verb and no person in them, that answer "what" or "where".
func isBareAnswer(question, ws words) bool {
	if ws.at(0).text == "its" || ws.at(0).text == "это" {
		ws = ws[1:]
	}
	return question.has(wh) && len(ws) <= 4 && len(ws.without(grammar)) > 0 &&
		!ws.has(subject|you|object|finite|auxiliary|greeting|courtesy|interjection|opinion|kin|imperative|youVerb)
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
