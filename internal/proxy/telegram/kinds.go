package telegram

import (
	"encoding/json"
	"slices"
	"sync"

	"gatebot/internal/platform/botapi"
)

// optIn lists the kinds of update that a client gets only by naming them.
var optIn = []string{"chat_member", botapi.KindReaction, "message_reaction_count"}

// allow takes a poll's allowed_updates, and returns the list now in force. It is
// nil if the assistant has never given one.
func (p *Proxy) allow(list string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var kinds []string
	if json.Unmarshal([]byte(list), &kinds) == nil && kinds != nil && (p.kinds == nil || !slices.Equal(kinds, p.kinds)) {
		p.kinds = kinds
		p.feed.Subscribe(kinds)
		p.subscribe(kinds)
	}
	return p.kinds
}

func wanted(kinds []string, kind string) bool {
	switch {
	case kinds == nil:
		// It may have named its kinds to Telegram itself, before the gate was put in.
		// Only reactions come whether it did or not, as the gate asks for them.
		return kind != botapi.KindReaction
	case len(kinds) == 0:
		return !slices.Contains(optIn, kind)
	}
	return slices.Contains(kinds, kind)
}

// Subscriptions unites the kinds of update that the assistants on one bot want.
type Subscriptions struct {
	subscribe func(kinds []string)

	mu    sync.Mutex
	lists [][]string
}

// NewSubscriptions takes the channel's Subscribe.
func NewSubscriptions(subscribe func(kinds []string)) *Subscriptions {
	return &Subscriptions{subscribe: subscribe}
}

// Add returns the Config.Subscribe of one more assistant.
func (s *Subscriptions) Add() func(kinds []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := len(s.lists)
	s.lists = append(s.lists, nil)
	return func(kinds []string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.lists[i] = kinds
		s.subscribe(s.union())
	}
}

func (s *Subscriptions) union() (all []string) {
	if len(s.lists) == 1 {
		return s.lists[0]
	}
	for _, kinds := range s.lists {
		if len(kinds) == 0 {
			kinds = botapi.DefaultKinds()
		}
		all = append(all, kinds...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
