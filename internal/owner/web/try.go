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
	if body.Chat != "" && body.Sender != "" {
		last, err := s.Store.LastFrom(ctx, body.Chat, body.Sender)
		if err != nil {
			return nil, err
		}
		if last != nil {
			m.Sender = last.Event.Message.Sender
		}
	}
	in.Messages = []channels.Message{m}
	return s.viewMessage(body.Chat, &gate.Entry{Message: m, Verdict: s.Pipeline.Settings().Gate.Judge(ctx, in)}), nil
}

// sendersReach is how many recent messages the senders are listed from.
const sendersReach = 20_000

type senderView struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// senders lists the people that a message can be tried from.
func (s *server) senders(r *http.Request) (any, error) {
	records, err := s.Store.Senders(r.Context(), r.URL.Query().Get("chat"), sendersReach)
	people := []senderView{}
	for _, record := range records {
		if sender := record.Event.Message.Sender; sender.Role == channels.Person {
			people = append(people, senderView{sender.ID, senderName(sender)})
		}
	}
	return people, err
}
