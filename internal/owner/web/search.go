package web

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"gatebot/gate"
	"gatebot/internal/owner/explain"
	"gatebot/internal/store"
)

type filter func(*store.Record) bool

// filter returns what "show" asks for. Actions and reasons are the gate's own,
// so that they are of use in shadow mode.
func (s *server) filter(ctx context.Context, show string) (filter, error) {
	own := func(fits func(gate.Verdict) bool) (filter, error) {
		return func(r *store.Record) bool { return fits(explain.Own(r.Verdict)) }, nil
	}
	switch show {
	case "":
		return func(*store.Record) bool { return true }, nil
	case "dropped":
		return own(func(v gate.Verdict) bool { return v.Action == gate.Drop })
	case "passed":
		return own(gate.Verdict.Passed)
	case string(gate.ReasonUnavailable), string(gate.ReasonNotConfirmed):
		return own(func(v gate.Verdict) bool { return v.Reason == gate.Reason(show) })
	case "hushed":
		return func(r *store.Record) bool { return r.Verdict.Hushed || r.Verdict.Reason == gate.ReasonHush }, nil
	case "held":
		return func(r *store.Record) bool { return r.State == store.Held || r.Verdict.Reason == gate.ReasonPickedUp }, nil
	case string(gate.Declined), string(gate.Failed):
		return s.endedIn(ctx, gate.Outcome(show))
	}
	return nil, badRequest("show must be dropped, passed, unavailable, not-confirmed, declined, failed, hushed or held")
}

// endedIn also looks at turns, which know of a failure that the default agent made up for.
func (s *server) endedIn(ctx context.Context, outcome gate.Outcome) (filter, error) {
	silences, err := s.Store.Silences(ctx, 0, math.MaxInt64, time.Unix(0, 0))
	inTurn := map[int64]bool{}
	for _, silence := range silences {
		if !silence.Waiting && (silence.Error != "") == (outcome == gate.Failed) {
			inTurn[silence.Seq] = true
		}
	}
	return func(r *store.Record) bool { return r.Verdict.Outcome == outcome || inTurn[r.Seq] }, err
}

// holding returns the filter for messages that hold every word of a search, in any order.
func holding(search string) filter {
	words := strings.Fields(fold(search))
	return func(r *store.Record) bool {
		if len(words) == 0 {
			return true
		}
		m := r.Event.Message
		text := fold(m.Sender.Name + " " + m.Words() + " " + strings.Join(m.Embeds, " "))
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
}

// fold evens out what people type in more than one way: letter case, accents,
// ё, quotes and dashes.
func fold(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < utf8.RuneSelf && r != '\'' && r != '"' && r != '`':
			return unicode.ToLower(r)
		case r == '`', r == 'ʼ', unicode.In(r, unicode.Quotation_Mark, unicode.Mn, unicode.Cf):
			return -1
		case unicode.Is(unicode.Dash, r):
			return '-'
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(s))
}
