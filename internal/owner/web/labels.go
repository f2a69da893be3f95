package web

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"gatebot/gate"
	"gatebot/internal/owner/explain"
	"gatebot/internal/store"
)

// label takes a label, an agent or both. What the request leaves out stays as it is.
func (s *server) label(r *http.Request) (any, error) {
	var body struct {
		Label *gate.Label `json:"label"`
		Agent *string     `json:"agent,omitempty"`
	}
	if err := readBody(r, &body); err != nil {
		return nil, err
	}
	known := []gate.Label{"", gate.QuickFact, gate.AgentTeam, gate.NotForBot}
	if body.Label == nil && body.Agent == nil || body.Label != nil && !slices.Contains(known, *body.Label) {
		return nil, badRequest(`label must be quick_fact, agent_team or not_for_bot, or "" to remove it`)
	}
	seq, err := strconv.ParseInt(r.PathValue("seq"), 10, 64)
	if err != nil {
		return nil, badRequest("the path must end in a message's seq")
	}
	ctx := r.Context()
	labels, err := s.Store.LabelsOf(ctx, []int64{seq})
	if err != nil {
		return nil, err
	}
	label, agent := *cmp.Or(body.Label, new(labels[seq].Label)), *cmp.Or(body.Agent, new(labels[seq].Agent))
	_, exists := s.Pipeline.Settings().Config.Agents[agent]
	switch given := body.Agent != nil && agent != ""; {
	case given && !exists:
		return nil, badRequest("agent must be one of the config's agents")
	case label != "" && label != gate.NotForBot:
	case given && body.Label != nil:
		return nil, badRequest("only a request can have an agent")
	case given:
		record, err := s.Store.Shown(ctx, seq)
		if err != nil {
			return nil, err
		}
		label = explain.Work(cmp.Or(record, &store.Record{}).Verdict)
	default:
		agent = ""
	}

	err = s.Pipeline.Label(ctx, seq, label, agent)
	if errors.Is(err, store.ErrNoMessage) {
		return nil, refusal{http.StatusNotFound, err.Error()}
	}
	if body.Label, body.Agent = &label, nil; agent != "" {
		body.Agent = &agent
	}
	return body, err
}
