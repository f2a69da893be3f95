package scene

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"gatebot/channels"
)

// A reader reads the turns of one scene.
type reader struct {
	lexicon *dictionary
	// The words of the names of the sender, of the other members and of the assistant.
	sender, others, assistant []string
	// words and turns hold all that it has read.
	words []word
	turns []reading
}

// readers keeps their arrays, which would be most of what a decision allocates.
var readers = sync.Pool{New: func() any { return new(reader) }}

// newReader returns a reader whose readings last until it is put back in readers.
func newReader(s *Scene) *reader {
	r := readers.Get().(*reader)
	*r = reader{lexicon: lexicon(), others: r.others[:0], words: r.words[:0], turns: r.turns[:0]}
	r.sender = r.appendName(nil, s.Message.Sender)
	for _, name := range s.Members {
		r.others = r.appendName(r.others, name)
	}
	for _, name := range s.Assistant {
		r.assistant = r.appendName(r.assistant, name)
	}
	return r
}

// appendName appends the words that someone may be called by: "Aunt Jo" gives two.
func (r *reader) appendName(names []string, name string) []string {
	var buffer [4]word
	words := split(buffer[:0], name)
	for _, w := range words[:min(len(words), 2)] {
		if w.kind != number && w.kind != emoji && len(w.text) > 1 && r.lexicon.words[w.text]&^(person|foreign) == 0 {
			names = append(names, w.text)
		}
	}
	return names
}

// isName reports whether w is one of the names, in any form.
func isName(w word, names []string) bool {
	for _, name := range names {
		if name[0] == w.text[0] && (name == w.text || w.kind == letters && w.class&^(person|foreign)&(foreign-1) == 0 && isFormOf(w.text, name)) {
			return true
		}
	}
	return false
}

// isFormOf reports whether w is name cut short (Cal for Callum) or with another
// ending (Маш and Машу for Маша, Toms for Tom).
func isFormOf(w, name string) bool {
	if name[0] < utf8.RuneSelf {
		return len(w) >= 3 && strings.HasPrefix(name, w) || strings.TrimSuffix(w, "s") == name
	}
	if len(w) < 4 || len(name) < 4 || w[:4] != name[:4] {
		return false
	}
	ending, ok := strings.CutPrefix(w, strings.TrimRight(name, "аяйь"))
	return ok && slices.Contains(nameEndings, ending)
}

var nameEndings = []string{"", "ь", "а", "я", "у", "ю", "е", "и", "ы", "ой", "ей", "ом", "ем", "ка", "ик", "уль", "юш", "юша", "очка", "ечка"}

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
	start := len(r.words)
	r.words = split(r.words, t.Text)
	words := r.words[start:]
	if len(words) > maxWords {
		words = slices.Delete(words, maxWords*2/3, len(words)-maxWords/3)
	}
	out := reading{Turn: t, words: words}
	for i := range words {
		w := &words[i]
		r.classify(w)
		out.classes |= w.class
		out.asks = out.asks || w.pause == '?'
	}
	for i, w := range words {
		if w.class&(person|assistant) != 0 && isAddress(words, i) {
			out.calls |= w.class
			out.callsSender = out.callsSender || isName(w, r.sender)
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
	case isName(*w, r.assistant):
		w.class = assistant
	case w.kind == tag && strings.HasSuffix(w.text, "bot"):
		w.class = machine
	case w.kind == tag || isName(*w, r.others) || isName(*w, r.sender):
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
