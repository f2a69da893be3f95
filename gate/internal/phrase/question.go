package phrase

import (
	"slices"
	"strings"
)

// A Question is what the end of the assistant's post leaves open.
type Question uint8

// The questions.
const (
	NoQuestion Question = iota // or one that is only polite: "Anything else?"
	Offer                      // "Shall I book it?"
	Needed                     // "Which city?"
)

var (
	closing = newPattern("closing", `(?:^| )%s(?: |$)`)
	offer   = newPattern("offer", `^%s(?: |$)`)
)

// LeavesOpen reads the question that post ends with, past any quotes, Markdown and emoji.
func LeavesOpen(post string) Question {
	if tail := post[len(strings.TrimRightFunc(post, func(r rune) bool { return !inWord(r) })):]; !strings.ContainsAny(tail, "?？") {
		return NoQuestion
	}
	for ws := split(post); ws.at(len(ws)-1).pause == questionMark; {
		question := lastSentence(ws)
		ws = ws[:len(ws)-len(question)]
		choice := slices.ContainsFunc(question, func(w word) bool { return w.text == "or" || w.text == "или" })
		switch question = question.skip(opener); {
		case closing.matches(question) && (!choice || closing.matches(question.firstClause())):
			// The sentence before it may be a real question.
		case !choice && (offer.matches(question) || question.at(0).is(infinitive)):
			return Offer
		default:
			return Needed
		}
	}
	return NoQuestion
}

func lastSentence(ws words) words {
	if len(ws) == 0 {
		return nil
	}
	return ws[len(ws)-1-len(ws[:len(ws)-1].since(fullStop)):]
}

// IsExclamation reports whether text is nothing but "ugh", "lol" and their like.
func IsExclamation(text string) bool {
	ws := split(text)
	return len(ws) > 0 && ws.only(interjection)
}

// TakesUp reports whether text plainly accepts, refuses or amends the offer that post ends with.
func TakesUp(post, text string) bool {
	ws := split(text)
	return len(ws) == 0 || ws.has(please|quantity) || ws.firstClause().has(yesNo) || accepts.matches(ws) ||
		ws.skip(opener).at(0).is(request) || sharedTopics(lastSentence(split(post)), ws) > 0
}

var (
	accepts   = newPattern("accepts", `(?:^| )%s(?: |$)`)
	continues = newPattern("continues", `^%s(?: |$)`)
)

// Continues reports whether text leans on what was just said: "and in Python?".
func Continues(text string) bool { return continues.matches(split(text)) }

// topicLen is how many letters stand for a word in all its forms.
const topicLen = 4

// sharedTopics counts the words of substance that a and b have in common.
func sharedTopics(a, b words) int {
	topics := func(ws words) map[string]bool {
		set := map[string]bool{}
		for _, w := range ws.without(grammar | link) {
			if letters := []rune(strings.TrimSuffix(w.text, "s")); len(letters) > 2 {
				set[string(letters[:min(len(letters), topicLen)])] = true
			}
		}
		return set
	}
	inA, n := topics(a), 0
	for topic := range topics(b) {
		if inA[topic] {
			n++
		}
	}
	return n
}
