package scene

import (
	"slices"
	"strings"
	"sync"

	"gatebot/channels"
)

// A reader reads the turns of one scene.
type reader struct {
	version int
	lexicon *dictionary
	// The words of the names of the sender, of the other members and of the assistant, each sorted.
	sender, others, assistant []string
	// words, texts and turns hold all that it has read.
	words []word
	texts []splitText
	turns []reading
	// hashes is scratch space.
	hashes []uint32
}

type splitText struct {
	text  string
	words []word
}

// readers keeps their arrays, which would be most of what a decision allocates.
var readers = sync.Pool{New: func() any { return new(reader) }}

// newReader returns a reader whose readings last until it is put back in readers.
func newReader(s *Scene, version int) *reader {
	r := readers.Get().(*reader)
	*r = reader{version: version, lexicon: lexicons[version](), others: r.others[:0], words: r.words[:0], texts: r.texts[:0], turns: r.turns[:0], hashes: r.hashes}
	r.sender = r.memberWords(s.Message.Sender)
	for _, name := range s.Members {
		r.others = append(r.others, r.memberWords(name)...)
	}
	inName := person | foreign
	if version >= 2 {
		inName |= machine | day // it may be called Bot, or Friday
	}
	for _, name := range s.Assistant {
		r.assistant = r.appendName(r.assistant, name, inName)
	}
	slices.Sort(r.others)
	slices.Sort(r.assistant)
	r.others = slices.Compact(r.others)
	return r
}

// wordsOf returns a text's words with their classes, which the caller must not
// change. A turn is read for its language and again for its features, but split once.
func (r *reader) wordsOf(text string) []word {
	if i := slices.IndexFunc(r.texts, func(t splitText) bool { return t.text == text }); i >= 0 {
		return r.texts[i].words
	}
	start := len(r.words)
	r.words = split(r.words, text)
	words := r.words[start:]
	for i := range words {
		r.classify(&words[i])
	}
	r.texts = append(r.texts, splitText{text, words})
	return words
}

// A reading is a turn, word by word. The zero value stands for a turn that is not there.
type reading struct {
	Turn
	words []word
	// classes is all that its words are.
	classes class
	// back is how many messages ago it came: 1 for the one before the message.
	back int
	// calls is what the word is that it opens or closes with as a form of address.
	calls class
	// callsSender says that it is meant for the sender of the scene's message.
	callsSender bool
	// asks says that it has a question mark.
	asks bool
}

// maxWords bounds the work for a long turn, of which the two ends are read.
const maxWords = 60

func (r *reader) read(t Turn) reading {
	words := r.wordsOf(t.Text)
	if len(words) > maxWords {
		words = slices.Concat(words[:maxWords*2/3], words[len(words)-maxWords/3:])
	}
	out := reading{Turn: t, words: words}
	for i, w := range words {
		out.classes |= w.class
		out.asks = out.asks || w.pause == '?'
		if w.class&(person|assistant) != 0 && isAddress(words, i) {
			out.calls |= w.class
			out.callsSender = out.callsSender || r.isMember(w, r.sender)
		}
	}
	return out
}

func (r *reader) classify(w *word) {
	if w.kind == letters {
		w.class = r.lexicon.classOf(w.text)
	}
	switch {
	case w.kind == number || w.kind == link || w.kind == emoji:
	case w.kind == tag && (w.text == "everyone" || w.text == "here" || w.text == "all"):
		w.kind, w.text, w.class = letters, "everyone", youAll
	case r.assistantClass(*w) != 0:
		w.class = r.assistantClass(*w)
	case w.kind == tag && strings.HasSuffix(w.text, "bot"):
		w.class = machine
	case w.kind == tag || r.isMember(*w, r.others) || r.isMember(*w, r.sender):
		w.class = member | w.class&kin
	}
	if w.class&(grammar|member|assistant) == 0 && w.kind != link && w.kind != emoji {
		w.stem = hash(seedStem, prefix(w.text, stemLen-1))
	}
}

// isAddress reports whether the name at words[i] stands where a form of address does.
func isAddress(words []word, i int) bool {
	opens := i == 0 || words[i-1].pause != 0 || i == 1 && words[0].class&(hello|thanks|yes|no|laugh|and|praise) != 0
	closes := i == len(words)-1 || words[i].pause != 0 || words[i+1].kind == emoji
	return words[i].kind == tag || opens && (closes || i <= 1) || closes && words[i-1].class&small == 0
}

func (t *reading) exists() bool { return t.back > 0 }

// toPerson reports whether the turn is plainly meant for one of the people.
func (t *reading) toPerson() bool { return t.calls&person != 0 || t.To != "" && t.To != t.Sender }

// A setting is the turns that bear on a message.
type setting struct {
	message reading
	turns   []reading
	// answer is the assistant's last turn, and request is the one that it answers.
	answer, request *reading
	// own is the sender's last turn, other is the last by another person, and
	// call is the last in which a person spoke to the sender.
	own, other, call *reading
}

func (s *Scene) setting(r *reader) *setting {
	none := &reading{}
	r.turns = slices.Grow(r.turns, len(s.Recent))[:len(s.Recent)]
	c := &setting{message: r.read(s.Message), turns: r.turns, answer: none, request: none, own: none, other: none, call: none}
	c.message.To = s.addressee(s.Message)
	back := 0
	for i, turn := range slices.Backward(s.Recent) {
		back += 1 + min(max(0, turn.Skipped), 1000)
		t := &c.turns[i]
		*t = r.read(turn)
		t.back, t.To = back, s.addressee(turn)
		t.callsSender = t.callsSender || t.To != "" && t.To == s.Message.Sender
		c.place(t)
	}
	return c
}

// addressee returns t.To unless that is the assistant.
func (s *Scene) addressee(t Turn) string {
	isAssistant := func(e Turn) bool { return e.Role == channels.Assistant && e.Sender == t.To }
	if t.To == "" || slices.ContainsFunc(s.Recent, isAssistant) || s.ReplyTo != nil && isAssistant(*s.ReplyTo) {
		return ""
	}
	return t.To
}

// place gives t any part that no later turn has taken.
func (c *setting) place(t *reading) {
	take := func(part **reading) {
		if !(*part).exists() {
			*part = t
		}
	}
	switch {
	case t.Role == channels.Assistant:
		take(&c.answer)
		return
	case t.Role == channels.Bot:
		return
	case t.Sender == c.message.Sender:
		take(&c.own)
	default:
		take(&c.other)
		if t.callsSender {
			take(&c.call)
		}
	}
	if a := c.answer; a.exists() && (a.To == t.Sender || a.To == "" && !t.toPerson() && len(t.words) > 0) {
		take(&c.request)
	}
}
