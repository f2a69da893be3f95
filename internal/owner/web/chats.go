package web

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// maxChats is how many of the most recently used conversations are listed.
const maxChats = 300

type overview struct {
	Problem   string         `json:"problem,omitempty"`
	Down      []string       `json:"down,omitempty"`
	Mode      gate.Mode      `json:"mode"`
	Model     string         `json:"model"`
	Chats     []chatView     `json:"chats"`
	Agents    []string       `json:"agents"`
	Overrides []overrideView `json:"overrides,omitempty"`
	// RefusedReload is why the last reload was refused, if it was.
	RefusedReload string `json:"refused_reload,omitempty"`
	// Revision changes whenever the store or the config does.
	Revision string `json:"revision"`
}

type chatView struct {
	Key        string    `json:"key"`
	Title      string    `json:"title"`
	Platform   string    `json:"platform"`
	Mode       gate.Mode `json:"mode"`
	Model      string    `json:"model"`
	Last       time.Time `json:"last"`
	MutedUntil time.Time `json:"muted_until,omitzero"`
	// Hushed says that a member asked for the mute, and not an owner.
	Hushed bool `json:"hushed,omitempty"`
	// Overrides are those in force here.
	Overrides []overrideView `json:"overrides,omitempty"`
}

func (s *server) chats(r *http.Request) (any, error) {
	status, base := s.Pipeline.Status(), s.Pipeline.Policy(channels.Chat{})
	o := overview{Down: status.Down, Mode: base.Mode, Model: base.Model, Chats: []chatView{}}
	cfg, reload := s.Pipeline.Settings().Config, cmp.Or(s.LastReload(), &Reload{})
	o.Agents, o.Revision = slices.Sorted(maps.Keys(cfg.Agents)), fmt.Sprint(s.Pipeline.Commits(), "-", reload.At.UnixMicro())
	for _, override := range cfg.Overrides() {
		o.Overrides = append(o.Overrides, viewOverrides(cfg, &override)...)
	}
	if reload.Refusal != nil {
		o.RefusedReload = reload.Refusal.Error()
	}
	if status.Problem != nil {
		o.Problem = status.Problem.Error()
	}
	records, err := s.Store.Conversations(r.Context(), maxChats)
	for _, record := range records {
		m := record.Event.Message
		policy := s.Pipeline.Policy(m.Chat)
		c := chatView{Key: record.Conversation, Title: title(m), Platform: record.Platform, Mode: policy.Mode, Model: policy.Model, Last: record.Arrived}
		if until, hushed := s.Pipeline.MutedUntil(m.Chat); until.After(time.Now()) {
			c.MutedUntil, c.Hushed = until, hushed
		}
		mode, reply := s.Pipeline.InForce(m.Chat)
		c.Overrides = viewOverrides(cfg, mode, reply)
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
	record, err := s.Store.LastMessage(ctx, conversation)
	if record == nil {
		return channels.Chat{}, cmp.Or(err, error(refusal{http.StatusNotFound, "no message of that chat is stored"}))
	}
	return record.Event.Chat, nil
}
