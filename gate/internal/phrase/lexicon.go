package phrase

import (
	_ "embed" // the word lists and the patterns
	"strings"
	"sync"
	"unicode"
)

// A class is a set of the things that a word may be. words.txt describes them.
type class uint64

const (
	greeting class = 1 << iota
	opener
	courtesy
	interjection
	filler
	please
	yesNo
	you
	subject
	thing
	object
	determiner
	preposition
	particle
	subordinator
	wh
	be
	have
	do
	modal
	negated
	adverb
	remark
	request
	chore
	remedy
	takesPerson
	verb
	finite
	behaves
	notVerb
	opinion
	need
	kin
	machine
	ordinary
	hedge
	feeling
	quantity
	common

	// These come from a word's form.
	youVerb
	infinitive
	link

	auxiliary  = be | have | do | modal
	imperative = request | chore
	// grammar is the words that say nothing of what a message is about.
	grammar = greeting | opener | courtesy | interjection | filler | please | yesNo | you | subject | thing | object |
		determiner | preposition | particle | subordinator | wh | auxiliary | adverb | need | hedge | common
)

var classNames = map[string]class{
	"greeting": greeting, "opener": opener, "courtesy": courtesy, "interjection": interjection, "filler": filler,
	"please": please, "yesNo": yesNo, "you": you, "subject": subject, "thing": thing, "object": object,
	"determiner": determiner, "preposition": preposition, "particle": particle, "subordinator": subordinator,
	"wh": wh, "be": be, "have": have, "do": do, "modal": modal, "negated": negated, "adverb": adverb, "remark": remark,
	"request": request, "chore": chore, "remedy": remedy, "takesPerson": takesPerson, "verb": verb, "finite": finite, "behaves": behaves,
	"notVerb": notVerb, "opinion": opinion, "need": need, "kin": kin, "machine": machine, "ordinary": ordinary,
	"hedge": hedge, "feeling": feeling, "quantity": quantity, "common": common,
}

var (
	//go:embed words.txt
	wordsFile string
	//go:embed patterns.txt
	patternsFile string
)

// sections returns the lines under each [heading] of a data file.
func sections(file string) map[string][]string {
	all := map[string][]string{}
	var heading string
	for line := range strings.Lines(file) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[' && strings.HasSuffix(line, "]"):
			heading = line[1 : len(line)-1]
		default:
			all[heading] = append(all[heading], line)
		}
	}
	return all
}

// lexicon holds the words and stems of words.txt.
var lexicon = sync.OnceValue(func() map[string]class {
	classes := map[string]class{}
	for name, lines := range sections(wordsFile) {
		for w := range strings.FieldsSeq(strings.Join(lines, " ")) {
			classes[w] |= classNames[name]
		}
	}
	return classes
})

func classOf(w word) class {
	c := lexicon()[w.text]
	switch {
	case isLink(w.text):
		return link
	case unicode.IsDigit(rune(w.text[0])):
		return quantity
	case c&(grammar&^common) != 0:
		return c
	case w.russian():
		return c | russianClass(w, c)
	}
	return c | englishClass(w, c)
}

// englishClass finds the forms in -s and -ed of the listed verbs.
func englishClass(w word, listed class) class {
	if listed&(notVerb|verb|imperative) != 0 {
		return 0
	}
	for _, form := range [][2]string{{"s", ""}, {"es", ""}, {"ies", "y"}, {"d", ""}, {"ed", ""}, {"ied", "y"}} {
		if stem, ok := strings.CutSuffix(w.text, form[0]); ok && len(stem) > 1 {
			if base := lexicon()[stem+form[1]]; base&(verb|imperative|takesPerson) != 0 {
				return finite | base&takesPerson
			}
		}
	}
	return 0
}

// russianClass reads a word's ending. A noun can end like a verb, so the common ones are listed.
func russianClass(w word, listed class) class {
	switch singular := strings.Replace(w.text, "те", "", 1); {
	case listed&(notVerb|imperative) != 0:
		return 0
	case w.endsIn("те", "тесь") && lexicon()[singular]&imperative != 0:
		return chore // the plural is for people more often than for the assistant
	case w.endsIn("шь", "шься"):
		return youVerb
	case w.endsIn("ать", "ять", "еть", "ить", "уть", "ыть", "ться", "йти", "ести", "очь"):
		return infinitive
	case !w.endsIn("ет", "ит", "ется", "ится", "ал", "ял", "ел", "ил", "ул", "ыл", "лся", "ала", "яла", "ела", "ила", "ула", "ыла", "шла", "гла", "лась"):
		return 0
	}
	for i := range w.text {
		if lexicon()[w.text[:i]+"*"]&behaves != 0 {
			return finite | behaves
		}
	}
	return finite
}
