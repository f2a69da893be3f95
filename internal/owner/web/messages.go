package web

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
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
	searchReach = 5000
)

type messagePage struct {
	// Messages are oldest first.
	Messages []messageView `json:"messages"`
	// Earlier is the "before" that gives the next page, or 0 at the end.
	Earlier int64 `json:"earlier"`
}

// filters go by the gate's own verdict, so that they are of use in shadow mode.
var filters = map[string]func(gate.Verdict) bool{
	"":            func(gate.Verdict) bool { return true },
	"dropped":     func(v gate.Verdict) bool { return v.Action == gate.Drop },
	"passed":      gate.Verdict.Passed,
	"unavailable": func(v gate.Verdict) bool { return v.Reason == gate.ReasonUnavailable },
}

func (s *server) messages(r *http.Request) (any, error) {
	query := r.URL.Query()
	shown, known := filters[query.Get("show")]
	if !known {
		return nil, badRequest("show must be dropped, passed or unavailable")
	}
	before, err := strconv.ParseInt(cmp.Or(query.Get("before"), strconv.FormatInt(math.MaxInt64, 10)), 10, 64)
	if err != nil {
		return nil, badRequest("before must be a message's seq")
	}
	sought := fold(strings.TrimSpace(query.Get("q")))

	page, seen := messagePage{Messages: []messageView{}}, 0
	for record, err := range s.Store.Backward(r.Context(), query.Get("chat"), before, searchReach+1) {
		if err != nil {
			return nil, err
		}
		if seen++; seen > searchReach || len(page.Messages) == pageSize {
			page.Earlier = record.Seq + 1
			break
		}
		if m := record.Event.Message; shown(explain.Own(record.Verdict)) && strings.Contains(fold(m.Sender.Name+" "+m.Words()), sought) {
			page.Messages = append(page.Messages, s.viewMessage(record.Conversation, record.Entry()))
		}
	}
	slices.Reverse(page.Messages)
	return page, s.annotate(r.Context(), page.Messages)
}

// fold evens out letter case, and the ё that most people type as е.
func fold(s string) string { return strings.ReplaceAll(strings.ToLower(s), "ё", "е") }

// annotate adds the owner's labels, and what became of the messages that got no answer.
func (s *server) annotate(ctx context.Context, messages []messageView) error {
	if len(messages) == 0 {
		return nil
	}
	from, to := messages[0].Seq, messages[len(messages)-1].Seq
	labels, labelsErr := s.Store.LabelsBetween(ctx, from, to)
	silences, silencesErr := s.Store.Silences(ctx, from, to)
	said := map[int64][]string{}
	for _, silence := range silences {
		said[silence.Seq] = append(said[silence.Seq], describe(silence))
	}
	for i := range messages {
		m := &messages[i]
		m.Label = labels[m.Seq]
		m.Silence = strings.TrimSpace(strings.Join(append(said[m.Seq], m.Silence), " "))
	}
	return errors.Join(labelsErr, silencesErr)
}

func describe(s store.Silence) string {
	switch {
	case s.Waiting:
		return "Waiting for " + s.Agent + "."
	case s.Error != "":
		return "The turn of " + s.Agent + " failed: " + s.Error + "."
	}
	return "Agent " + s.Agent + " got it, and chose to say nothing."
}

func (s *server) label(r *http.Request) (any, error) {
	var body struct {
		Label *gate.Label `json:"label"`
	}
	if err := readBody(r, &body); err != nil {
		return nil, err
	}
	if body.Label == nil || !slices.Contains([]gate.Label{"", gate.QuickFact, gate.AgentTeam, gate.NotForBot}, *body.Label) {
		return nil, badRequest(`label must be quick_fact, agent_team or not_for_bot, or "" to remove it`)
	}
	seq, err := strconv.ParseInt(r.PathValue("seq"), 10, 64)
	if err != nil {
		return nil, badRequest("the path must end in a message's seq")
	}
	err = s.Pipeline.Label(r.Context(), seq, *body.Label)
	if errors.Is(err, store.ErrNoMessage) {
		return nil, refusal{http.StatusNotFound, err.Error()}
	}
	return body, err
}
