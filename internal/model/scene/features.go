package scene

import (
	"math"
	"slices"

	"gatebot/channels"
)

// FeatureVersion names the latest way that Features are drawn. Owners keep
// weights that were trained on each version from 1 up, so each must go on giving
// the same values: a better way is a new version beside them.
const FeatureVersion = 2

// The turns whose wording a model reads.
const (
	OfMessage = iota
	OfRequest // what the assistant last answered
	OfAnswer  // what it said
	OfOwn     // the sender's last turn
	OfOther   // the last turn by another person
	// These are from version 2.
	OfPoint   // the message's sentence that is most like a request
	OfOutline // that sentence's grammar, without its subject matter
	Wordings
)

// Features are a scene as a trained model sees it. None depends on letter case
// or on what anyone is called.
type Features struct {
	// Grams holds the hashed n-grams of each of the turns above.
	Grams [Wordings][]uint32
	// Cues describe the message and its place in the conversation. Each is
	// between 0 and about 1, and every scene has CueCount of them.
	Cues []float32
	// AfterAnswer says that the assistant spoke within the last three messages.
	AfterAnswer bool
	// NamesAssistant says that the message holds the assistant's name.
	NamesAssistant bool
}

// CueCount returns the length of Features.Cues in a version.
func CueCount(version int) int { return len(new(Scene).Features(version).Cues) }

// Features reads the scene as a version does.
func (s *Scene) Features(version int) Features {
	r := newReader(s, version)
	defer readers.Put(r)
	return s.features(r)
}

func (s *Scene) features(r *reader) Features {
	c := s.setting(r)
	f := Features{AfterAnswer: c.answer.exists() && c.answer.back <= 3, NamesAssistant: c.message.classes&assistant != 0}
	turns := [...]*reading{&c.message, c.request, c.answer, c.own, c.other}
	for i, t := range turns {
		f.Grams[i] = t.grams()
	}
	v := make(cues, 0, 256)
	v.wording(&c.message)
	v.address(s, &c.message)
	v.assistant(c)
	v.people(c)
	v.room(s, c)
	if r.version >= 2 {
		for i, t := range turns {
			f.Grams[i] = t.appendFormGrams(f.Grams[i])
		}
		point := c.message.point()
		f.Grams[OfPoint] = point.appendFormGrams(point.grams())
		f.Grams[OfOutline] = point.outline()
		v.sentences(&c.message, &point)
		v.naming(&c.message)
		v.dialogue(c)
	}
	f.Cues = v
	return f
}

type cues []float32

func (v *cues) add(values ...float32) { *v = append(*v, values...) }

func (v *cues) flag(values ...bool) {
	for _, on := range values {
		if on {
			v.add(1)
		} else {
			v.add(0)
		}
	}
}

// amount maps a count to a range in which 20 is about 1.
func amount(n int) float32 { return float32(math.Log1p(float64(n)) / 3) }

// wording describes what kinds of word the message has and opens with.
func (v *cues) wording(m *reading) {
	var first, last word
	var kinds [emoji + 1]bool
	sentences := 0
	for i, w := range m.words {
		if i == 0 || i == 1 && first.class&(assistant|hello|and|youAll) != 0 {
			first = w
		}
		if w.kind != emoji {
			last = w
		}
		if w.endsSentence() && i < len(m.words)-1 {
			sentences++
		}
		kinds[w.kind] = true
	}
	for c := you; c <= assistant; c <<= 1 {
		v.flag(m.classes&^foreign&c != 0)
	}
	for _, c := range [...]class{question, asks, lookUp, job, chore | imperative, me, you, they | it, thanks | praise, laugh, yes, no, need, small, conditional} {
		v.flag(first.class&c != 0)
	}
	n := len(m.words)
	v.flag(kinds[:]...)
	v.flag(n > 0 && m.words[0].class&and != 0, m.asks, last.pause == '?', last.pause == '!', last.pause == ')', n <= 1, n <= 3, n <= 6)
	v.flag(InCyrillic(m.Text))
	v.add(amount(n), amount(sentences))
}

// address describes whom the message is pointed at.
func (v *cues) address(s *Scene, m *reading) {
	var first word
	if len(m.words) > 1 {
		first = m.words[0]
	}
	// Someone who has not spoken lately is known only by the shape of "nick: hello".
	stranger := first.class == 0 && (first.pause == ':' || first.pause == ',')
	quotes := s.ReplyTo != nil
	v.flag(m.toPerson(), m.calls&member != 0, m.calls&kin != 0, m.calls&firstName != 0, m.calls&assistant != 0,
		first.class&person != 0, first.class&person != 0 && first.pause != 0, stranger, first.kind == mixed && first.class == 0,
		quotes && s.ReplyTo.Role == channels.Assistant, quotes && m.toPerson(), quotes && s.ReplyTo.Sender == m.Sender,
		m.Media != "" || m.Forwarded)
}

// nearness describes how long ago a turn came, in messages and in time.
func (v *cues) nearness(t *reading) {
	v.flag(t.exists(), t.back == 1, t.back == 2)
	v.add(t.weight(), t.freshness())
}

// weight falls from 1 as messages come between the turn and the message.
func (t *reading) weight() float32 {
	if !t.exists() {
		return 0
	}
	return 3 / float32(t.back+2)
}

// freshness falls from 1 to a half in five minutes.
func (t *reading) freshness() float32 {
	if !t.exists() {
		return 0
	}
	return 300 / (300 + float32(max(0, t.SecondsAgo)))
}

// assistant describes the assistant's last exchange, and the sender's part in it.
func (v *cues) assistant(c *setting) {
	a, m := c.answer, &c.message
	mine := c.request.exists() && c.request.Sender == m.Sender
	unanswered := a.exists() && (!c.own.exists() || c.own.back > a.back)
	v.nearness(a)
	v.flag(mine, mine && a.back == 1, mine && unanswered, a.asks, a.asks && a.back == 1, a.asks && mine && unanswered,
		a.exists() && c.call.exists() && c.call.back < a.back, a.exists() && c.own.back == a.back+2, a.Media != "")
	v.add(amount(len(a.words)), amount(len(c.request.words)), overlap(m, a), overlap(m, c.request))
}

// people describes whether the sender is in the middle of talking with a person.
func (v *cues) people(c *setting) {
	m, own, other := &c.message, c.own, c.other
	v.nearness(own)
	v.nearness(c.call)
	v.flag(own.toPerson(), own.asks, own.back == 1 && own.toPerson(), own.exists() && own == c.request, own.classes&hello != 0, own.Media != "",
		c.call.asks, c.call.exists() && (!own.exists() || c.call.back < own.back),
		other.back == 1, other.back == 1 && other.asks, other.back == 1 && other.Media != "", other.back == 1 && own.back == 2,
		other.toPerson() && !other.callsSender, other.classes&(you|youVerb) != 0, other.classes&(me|meVerb) != 0, other.exists() && other == c.request)
	v.add(amount(len(own.words)), amount(len(other.words)), overlap(m, own), overlap(m, other))
}

// room describes the conversation as a whole.
func (v *cues) room(s *Scene, c *setting) {
	var own, ownToPeople, toPeople, answers int
	var shared float32
	for i := range c.turns {
		t := &c.turns[i]
		switch {
		case t.Role != channels.Person:
			answers++
			continue
		case t.Sender == s.Message.Sender:
			own++
			if t.toPerson() {
				ownToPeople++
			}
		default:
			shared = max(shared, overlap(&c.message, t))
		}
		if t.toPerson() {
			toPeople++
		}
	}
	v.flag(len(c.turns) == 0)
	v.add(amount(own), amount(ownToPeople), amount(toPeople), amount(answers), shared, amount(len(s.Members)))
}

// overlap measures how many words of substance two turns share.
func overlap(a, b *reading) float32 {
	n := 0
	for _, w := range a.words {
		if w.stem != 0 && slices.ContainsFunc(b.words, func(x word) bool { return x.stem == w.stem }) {
			n++
		}
	}
	return float32(n) / float32(n+1)
}
