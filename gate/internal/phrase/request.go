package phrase

import "slices"

// A Request is the shape of a message that anyone, or any program, could act on.
type Request uint8

// The requests.
const (
	NoRequest Request = iota
	Order             // "turn off the lights"
	Query             // "is the door locked?"
)

// Requests says whether text is an order or a question that is put to no person. members are the people's names.
func Requests(text string, members []string) Request {
	all := split(text)
	ws := all.skip(opener | greeting)
	if speaksToListener(ws) && ws[0].is(modal) { // "can you"
		ws = ws[2:].skip(please)
	}
	switch {
	case len(ws) == 0, ws.has(you | youVerb | interjection), all.addressesPerson(members) >= Likely:
		return NoRequest
	case isOrder(ws):
		return Order
	case ws.asks() && len(ws) > 1 && !slices.ContainsFunc(ws, func(w word) bool { return isPerson(w, members) }):
		return Query
	}
	return NoRequest
}

// isOrder also knows a verb that is not listed, by its ending or by the object after it.
func isOrder(ws words) bool {
	first, second := ws[0], ws.at(1)
	switch {
	case second.is(finite | auxiliary): // "deploy went fine"
		return false
	case first.is(request | remedy):
		return true
	case first.is(grammar|finite|infinitive|opinion|kin|chore|verb|quantity) || len(ws) == 1 || first.pause != noPause || ws.has(finite|subject):
		return false
	case first.russian():
		return first.endsIn("ти", "ди", "ни", "чи", "жи", "ши", "ри", "ви", "си", "ай", "яй", "уй", "авь") && !first.is(notVerb) && !ws.asks()
	}
	return !first.endsIn("ing", "ed") && (second.is(determiner|particle) || second.text == "back")
}
