package web

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// maxChats is how many of the most recently used conversations are listed.
const maxChats = 300

type overview struct {
	Problem string     `json:"problem,omitempty"`
	Down    []string   `json:"down,omitempty"`
	Mode    gate.Mode  `json:"mode"`
	Model   string     `json:"model"`
	Chats   []chatView `json:"chats"`
}

type chatView struct {
	Key        string    `json:"key"`
	Title      string    `json:"title"`
	Platform   string    `json:"platform"`
	Mode       gate.Mode `json:"mode"`
	Model      string    `json:"model"`
	Last       time.Time `json:"last"`
	MutedUntil time.Time `json:"muted_until,omitzero"`
}

func (s *server) chats(r *http.Request) (any, error) {
	status, base := s.Pipeline.Status(), s.Pipeline.Policy(channels.Chat{})
	o := overview{Down: status.Down, Mode: base.Mode, Model: base.Model, Chats: []chatView{}}
	if status.Problem != nil {
		o.Problem = status.Problem.Error()
	}
	records, err := s.Store.Conversations(r.Context(), maxChats)
	for _, record := range records {
		m := record.Event.Message
		policy := s.Pipeline.Policy(m.Chat)
		c := chatView{Key: record.Conversation, Title: title(m), Platform: record.Platform, Mode: policy.Mode, Model: policy.Model, Last: record.Arrived}
		if until, _ := s.Pipeline.MutedUntil(m.Chat); until.After(time.Now()) {
			c.MutedUntil = until
		}
		o.Chats = append(o.Chats, c)
	}
	return o, err
}

func title(m *channels.Message) string {
	switch chat := m.Chat; {
	case chat.Private:
		return cmp.Or(m.Sender.Name, chat.Key())
	case chat.Title != "" && chat.Topic != "":
		return chat.Title + " / " + chat.Topic
	default:
		return cmp.Or(chat.Title, chat.Key())
	}
}

// chat returns where a conversation takes place. The conversation "" is in no chat.
func (s *server) chat(ctx context.Context, conversation string) (channels.Chat, error) {
	if conversation == "" {
		return channels.Chat{}, nil
	}
	for record, err := range s.Store.Backward(ctx, conversation, math.MaxInt64, 1) {
		if err != nil {
			return channels.Chat{}, err
		}
		return record.Event.Chat, nil
	}
	return channels.Chat{}, refusal{http.StatusNotFound, "no message of that chat is stored"}
}
