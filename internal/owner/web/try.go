package web

import (
	"context"
	"net/http"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/offline/transcript"
	"gatebot/internal/store"
)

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
	in := s.Pipeline.Circumstances(context.WithoutCancel(ctx), chat, now) // it remembers what it reads
	if body.Chat == "" {
		in.Policy.Allowed = true
	} else {
		records, err := s.Store.Latest(ctx, body.Chat)
		if err != nil {
			return nil, err
		}
		in.History = store.History(records)
	}
	accounts, err := s.Store.Accounts(ctx)
	if err != nil {
		return nil, err
	}
	for _, a := range accounts {
		if chat.Platform == "" || chat.Platform == a.Platform {
			in.Policy.Names = config.WithNames(in.Policy.Names, a.Name, a.Handle)
		}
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
