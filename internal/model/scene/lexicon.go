package scene

import (
	_ "embed" // the lexicon
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"gatebot/internal/model/translit"
	"gatebot/internal/recent"
)

// A class is a set of the things that a word may be.
type class uint64

// The classes in lexicon.txt, in its order.
const (
	you class = 1 << iota
	youAll
	me
	we
	they
	it
	what
	how
	where
	who
	anyone
	asks
	not
	and
	conditional
	small
	thanks
	laugh
	yes
	no
	praise
	hello
	please
	lookUp
	job
	chore
	need
	trouble
	world
	soon
	here
	machine
	kin
	firstName
	foreign

	// These come from a Russian word's ending.
	youVerb
	youAllVerb
	weVerb
	meVerb
	pastVerb
	infinitive
	imperative

	// These come from the scene.
	member
	assistant

	// Version 2 adds these. Those up to code are in lexicon2.txt.
	past
	reports
	day
	unit
	outing
	household
	feels
	code
	thirdVerb
	gerund
	adjective
	// inflected marks the assistant's name with an ending: Marvin's, Марвину.
	inflected

	grammar  = small<<1 - 1
	question = what | how | where | who
	person   = kin | firstName | member
)

// main returns the number of c's first class, or 64 if it has none.
func (c class) main() uint32 { return uint32(bits.TrailingZeros64(uint64(c))) }

// sections gives the class of each heading in the lexicon's files.
var sections = map[string]class{
	"you": you, "youAll": youAll, "me": me, "we": we, "they": they, "it": it, "what": what, "how": how, "where": where, "who": who,
	"anyone": anyone, "asks": asks, "not": not, "and": and, "if": conditional, "small": small, "thanks": thanks, "laugh": laugh,
	"yes": yes, "no": no, "praise": praise, "hello": hello, "please": please, "lookUp": lookUp, "job": job, "chore": chore,
	"need": need, "trouble": trouble, "world": world, "soon": soon, "here": here, "machine": machine, "kin": kin, "name": firstName,
	"foreign": foreign, "past": past, "reports": reports, "day": day, "unit": unit, "outing": outing, "household": household,
	"feels": feels, "code": code,
}

var (
	//go:embed lexicon.txt
	lexiconText string
	//go:embed lexicon2.txt
	lexicon2Text string
	//go:embed shortnames.txt
	shortNamesText string
)

// stemLen is how many letters stand for a word in all its forms.
const stemLen = 5

type dictionary struct {
	words, stems map[string]class
	// endings is indexed by their last byte.
	endings [256][]ending
	// sameName gives all the forms of a first name, for any one of them.
	sameName map[string][]string
	// members keeps the words of the names seen lately, since every scene of a chat has the same ones.
	members *recent.Map[[]string]
}

type ending struct {
	text  string
	class class
}

// lexicons has the dictionary of each feature version.
var lexicons = [FeatureVersion + 1]func() *dictionary{
	1: sync.OnceValue(func() *dictionary { return newDictionary(lexiconText, "", endings) }),
	2: sync.OnceValue(func() *dictionary {
		return newDictionary(lexiconText+lexicon2Text, shortNamesText, slices.Concat(endings, endings2))
	}),
}

func newDictionary(classes, shortNames string, endings []endingClass) *dictionary {
	d := &dictionary{words: make(map[string]class, 4096), stems: map[string]class{}, sameName: map[string][]string{}, members: recent.New[[]string](1000)}
	for _, e := range endings {
		for _, text := range e.of {
			last := text[len(text)-1]
			d.endings[last] = append(d.endings[last], ending{text, e.class})
		}
	}
	var c class
	for line := range strings.Lines(classes) {
		switch line[0] {
		case '#':
		case '[':
			c = sections[strings.Trim(line, "[]\n")]
		default:
			for w := range strings.FieldsSeq(line) {
				d.add(w, c)
			}
		}
	}
	for line := range strings.Lines(shortNames) {
		if line[0] != '#' {
			d.addName(strings.Fields(line))
		}
	}
	return d
}

// addName adds the forms of one first name.
func (d *dictionary) addName(forms []string) {
	for _, form := range forms {
		if called := calledAs(form); called != "" {
			forms = append(forms, called)
		}
		// A short one could be an English word: Ден is "den".
		if latin := translit.Styles[0].ToLatin(form); latin != form && len(latin) > 3 {
			forms = append(forms, latin)
		}
	}
	for _, form := range forms {
		if d.words[form]&^(person|foreign) == 0 {
			d.words[form] |= firstName
			d.sameName[form] = append(d.sameName[form], forms...)
		}
	}
}

func (d *dictionary) add(w string, c class) {
	if stem, ok := strings.CutSuffix(w, "*"); ok {
		d.stems[stem] |= c
		return
	}
	d.words[w] |= c
	if called := calledAs(w); called != "" && c == firstName {
		d.words[called] |= c
	}
}

// calledAs returns how a Russian name is called out, if that differs: Маш for Маша, and Оль for Оля.
func calledAs(name string) string {
	if stem, ok := strings.CutSuffix(name, "а"); ok {
		return stem
	}
	if stem, ok := strings.CutSuffix(name, "я"); ok {
		return stem + "ь"
	}
	return ""
}

type endingClass struct {
	class class
	of    []string
}

var endings = []endingClass{
	{youVerb, []string{"шь", "шься"}},
	{youAllVerb, []string{"ете", "ите", "йте", "ьте", "тесь"}},
	{weVerb, []string{"аем", "яем", "уем", "дем", "емся", "имся"}},
	{meVerb, []string{"аю", "яю", "усь", "юсь", "жу", "шу", "чу", "ду", "лю"}},
	{pastVerb, []string{"ал", "ил", "ел", "ял", "ала", "ила", "ела", "яла", "али", "или", "ели", "лся", "лась", "лись"}},
	{infinitive, []string{"ать", "ить", "еть", "ять", "уть", "ться"}},
	{imperative, []string{"ай", "яй", "уй", "ань", "авь", "ери", "ни", "жи", "ди"}},
}

// endings2 is what version 2 adds.
var endings2 = []endingClass{
	{past, []string{"ed", "ыл", "ыла", "ыли", "ул", "ула", "ули", "ало", "ило", "лось"}},
	{gerund, []string{"ing"}},
	{thirdVerb, []string{"ает", "яет", "ует", "еет", "дет", "жет", "чет", "ит", "ают", "яют", "уют", "дут", "ят", "тся"}},
	{adjective, []string{"ый", "ий", "ая", "ое", "ые", "ую", "ого", "ых", "ful", "ous", "ive", "able", "est"}},
}

func (d *dictionary) classOf(w string) class {
	c, listed := d.words[w]
	inLatin := w[0] < utf8.RuneSelf
	// "Red" and "king" have no ending.
	if c&(grammar|person) != 0 || inLatin && (listed || len(w) < 5) {
		return c
	}
	if !listed && !inLatin {
		c = d.stems[prefix(w, stemLen)]
	}
	for _, e := range d.endings[w[len(w)-1]] {
		if len(w) > len(e.text) && inLatin == (e.text[0] < utf8.RuneSelf) && strings.HasSuffix(w, e.text) {
			return c | e.class
		}
	}
	return c
}

// prefix returns the first n letters of w.
func prefix(w string, n int) string {
	for i := range w {
		if n--; n < 0 {
			return w[:i]
		}
	}
	return w
}
