package phrase

import (
	"slices"
	"strings"
)

// A Hush says how much a message needs its setting to count as a call for quiet.
type Hush uint8

// The hushes, from the weakest.
const (
	NoHush Hush = iota
	// IfAddressed is one only if it is addressed to the assistant: "stop".
	IfAddressed
	// IfNext is also one right after the assistant's post: "shut up".
	IfNext
	// IfNear is also one a few messages after it: "I wasn't asking you".
	IfNear
	// Named is one in any setting, as it says whom it is for: "not you marvin".
	Named
)

// A hush opens a clause or follows the name, and ends where its clause does or an explanation begins.
const hushFrame = `^((?:<wouldYou> )?%s(?: <while>)*)(?:$| [,@]| <explanation>(?: |$))`

var (
	hushPatterns = map[Hush]pattern{
		IfNear: newPattern("notAsked", hushFrame), IfNext: newPattern("beQuiet", hushFrame), IfAddressed: newPattern("stop", hushFrame),
	}
	complaint  = newPattern("complaint", `(?:^| )%s(?: |$)`)
	correction = newPattern("correction", `^%s(?: |$)`)
	disbelief  = newPattern("disbelief", `(?:^| )%s(?: |$)`)
)

// maxHushWords is the length past which a message is about something else.
const maxHushWords = 30

// Hushes says whether text tells the assistant to be quiet, or that it was not
// asked. One that also asks it for something does not. names are the
// assistant's, and members those of the people in the chat.
func Hushes(text string, names, members []string) Hush {
	ws := split(quietSigns.Replace(text))
	if len(ws) > maxHushWords {
		return NoHush
	}
	parts := hushParts(ws, splitNames(names), members)
	found, named := NoHush, false
	var others []words
	for i := 0; i < len(parts); i++ {
		kind, length := hushAt(parts[i:])
		if kind == NoHush {
			if parts[i].text == theName {
				named = named || !isSpokenOf(parts, i)
			} else if clause := clauseAt(parts, i); len(clause) > 0 {
				others, i = append(others, clause), i+len(clause)-1
			}
			continue
		}
		found = max(found, kind)
		named = named || slices.ContainsFunc(parts[i:i+length], func(w word) bool { return w.text == theName })
		i += length - 1
	}
	if found == NoHush || meansSomethingElse(found, named, others) || !named && callsPerson(parts) || found < IfNear && disbelief.matches(ws) {
		return NoHush
	}
	switch {
	case named:
		return Named
	case found == IfNext && (len(others) > 0 || inFun(text)):
		return IfAddressed
	}
	return found
}

// MayName is a quick test that every Named hush passes.
func MayName(text string, names []string) bool {
	folded := fold(text)
	return strings.Contains(folded, "bot") || strings.Contains(folded, "бот") || mayHold(text, names)
}

var quietSigns = strings.NewReplacer("🤫", " shh, ", "🤐", " shh, ", "🔇", " shh, ")

// inFun finds the laughter or surprise with which friends say "shut up".
func inFun(text string) bool {
	text = fold(text)
	return strings.ContainsAny(text, "😂🤣😭😍😱") ||
		slices.ContainsFunc([]string{"?!", "haha", "lol", "lmao", "omg", "хах"}, func(sign string) bool { return strings.Contains(text, sign) })
}

// What stands for the assistant's name, a person's and a pause, in a hush's pattern.
const (
	theName  = "@"
	aPerson  = "%"
	thePause = ","
)

// hushParts rewrites a message for the patterns: with no fillers, and with
// theName, aPerson and thePause as words.
func hushParts(ws words, names []words, members []string) words {
	var parts words
	for i := 0; i < len(ws); i++ {
		w := ws[i]
		switch length, _ := ws.nameAt(i, names); {
		case w.quoted:
			parts = append(parts, word{text: "(quote)"})
		case length > 0 || w.is(machine):
			i += max(length, 1) - 1
			parts = append(parts, word{text: theName})
		case isPerson(w, members) || memberForm(w, members) == declinedForm:
			parts = append(parts, word{text: aPerson})
		case w.text == "and" || w.text == "и":
			parts = append(parts, word{text: thePause})
		case !w.is(filler) || w.text == "no" && slices.Contains([]string{"one", "ones", "more", "need"}, ws.at(i+1).text):
			parts = append(parts, w)
		}
		if ws[i].pause != noPause && len(parts) > 0 && parts[len(parts)-1].text != thePause {
			parts = append(parts, word{text: thePause})
		}
	}
	return parts
}

// hushAt returns the kind of hush that opens parts, and how many of them it takes.
func hushAt(parts words) (Hush, int) {
	text := parts.String()
	for _, kind := range []Hush{IfNear, IfNext, IfAddressed} {
		if match := hushPatterns[kind].find(text); match != nil {
			length := strings.Count(match[1], " ") + 1
			if parts[length-1].text == theName && isSpokenOf(parts, length-1) {
				break
			}
			return kind, length
		}
	}
	return NoHush, 0
}

func clauseAt(parts words, i int) words {
	rest := parts[i:]
	if end := slices.IndexFunc(rest, func(w word) bool { return w.text == theName || w.text == thePause }); end >= 0 {
		return rest[:end]
	}
	return rest
}

// isSpokenOf finds "marvin is right" in "shut up, marvin is right".
func isSpokenOf(parts words, name int) bool {
	kind, _ := hushAt(parts[name+1:])
	clause := clauseAt(parts, name+1)
	return kind == NoHush && len(clause) > 0 && isPredicate(clause)
}

// meansSomethingElse reads the clauses around a hush, which may turn it to a
// person, or make it the start of a request or a correction.
func meansSomethingElse(found Hush, named bool, others []words) bool {
	turned := false // to a person, who gets the rest
	for _, clause := range others {
		switch toPerson := clause[0].text == aPerson; {
		case toPerson && len(clause) == 1 && !named:
			return true
		case toPerson || turned:
			turned = true
		case clause.has(request) && isRequest(clause), speaksToListener(clause):
			return true
		case found < IfNear && isRequest(clause) && !clause.has(you|youVerb|subject) && !clause[0].is(chore): // "stop, what time is it"
			return true
		case found == IfAddressed && !complaint.matches(clause), found < IfNear && correction.matches(clause):
			return true // "stop, I meant Tuesday"
		}
	}
	return false
}

// callsPerson finds "Dan nobody asked you" and "nobody asked you Dan".
func callsPerson(parts words) bool {
	i := slices.IndexFunc(parts, func(w word) bool { return w.text == aPerson })
	return i == 0 || i > 0 && parts[i-1].is(you)
}

// IsThumbsDown reports whether a reaction is 👎, in any skin tone.
func IsThumbsDown(emoji string) bool { return strings.HasPrefix(emoji, "👎") }
