package web

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/offline/measure"
	"gatebot/internal/owner/explain"
	"gatebot/internal/store"
)

const (
	// reviewReach is how many recent messages the queue is picked from, and reviewLen how many it holds.
	reviewReach, reviewLen = 2000, 30
	// Each is shown with so many of the messages before and after it.
	shownBefore, shownAfter = 3, 2
	// repeatWithin is how soon a request must be repeated to count as the same.
	repeatWithin = 10 * time.Minute
)

// The reasons for a review, the best first.
var reviewReasons = []string{"declined", "hushed", "repeated", "unconfirmed", "near"}

type reviewItem struct {
	Why     string        `json:"why"`
	Message messageView   `json:"message"`
	Before  []messageView `json:"before"`
	After   []messageView `json:"after"`
}

// A candidate is a message that may be worth a label.
type candidate struct {
	// chat is its conversation, oldest first, in which it is at index.
	chat  []*store.Record
	index int
	why   string
	// margin is how far its score is above the threshold, if that is why.
	margin float64
	// place orders those with the same why.
	place int
}

// review lists the unlabelled messages that are most worth a label.
func (s *server) review(r *http.Request) (any, error) {
	ctx := r.Context()
	var seqs []int64
	chats := map[string][]*store.Record{}
	for record, err := range s.Store.Backward(ctx, r.URL.Query().Get("chat"), math.MaxInt64, 0, reviewReach) {
		if err != nil {
			return nil, err
		}
		if record.Event.Kind != store.KindDeleted && record.Verdict.Reason != gate.ReasonControl {
			seqs, chats[record.Conversation] = append(seqs, record.Seq), append(chats[record.Conversation], record)
		}
	}
	labels, err := s.Store.LabelsOf(ctx, seqs)
	if err != nil {
		return nil, err
	}
	var candidates []candidate
	for _, chat := range chats {
		slices.Reverse(chat)
		for i, record := range chat {
			if c := s.consider(chat, i); c.why != "" && labels[record.Seq].Label == "" {
				candidates = append(candidates, c)
			}
		}
	}
	sortForReview(candidates)

	items := []reviewItem{}
	for _, c := range candidates[:min(len(candidates), reviewLen)] {
		from, to := max(0, c.index-shownBefore), min(len(c.chat), c.index+1+shownAfter)
		var views []messageView
		for _, record := range c.chat[from:to] {
			views = append(views, s.viewMessage(record.Conversation, record.Entry()))
		}
		at := c.index - from
		items = append(items, reviewItem{Why: c.why, Message: views[at], Before: views[:at], After: views[at+1:]})
	}
	return items, nil
}

// sortForReview has the two sides of the threshold take turns, since chatter
// is so common that the nearest scores might hold no request.
func sortForReview(candidates []candidate) {
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(math.Abs(a.margin), math.Abs(b.margin)), cmp.Compare(b.chat[b.index].Seq, a.chat[a.index].Seq))
	})
	taken := map[bool]int{}
	for i, c := range candidates {
		if c.why == "near" {
			taken[c.margin >= 0]++
			candidates[i].place = taken[c.margin >= 0]
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(slices.Index(reviewReasons, a.why)-slices.Index(reviewReasons, b.why), a.place-b.place)
	})
}

func (s *server) consider(chat []*store.Record, i int) candidate {
	c := candidate{chat: chat, index: i}
	switch v, own := chat[i].Verdict, explain.Own(chat[i].Verdict); {
	case own.Joined:
	case v.Guess() && v.Outcome == gate.Declined:
		c.why = "declined"
	case v.Hushed:
		c.why = "hushed"
	case own.Action == gate.Drop && own.Scores != nil && repeated(chat[i], chat[i+1:]):
		c.why = "repeated"
	case own.Reason == gate.ReasonNotConfirmed:
		c.why = "unconfirmed"
	case measure.ByThresholds(own):
		if model, limits := s.limits(chat[i].Event.Chat); model == own.Scores.Model {
			c.why, c.margin = "near", logOdds(own.Scores.Reply)-logOdds(limits.Reply)
		}
	}
	return c
}

// logOdds spreads out the scores near 0 and 1, where most of them lie.
func logOdds(p float64) float64 {
	p = min(max(p, 1e-4), 1-1e-4)
	return math.Log(p / (1 - p))
}

// repeated reports whether the sender soon put the same thing to the assistant:
// in much the same words, as a reply to it, or by a bare tag.
func repeated(dropped *store.Record, later []*store.Record) bool {
	const bareTag = 2 // words, as in "Marvin, please"
	said, isNext := dropped.Event.Message, true
	for _, r := range later {
		m := r.Event.Message
		if r.Arrived.Sub(dropped.Arrived) > repeatWithin {
			break
		}
		if m.Sender.ID != said.Sender.ID {
			continue
		}
		if r.Verdict.Reason == gate.ReasonDirect {
			return m.ReplyTo != nil && m.ReplyTo.ID == said.ID || isNext && m.ReplyTo == nil && len(wordsOf(m)) <= bareTag || mostlyIn(wordsOf(said), wordsOf(m))
		}
		isNext = false
	}
	return false
}

func wordsOf(m *channels.Message) []string {
	return strings.FieldsFunc(fold(m.Words()), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' })
}

func mostlyIn(words, others []string) bool {
	shared := 0
	for _, word := range words {
		if slices.Contains(others, word) {
			shared++
		}
	}
	return 2*shared > len(words)
}
