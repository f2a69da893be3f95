package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"gatebot/gate"
	"gatebot/internal/config"
)

// An overrideView is a setting that the data folder holds.
type overrideView struct {
	config.Override
	// Text says what it sets, and what it replaces.
	Text string `json:"text"`
}

func viewOverrides(cfg *config.Config, overrides ...*config.Override) (views []overrideView) {
	for _, o := range overrides {
		if o != nil {
			views = append(views, overrideView{*o, cfg.Describe(*o)})
		}
	}
	return views
}

func (s *server) setMode(r *http.Request) (any, error) {
	var body struct {
		Chat string     `json:"chat"`
		Mode *gate.Mode `json:"mode"`
	}
	if err := readBody(r, &body); err != nil {
		return nil, err
	}
	if body.Mode == nil {
		return nil, badRequest(`mode must be gate, shadow, mention or off, or "" to go by the config`)
	}
	return s.override(r, config.Override{Chat: body.Chat, Mode: *body.Mode})
}

// setThreshold wants the model named, since a reload may have changed it since the page was drawn.
func (s *server) setThreshold(r *http.Request) (any, error) {
	var body struct {
		Chat  string   `json:"chat"`
		Model string   `json:"model"`
		Reply *float64 `json:"reply_threshold"`
	}
	if err := readBody(r, &body); err != nil {
		return nil, err
	}
	o, cfg := config.Override{Chat: wholeConversation(body.Chat), Model: body.Model, Reply: body.Reply}, s.Pipeline.Settings().Config
	if o.Model == "" || o.Reply != nil && !slices.Contains(cfg.Models(), o.Model) {
		return nil, badRequest("model must be the model that the threshold is for, and one that is in use")
	}
	for _, old := range cfg.Overrides() {
		if o.Reply != nil && old.Chat == o.Chat && old.Model == o.Model {
			o.NotForBot = old.NotForBot // which only calibrate sets
		}
	}
	return s.override(r, o)
}

func (s *server) override(r *http.Request, o config.Override) (any, error) {
	o.Chat = wholeConversation(o.Chat)
	if err := o.Check(); err != nil {
		return nil, badRequest("%v", err)
	}
	if err := s.Pipeline.Override(r.Context(), o); err != nil {
		return nil, fmt.Errorf("the setting is in force, but a restart now would lose it: %w", err)
	}
	return o, nil
}

// wholeConversation returns the conversation whose settings one member's ephemeral messages have.
func wholeConversation(key string) string {
	if !strings.HasPrefix(key, config.API+":") {
		key, _, _ = strings.Cut(key, "/only-")
	}
	return key
}

func (s *server) unmute(r *http.Request) (any, error) {
	conversation := r.URL.Query().Get("chat")
	if conversation == "" {
		return nil, badRequest("chat must name the conversation that is muted")
	}
	chat, err := s.chat(r.Context(), conversation)
	if err == nil {
		s.Pipeline.Unmute(chat)
	}
	return struct{}{}, err
}
