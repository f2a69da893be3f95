package faketelegram

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// optIn lists the kinds of update that a bot gets only by asking.
var optIn = []string{"chat_member", "message_reaction", "message_reaction_count"}

type update struct {
	id  int64
	raw []byte
}

// Push queues an update of any kind and returns its id. The payload may be a
// json.RawMessage. As on Telegram, a kind that the bot has not allowed is lost.
func (s *Server) Push(kind string, payload any) int64 {
	defer s.change()()
	return s.push(kind, payload)
}

func (s *Server) push(kind string, payload any) int64 {
	id := s.nextID
	s.nextID++
	if slices.Contains(s.allowed, kind) || len(s.allowed) == 0 && !slices.Contains(optIn, kind) {
		s.queue = append(s.queue, update{id, fmt.Appendf(nil, `{"update_id":%d,%q:%s}`, id, kind, marshal(payload))})
	}
	return id
}

// Redeliver queues a message again, under a new update id.
func (s *Server) Redeliver(m Message) int64 {
	return s.Push("message", m)
}

// SetNextUpdateID makes update ids go on from id, as after a quiet week.
func (s *Server) SetNextUpdateID(id int64) {
	defer s.change()()
	s.nextID = id
}

// Pending counts the updates that the bot has not confirmed.
func (s *Server) Pending() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.queue)
}

// WaitConfirmed waits until the bot has confirmed every update. It gives up only
// if the bot stops confirming, since a long queue takes long on a busy machine.
func (s *Server) WaitConfirmed() {
	s.t.Helper()
	for left := s.Pending(); left > 0; left = s.Pending() {
		if !s.await(nil, patience, func() bool { return len(s.queue) < left }) {
			s.t.Fatalf("the bot left %d updates unconfirmed", s.Pending())
		}
	}
}

// WaitAllowed waits until the bot has named a kind in allowed_updates.
func (s *Server) WaitAllowed(kind string) {
	s.t.Helper()
	if !s.await(nil, patience, func() bool { return slices.Contains(s.allowed, kind) }) {
		s.t.Fatalf("the bot did not ask for %s updates", kind)
	}
}

func (s *Server) getUpdates(ctx context.Context, c Call) (any, *Fault) {
	poller, refusal := s.startPoll(c)
	if refusal != nil {
		return nil, refusal
	}
	timeout := time.Duration(min(c.number("timeout"), 50)) * time.Second
	s.await(ctx.Done(), timeout, func() bool { return len(s.queue) > 0 || s.poller != poller || s.webhook != "" })

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.webhook != "" {
		return nil, conflict("terminated by setWebhook request")
	}
	if s.poller != poller {
		return nil, conflict("terminated by other getUpdates request; make sure that only one bot instance is running")
	}
	limit := int(c.number("limit"))
	if limit < 1 || limit > 100 {
		limit = 100
	}
	list := json.RawMessage("[")
	for i, u := range s.queue[:min(limit, len(s.queue))] {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, u.raw...)
	}
	return append(list, ']'), nil
}

// startPoll applies a poll's parameters, and ends the poll before it.
func (s *Server) startPoll(c Call) (poller int, refusal *Fault) {
	defer s.change()()
	if s.webhook != "" {
		return 0, conflict("can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first")
	}
	var allowed []string
	if json.Unmarshal([]byte(c.Params["allowed_updates"]), &allowed) == nil && allowed != nil {
		s.allowed = allowed
	}
	offset := c.number("offset")
	if offset < 0 {
		s.queue = s.queue[max(0, len(s.queue)+int(offset)):]
	}
	for len(s.queue) > 0 && s.queue[0].id < offset {
		s.queue = s.queue[1:]
	}
	s.poller++
	return s.poller, nil
}
