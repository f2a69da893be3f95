package web

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"gatebot/gate"
	"gatebot/internal/owner/explain"
	"gatebot/internal/store"
)

const (
	pageSize = 60
	// searchReach is how many messages one request looks through.
	searchReach = 50_000
)

type messagePage struct {
	// Messages are oldest first.
	Messages []messageView `json:"messages"`
	// Earlier is the "before" that gives the next page, or 0 at the end.
	Earlier int64 `json:"earlier"`
	// Newest is the first message that was looked at, shown or not.
	Newest int64 `json:"newest"`
}

func (s *server) messages(r *http.Request) (any, error) {
	ctx, query := r.Context(), r.URL.Query()
	shown, err := s.filter(ctx, query.Get("show"))
	if err != nil {
		return nil, err
	}
	before, after, err := s.bounds(ctx, query)
	if err != nil {
		return nil, err
	}
	var (
		page    messagePage
		records []*store.Record
		seen    int
		found   = holding(query.Get("q"))
	)
	for record, err := range s.Store.Backward(ctx, query.Get("chat"), before, after, searchReach+1) {
		if err != nil {
			return nil, err
		}
		if seen++; seen > searchReach || len(records) == pageSize {
			page.Earlier = record.Seq + 1
			break
		}
		if page.Newest = max(page.Newest, record.Seq); shown(record) && found(record) {
			records = append(records, record)
		}
	}
	slices.Reverse(records)
	page.Messages, err = s.viewRecords(ctx, records)
	return page, err
}

// bounds returns the Seqs that the asked-for messages lie between.
func (s *server) bounds(ctx context.Context, query url.Values) (before, after int64, err error) {
	var around int64
	for name, seq := range map[string]*int64{"before": &before, "after": &after, "around": &around} {
		if text := query.Get(name); text != "" {
			if *seq, err = strconv.ParseInt(text, 10, 64); err != nil {
				return 0, 0, badRequest("%s must be a message's seq", name)
			}
		}
	}
	if query.Get("before") != "" {
		return before, after, nil
	}
	if around > 0 {
		before, err = s.Store.Ahead(ctx, query.Get("chat"), around, pageSize/2)
	}
	return cmp.Or(before, math.MaxInt64), after, err
}

// viewRecords shows records with the owner's labels, and with why a pass has no answer.
func (s *server) viewRecords(ctx context.Context, records []*store.Record) ([]messageView, error) {
	views := make([]messageView, len(records))
	if len(records) == 0 {
		return views, nil
	}
	seqs, since := make([]int64, len(records)), records[0].Arrived
	for i, r := range records {
		if seqs[i] = r.Seq; r.Arrived.Before(since) {
			since = r.Arrived
		}
	}
	labels, labelsErr := s.Store.LabelsOf(ctx, seqs)
	silences, silencesErr := s.Store.Silences(ctx, slices.Min(seqs), slices.Max(seqs), since)
	bySeq := map[int64][]store.Silence{}
	for _, silence := range silences {
		bySeq[silence.Seq] = append(bySeq[silence.Seq], silence)
	}
	for i, r := range records {
		view := s.viewMessage(r.Conversation, r.Entry())
		view.Label, view.Agent, view.Silence = labels[r.Seq].Label, labels[r.Seq].Agent, whySilent(r.Verdict, bySeq[r.Seq])
		if r.Event.Kind == store.KindDeleted {
			view.Marks = append(view.Marks, "deleted")
		}
		views[i] = view
	}
	return views, errors.Join(labelsErr, silencesErr)
}

func whySilent(v gate.Verdict, silences []store.Silence) string {
	var sentences []string
	for _, s := range silences {
		switch {
		case s.Waiting:
			sentences = append(sentences, "Waiting for "+s.Agent+".")
		case s.Error != "":
			sentences = append(sentences, "Agent "+s.Agent+" failed to answer: "+s.Error+".")
		case v.Outcome == "":
			sentences = append(sentences, "Agent "+s.Agent+" got it, and chose to say nothing.")
		}
	}
	switch {
	case !v.HeldUntil.IsZero():
		sentences = append(sentences, "Held, so that a person can answer first.")
	case v.Outcome == gate.Declined, v.Outcome == gate.Failed && sentences == nil:
		sentences = append(sentences, explain.Ending(v))
	}
	return strings.Join(sentences, " ")
}
