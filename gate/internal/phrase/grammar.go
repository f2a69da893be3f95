package phrase

import "slices"

// isRequest reports whether the words open with a question or an order.
func isRequest(ws words) bool {
	if ws.at(0).is(please) && len(ws) > 1 {
		return true
	}
	for len(ws) > 1 && ws[0].is(opener|greeting) && !ws[0].is(imperative) {
		ws = ws[1:]
	}
	first, second := ws.at(0), ws.at(1)
	if first.russian() {
		// Its word order is free.
		clause := ws.firstClause()
		return clause[:min(len(clause), 3)].has(wh|need) || clause.has(imperative|youVerb)
	}
	return first.is(wh|imperative|need) || first.is(subject) && second.is(need) || first.is(preposition) && second.is(wh) ||
		first.is(auxiliary) && (second.is(you|subject|thing|determiner) || ws.asks())
}

// speaksToListener reports whether the words open with "can you", "можешь" or the like.
func speaksToListener(ws words) bool {
	first, second := ws.at(0), ws.at(1)
	if first.russian() {
		return ws.skip(opener|adverb).at(0).is(youVerb|request) || first.text == "ты"
	}
	return first.text == "you" || first.is(auxiliary) && slices.Contains([]string{"you", "u", "ya"}, second.text) || first.is(please) && second.is(imperative)
}

// isPredicate reports whether the words say something of a name just before them.
func isPredicate(ws words) bool {
	if ws.at(0).russian() {
		return isRussianPredicate(ws)
	}
	clause, asks := ws.firstClause(), ws.asks()
	rest := clause.skip(adverb)
	first, second := rest.at(0), rest.at(1)
	// The weaker signs give way to any sign of a request.
	plain := !asks && !clause.has(you|please|wh|request)
	switch {
	case first.is(auxiliary) && !slices.Contains([]string{"do", "dont", "have", "are", "were", "am"}, first.text):
		return isStatement(first, rest[1:], asks)
	case first.is(finite): // but "got any ideas", with no "have you"
		return second.text != "any" && (!asks || first.text != "got")
	case first.text == "and":
		return second.is(subject|object|determiner|kin) && !asks
	case first.is(notVerb | grammar&^preposition | imperative):
		return false
	case first.endsIn("ss", "us", "eed"), len(first.text) <= len("ping") && !first.is(preposition) && !first.endsIn("s"):
		return plain && clause.has(remark)
	case first.endsIn("ed", "ing"):
		return plain || second.is(object|determiner|thing) && !asks
	case first.endsIn("s"):
		return second.is(object|determiner|thing) || len(rest) < len(clause) && plain
	}
	return plain && (clause.has(remark) || len(clause) <= 4 && first.is(preposition))
}

// isStatement tells "is useless" and "can do that" from the questions "is it
// raining" and "can dogs eat grapes". rest is what follows the auxiliary.
func isStatement(aux word, rest words, asks bool) bool {
	next := rest.at(0)
	switch {
	case len(rest) == 0:
		return true
	case next.is(you | subject):
		return false
	case next.is(thing):
		// "did it again", but "did it rain"
		return aux.is(do|have) && !asks && (len(rest) == 1 || rest[1].is(adverb|preposition|determiner|object|wh))
	case aux.is(negated), next.is(adverb | object):
		return !next.is(quantity) && !slices.Contains([]string{"today", "yesterday"}, next.text)
	case aux.is(modal): // but "could do with a recipe"
		return next.is(verb|imperative|takesPerson) && rest.at(1).text != "with"
	case next.is(opinion | preposition | particle), next.is(finite) && (len(rest) == 1 || rest[1].is(grammar)):
		return true
	case asks, rest[len(rest)-1].text == "yet":
		return false
	case aux.is(be) && next.is(determiner):
		// "is the only one", but "is the pharmacy open"
		return rest[:min(len(rest), 4)].has(opinion) || len(rest) <= 3 && next.text != "the"
	case aux.is(be):
		return len(rest) == 1 || next.endsIn("ing", "ed", "er", "ly") && !next.is(notVerb) && (len(rest) == 2 || rest[1].is(grammar|opinion))
	case aux.is(do):
		return next.is(verb|imperative) || !rest[1:].has(verb|imperative)
	}
	return !rest[1:].has(finite) // "has a point", but "has the match started"
}

var describes = newPattern("describes", `^%s(?: |$)`)

// isRussianPredicate looks for a verb in the third person whose subject is the
// name. It is not in "сломался кран что делать", nor in "принтер не печатает".
func isRussianPredicate(ws words) bool {
	clause := ws.firstClause()
	plain := !ws.asks() && !ws.has(request|youVerb|please) && !asksHow(ws)
	if describes.matches(clause) && !ws.asks() && !ws.has(request|please) {
		return true
	}
	adjacent := true // no word so far could be the subject
	for i, w := range clause {
		previous, next := clause.at(i-1), clause.at(i+1)
		switch {
		case w.text == "как" && slices.Contains([]string{"всегда", "обычно", "будто"}, next.text):
			return plain
		case w.is(kin) && w.endsIn("е"): // "маме" is whom it was done for
			continue
		case w.is(wh):
			return next.is(behaves) && len(clause) == i+2 && next.text != "значит"
		case w.is(you) && !w.is(object), w.is(youVerb | imperative | subject | need | please | kin), previous.text == "у" && w.text == "меня":
			return false
		case next.text == "ли", w.is(finite) && next.is(finite): // the first is a noun
			return false
		case w.is(behaves):
			return adjacent || plain && !clause[i:].has(wh|preposition)
		case w.is(finite) && adjacent:
			return plain && !next.is(wh) || len(ws) == i+1
		case w.is(finite): // only whom it was done for shows who did it: "мне сочинение написал"
			return plain && clause[0].text != "у" && clause[:i].has(object|determiner)
		case w.is(opinion):
			return plain && !clause.has(you|infinitive) && (adjacent || i == len(clause)-1)
		case (w.text == "может" || w.text == "будет") && adjacent && clause[i:].has(infinitive):
			return plain
		}
		adjacent = adjacent && (w.is(adverb|object|preposition|thing|determiner) || previous.is(preposition))
	}
	first, second := clause[0], clause.at(1)
	return plain && (clause.has(remark) || first.is(thing) && second.text != "не" || first.text == "у" && second.text == "нас" && len(clause.without(adverb)) <= 3)
}

// asksHow finds a question word with an infinitive after it: "что делать".
func asksHow(ws words) bool {
	i := slices.IndexFunc(ws, func(w word) bool { return w.is(wh) })
	return i >= 0 && ws[i:min(i+4, len(ws))].has(infinitive)
}
