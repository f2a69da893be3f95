package phrase

import (
	"strings"

	"gatebot/internal/model/scene"
)

// AddressesPerson says how surely text opens or closes by calling one of the
// people in a chat. members are their names; kin and common first names count too.
func AddressesPerson(text string, members []string) Address {
	return split(text).addressesPerson(members)
}

func (ws words) addressesPerson(members []string) Address {
	first := len(ws) - len(ws.skip(opener|greeting))
	if first == len(ws) {
		return Unnamed
	}
	if isPerson(ws[first], members) {
		m := ws.mention(first, first+1)
		switch {
		case len(m.tail()) > 0 && isPredicate(m.after):
			return SpokenOf
		case isRequest(m.after.skip(please)), m.after.firstClause().has(you | youVerb), m.name.tag && len(m.after) > 0:
			return Addressed
		case len(m.after) == 0 && m.name.pause == questionMark:
			return Addressed
		case m.name.pause != noPause && len(m.after) > 1:
			return Likely
		}
	}
	if last := len(ws) - 1; last > first && isPerson(ws[last], members) {
		// "look at this, Dan" calls him, and "remind Dan" does not.
		previous, sentence := ws[last-1], ws[:last-1].since(fullStop)
		if (previous.pause == comma || previous.is(thing|you|youVerb)) && isRequest(ws[last-1-len(sentence):last]) && !isPerson(previous, members) {
			return Likely
		}
	}
	return Unnamed
}

// isPerson reports whether w is what a person may be called by.
func isPerson(w word, members []string) bool {
	if w.tag || w.is(kin) {
		return true
	}
	firstName := scene.IsFirstName(w.text) || scene.IsFirstName(strings.ReplaceAll(w.text, "э", "е")) // Дэн is also written Ден
	return !w.is(grammar|imperative) && (firstName || memberForm(w, members) == callingForm)
}

// memberForm says which form of a member's first name w is, if any.
func memberForm(w word, members []string) form {
	best := otherWord
	for _, member := range members {
		member = strings.TrimLeftFunc(fold(member), func(r rune) bool { return !inWord(r) })
		if name := member[:wordLen(member)]; name != "" {
			best = max(best, formOf(w, name))
		}
	}
	return best
}
