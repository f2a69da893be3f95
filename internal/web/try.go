package web

import (
	"context"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/store"
	"gatebot/internal/transcript"
)

// historyReach covers all that the gate looks back on.
const historyReach = 50

// try judges a message as the next in a conversation. Nothing is stored or sent to an agent.
func (s *server) try(r *http.Request) (any, error) {
	var body struct{ Chat, Sender, Text string }
	if err := readBody(r, &body); err != nil {
		return nil, err
	}
	if strings.TrimSpace(body.Text) == "" {
		return nil, badRequest("there is no text to try")
	}
	ctx, now := r.Context(), time.Now()
	chat, err := s.chat(ctx, body.Chat)
	if err != nil {
		return nil, err
	}
	in := gate.Input{Arrived: now, Policy: s.Pipeline.Policy(chat), Muted: s.Pipeline.MutedUntil(chat).After(now)}
	if body.Chat == "" {
		in.Policy.Allowed = true
	} else {
		records, err := s.Store.Recent(ctx, body.Chat, math.MaxInt64, historyReach)
		if err != nil {
			return nil, err
		}
		in.History = store.History(records)
	}
	if in.Policy.Names, err = s.withPlatformNames(ctx, in.Policy.Names, chat.Platform); err != nil {
		return nil, err
	}

	m := transcript.Assistant{Names: in.Policy.Names}.Typed(body.Text)
	m.Chat, m.ID, m.Time, m.Sender = chat, "try", now, channels.Sender{ID: "try", Name: "You"}
	for _, e := range in.History {
		if e.Message.Sender.ID == body.Sender {
			m.Sender = e.Message.Sender
		}
	}
	in.Messages = []channels.Message{m}
	return s.viewMessage(body.Chat, &gate.Entry{Message: m, Verdict: s.Pipeline.Settings().Gate.Judge(ctx, in)}), nil
}

// withPlatformNames adds the bot's name and handle on a platform, or on all for "".
// It must agree with the pipeline, since the model is shown the list.
func (s *server) withPlatformNames(ctx context.Context, names []string, platform string) ([]string, error) {
	accounts, err := s.Store.Accounts(ctx)
	names = slices.Clip(names)
	for _, a := range accounts {
		for _, name := range []string{a.Name, a.Handle} {
			if name != "" && !slices.Contains(names, name) && (platform == "" || platform == a.Platform) {
				names = append(names, name)
			}
		}
	}
	return names, err
}
