package phrase

import "slices"

// An Address says how surely a message speaks to someone.
type Address uint8

// The addresses, from the weakest.
const (
	Unnamed   Address = iota
	SpokenOf          // "marvin said it'll rain"
	Unclear           // the name is there, and the grammar says no more
	Likely            // "nice one marvin"
	Addressed         // "Marvin, …", "ok so marvin can you …"
)

// Addresses says how surely text speaks to the one who has these names.
func Addresses(text string, names []string) Address {
	if !mayHold(text, names) {
		return Unnamed
	}
	best := Unnamed
	for _, m := range split(text).mentions(splitNames(names)) {
		best = max(best, m.address())
	}
	return best
}

func (m mention) address() Address {
	lead, tail := m.lead(), m.tail()
	switch {
	case m.name.tag && !m.declined:
		return Addressed
	case m.passesOnAQuestion():
		return Likely
	case m.declined:
		return SpokenOf
	case !opens(lead):
		return m.addressInside()
	case len(tail) == 0:
		return m.addressSetOff()
	case lead.at(len(lead) - 1).is(greeting):
		return Addressed
	case isPredicate(m.after):
		return SpokenOf
	case isRequest(m.after), tail.has(you | youVerb):
		return Addressed
	case m.name.is(ordinary) && tail[0].is(grammar|quantity): // "home in ten"
		return Unclear
	case len(m.before) == 0:
		return Addressed
	case m.name.is(ordinary):
		return Unclear
	}
	return Likely
}

// opens reports whether a name after these words still opens its clause.
func opens(lead words) bool {
	return !slices.ContainsFunc(lead, func(w word) bool { return !w.tag && !w.is(opener|greeting) })
}

// passesOnAQuestion finds "question for Marvin: …" and "вопрос к Марвину".
func (m mention) passesOnAQuestion() bool {
	question := func(w word) bool {
		return slices.Contains([]string{"question", "job", "task", "one", "вопрос", "вопросик", "задание", "задача"}, w.text)
	}
	lead := m.lead()
	previous := lead.at(len(lead) - 1)
	if m.declined && m.name.russian() {
		return len(m.after) > 1 && (question(previous) || question(lead.at(len(lead)-2)) || question(m.after[0]))
	}
	return previous.text == "for" && question(lead.at(len(lead)-2)) && isRequest(m.after)
}

// addressSetOff reads a name that has its clause to itself.
func (m mention) addressSetOff() Address {
	lead, aside := m.lead(), m.after.firstClause()
	rest := m.after[len(aside):]
	switch {
	case m.name.pause != comma:
	case aside.only(adverb|preposition) && len(rest) > 0 && !rest.asks() && isPredicate(rest): // "Марвин, кстати, говорит …"
		return SpokenOf
	case len(lead) == 0 && !opens(m.before) && m.after.at(0).is(finite) && !m.after.asks(): // "our bot, Marvin, says …"
		return Unclear
	}
	if len(lead) > 0 && len(m.after) == 0 && m.name.pause != questionMark && !lead.has(greeting) && !lead[0].tag { // "oh marvin"
		return Likely
	}
	return Addressed
}

// addressInside reads a name that has other words before it in its clause.
func (m mention) addressInside() Address {
	lead, tail := m.lead(), m.tail()
	previous := lead[len(lead)-1]
	switch {
	case m.name.is(ordinary):
		return Unclear
	case previous.is(greeting), !previous.is(preposition|takesPerson) && speaksToListener(tail):
		return Addressed
	case tail.only(please | interjection | courtesy | filler), opensClause(tail) && !isRequest(tail):
		return m.addressAtEnd()
	case isPredicate(m.after), previous.is(preposition | takesPerson | determiner | auxiliary), previous.is(wh) && !previous.russian(),
		previous.text == "or" || previous.text == "или":
		return SpokenOf
	case isRequest(m.after) && (!previous.is(subordinator) || !previous.russian()):
		return Addressed
	case previous.is(subordinator | wh | thing), !previous.russian() && (previous.is(verb|imperative|finite) || tail[0].is(particle)):
		return SpokenOf
	case previous.is(particle), tail.has(finite | behaves):
		return Unclear
	}
	return Likely
}

// opensClause finds a new sentence that was typed with no pause before it.
func opensClause(ws words) bool {
	return ws[0].is(subject) || slices.Contains([]string{"but", "its", "а", "но"}, ws[0].text)
}

// addressAtEnd reads a name that closes its clause with no comma before it.
func (m mention) addressAtEnd() Address {
	lead := m.lead()
	previous, earlier := lead[len(lead)-1], lead.at(len(lead)-2)
	switch {
	case m.endsItsSentence():
		return SpokenOf
	case previous.is(particle) && isRequest(lead): // "turn the lights on marvin", but "can we rely on marvin"
		return Likely
	case isRequest(lead) && len(lead) > 1, previous.is(courtesy) && isRequest(m.after):
		return Addressed
	case previous.text == "on", previous.text == "in", earlier.is(modal) && !earlier.is(negated): // "we should rename marvin"
		return Unclear
	}
	return Likely
}

// endsItsSentence reports whether the words before a closing name are not whole without it.
func (m mention) endsItsSentence() bool {
	lead := m.lead()
	previous, earlier := lead.at(len(lead)-1), lead.at(len(lead)-2)
	short := len(lead.skip(opener)) <= 2
	switch {
	case previous.text == "and", previous.text == "or", previous.text == "и", previous.text == "как":
		return true
	case previous.is(auxiliary): // "who is marvin", but "what should I do marvin"
		return short && !earlier.is(subject|thing|you) || earlier.is(thing) && previous.is(be) && !lead.has(wh)
	case previous.is(preposition) && lead.has(wh): // but "what is it made of marvin"
		stranded := lead.has(thing) && !lead.has(you) || previous.text == "like" && !earlier.is(you|subject) || earlier.text == "up"
		return !stranded
	case previous.russian() && previous.is(finite):
		return !lead.has(subject|you) && (previous.is(behaves) || !isRequest(lead))
	case previous.russian() && previous.is(wh|thing|object):
		return short && lead.has(wh|thing) && !lead.has(youVerb|imperative)
	case previous.is(takesPerson | subordinator): // but "what should we get marvin"
		return !earlier.is(subject|you) || !lead.has(wh)
	}
	return previous.is(preposition|determiner) || previous.endsIn("ing") && !previous.is(notVerb|courtesy) && !lead.has(wh|be)
}
