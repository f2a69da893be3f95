package scene

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"gatebot/channels"
)

// This file has the n-grams and cues that feature version 2 adds.

// A form is what a sentence does, to judge by its opening and its end. Later
// ones are more like a request.
type form uint32

const (
	fragment  form = iota // "red tap under the sink"
	statement             // "my bus gets in at six"
	personal              // "are you coming?"
	order                 // "find a hotel"
	query                 // "when is sunset"
	forms
)

// filler is what may come before the word that gives a sentence its form.
const filler = person | assistant | hello | and | youAll | yes | laugh | please | thanks

func formOf(sentence []word) form {
	var classes, opening class
	opened := false
	for _, w := range sentence {
		classes |= w.class
		if !opened && w.class&filler == 0 && w.kind != emoji {
			opening, opened = w.class, true
		}
	}
	isQuestion := sentence[len(sentence)-1].pause == '?' || opening&(question|asks|anyone) != 0
	switch {
	case isQuestion && classes&(you|youVerb) != 0 && classes&(lookUp|job|need) == 0:
		return personal
	case isQuestion:
		return query
	case opening&(lookUp|job|chore|imperative) != 0:
		return order
	case classes&(me|we|they|you|asks|past|pastVerb|meVerb|weVerb|thirdVerb) != 0:
		return statement
	}
	return fragment
}

func (t *reading) sentences() iter.Seq[[]word] {
	return func(yield func([]word) bool) {
		start := 0
		for i, w := range t.words {
			if w.endsSentence() || i == len(t.words)-1 {
				if !yield(t.words[start : i+1]) {
					return
				}
				start = i + 1
			}
		}
	}
}

// point returns the sentence that is most like a request, and the longest of
// those. The story around a question would otherwise drown it.
func (t *reading) point() reading {
	var best []word
	var bestForm form
	for sentence := range t.sentences() {
		if f := formOf(sentence); f > bestForm || f == bestForm && len(sentence) > len(best) {
			best, bestForm = sentence, f
		}
	}
	return reading{words: best}
}

// appendFormGrams pairs each word with its sentence's form, since "rain" in a
// question is a sign of a request and in a statement is none. It also adds what
// stands around the assistant's name.
func (t *reading) appendFormGrams(g []uint32) []uint32 {
	for sentence := range t.sentences() {
		f := pair(seedForm, uint32(formOf(sentence)))
		g = append(g, f, pair(f, uint32(min(len(sentence), 12)/2)))
		for i, w := range sentence {
			h, _ := w.token()
			g = append(g, pair(f, h), pair(f+seedClass, w.class.main()))
			if w.class&assistant != 0 {
				g = appendNeighbours(g, sentence, i)
			}
		}
	}
	return g
}

// outline returns n-grams in which a word of substance counts only as its class.
// Requests are richer in rare words than chatter is, so a reader of the words
// themselves takes any learned remark for one.
func (t *reading) outline() []uint32 {
	if len(t.words) == 0 {
		return nil
	}
	g := make([]uint32, 0, 4*len(t.words)+8)
	form := pair(seedForm, uint32(formOf(t.words)))
	opening, last1, last2 := form, form, form
	for i, w := range t.words {
		h, spelt := w.token()
		if spelt && w.class&(grammar|please|lookUp|job|need) == 0 {
			h = pair(seedClass, w.class.main())
		}
		g = append(g, pair(form, h), pair(last1, h), pair(pair(last2, last1), h))
		if i < 4 {
			opening = pair(opening, h)
			g = append(g, opening, opening)
		}
		last1, last2 = h, last1
	}
	end := pair(form+seedClosing, uint32(count(t.words[len(t.words)-1].pause == '?')))
	return append(g, form, pair(form, uint32(min(len(t.words), 20)/3)), pair(seedClosing, last1), end)
}

func appendNeighbours(g []uint32, sentence []word, name int) []uint32 {
	for i := max(0, name-2); i < min(len(sentence), name+4); i++ {
		w, place := sentence[i], pair(seedNeighbour, uint32(i-name))
		h, spelt := w.token()
		g = append(g, pair(place, h), pair(place+1, w.class.main()), pair(place+2, uint32(w.pause)))
		if spelt { // the last letter tells "finds" and "нашла" from "find" and "найди"
			last, _ := utf8.DecodeLastRuneInString(w.text)
			g = append(g, pair(place+3, uint32(last)))
		}
	}
	return g
}

// sentences describes the message's sentences, and the classes of word that version 2 adds.
func (v *cues) sentences(m, point *reading) {
	var has [forms]bool
	var last form
	for sentence := range m.sentences() {
		last = formOf(sentence)
		has[last] = true
	}
	v.flag(has[:]...)
	v.flag(last >= personal)
	var inPoint class
	for _, w := range point.words {
		inPoint |= w.class
	}
	for _, c := range [...]class{you | youVerb, me | meVerb, we | weVerb, they, it, person, past | pastVerb} {
		v.flag(inPoint&c != 0)
	}
	for c := past; c <= inflected; c <<= 1 {
		v.flag(m.classes&c != 0)
	}
	v.add(amount(len(point.words)))
}

// naming describes the words on either side of the assistant's name.
func (v *cues) naming(m *reading) {
	var before, after word
	i := slices.IndexFunc(m.words, func(w word) bool { return w.class&assistant != 0 })
	if i > 0 {
		before = m.words[i-1]
	}
	if i >= 0 && i+1 < len(m.words) {
		after = m.words[i+1]
	}
	v.flag(i == 0, i >= 0 && i == len(m.words)-1, i >= 0 && m.words[i].pause != 0, before.pause != 0,
		before.class&filler != 0, before.class&(small|asks|reports) != 0,
		after.class&(question|lookUp|job|imperative|please|you) != 0, after.class&asks != 0,
		after.class&(reports|past|pastVerb|thirdVerb) != 0, after.class&(me|we|it|they) != 0, after.class&(small|not|soon) != 0,
		after.class&grammar == 0 && strings.HasSuffix(after.text, "s"), before.class&(adjective|praise|and|me|we) != 0)
}

// dialogue describes how personal the talk has been.
func (v *cues) dialogue(c *setting) {
	var turns, withYou, withMe, questions, changes int
	speaker := c.message.Sender
	for i := range slices.Backward(c.turns) {
		t := &c.turns[i]
		if t.Role != channels.Person || t.back > 6 {
			continue
		}
		turns++
		withYou += count(t.classes&(you|youVerb) != 0)
		withMe += count(t.classes&(me|meVerb) != 0)
		questions += count(t.asks)
		// Turns that go back and forth between the sender and others.
		changes += count(t.Sender != speaker && (t.Sender == c.message.Sender || speaker == c.message.Sender))
		speaker = t.Sender
	}
	for _, n := range [...]int{withYou, withMe, questions, changes} {
		v.add(float32(n) / float32(turns+1))
	}
}

func count(on bool) int {
	if on {
		return 1
	}
	return 0
}
