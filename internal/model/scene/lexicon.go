package scene

import (
	_ "embed" // the lexicon
	"math/bits"
	"strings"
	"sync"
	"unicode/utf8"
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

	classCount = iota

	grammar  = small<<1 - 1
	question = what | how | where | who
	person   = kin | firstName | member
)

// main returns the number of c's first class, or 64 if it has none.
func (c class) main() uint32 { return uint32(bits.TrailingZeros64(uint64(c))) }

//go:embed lexicon.txt
var lexiconText string

// stemLen is how many letters stand for a word in all its forms.
const stemLen = 5

type dictionary struct {
	words, stems map[string]class
	// endings is indexed by their last byte.
	endings [256][]ending
}

type ending struct {
	text  string
	class class
}

var lexicon = sync.OnceValue(func() *dictionary {
	d := &dictionary{words: make(map[string]class, 2500), stems: map[string]class{}}
	for _, e := range endings {
		for _, text := range e.of {
			last := text[len(text)-1]
			d.endings[last] = append(d.endings[last], ending{text, e.class})
		}
	}
	var c class
	for line := range strings.Lines(lexiconText) {
		switch line[0] {
		case '#':
		case '[':
			c = max(1, c<<1)
		default:
			for w := range strings.FieldsSeq(line) {
				d.add(w, c)
			}
		}
	}
	return d
})

func (d *dictionary) add(w string, c class) {
	if stem, ok := strings.CutSuffix(w, "*"); ok {
		d.stems[stem] |= c
		return
	}
	d.words[w] |= c
	// Маша is called as Маш, and Оля as Оль.
	if stem, ok := strings.CutSuffix(w, "а"); ok && c == firstName {
		d.words[stem] |= c
	}
	if stem, ok := strings.CutSuffix(w, "я"); ok && c == firstName {
		d.words[stem+"ь"] |= c
	}
}

var endings = []struct {
	class class
	of    []string
}{
	{youVerb, []string{"шь", "шься"}},
	{youAllVerb, []string{"ете", "ите", "йте", "ьте", "тесь"}},
	{weVerb, []string{"аем", "яем", "уем", "дем", "емся", "имся"}},
	{meVerb, []string{"аю", "яю", "усь", "юсь", "жу", "шу", "чу", "ду", "лю"}},
	{pastVerb, []string{"ал", "ил", "ел", "ял", "ала", "ила", "ела", "яла", "али", "или", "ели", "лся", "лась", "лись"}},
	{infinitive, []string{"ать", "ить", "еть", "ять", "уть", "ться"}},
	{imperative, []string{"ай", "яй", "уй", "ань", "авь", "ери", "ни", "жи", "ди"}},
}

func (d *dictionary) classOf(w string) class {
	c, listed := d.words[w]
	if w[0] < utf8.RuneSelf || c&(grammar|person) != 0 {
		return c
	}
	if !listed {
		c = d.stems[prefix(w, stemLen)]
	}
	for _, e := range d.endings[w[len(w)-1]] {
		if len(w) > len(e.text) && strings.HasSuffix(w, e.text) {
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
