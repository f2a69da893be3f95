// Package openai is an agent behind an OpenAI-style chat completions endpoint.
package openai

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"gatebot/internal/httpx"
	"gatebot/router"
	"gatebot/router/internal/budget"
	"gatebot/router/internal/failure"
)

// Config says where the agent is and how it keeps a conversation.
type Config struct {
	// URL is the API's root, usually ending in "/v1", or the whole endpoint.
	URL     string
	Key     string
	Headers map[string]string
	// Timeout defaults to five minutes.
	Timeout time.Duration

	// Model is left out of the request if empty.
	Model string
	// System is the owner's own instructions.
	System string
	// SessionHeader or SessionField names where the agent takes a session key.
	// It is then sent only what is new. With neither, it gets the history each turn.
	SessionHeader, SessionField string
}

// An Agent is a router.Agent.
type Agent struct {
	config   Config
	endpoint *httpx.Endpoint
}

// New returns the agent.
func New(c Config) *Agent {
	url := httpx.OpenAIURL(c.URL, "/chat/completions")
	return &Agent{config: c, endpoint: httpx.NewEndpoint(url, c.Key, c.Headers, c.Timeout)}
}

// Answer implements router.Agent.
func (a *Agent) Answer(ctx context.Context, t router.Turn) (string, error) {
	if a.config.SessionHeader+a.config.SessionField != "" {
		t.Seen = nil // the agent remembers it, so it takes none of the budget
	}
	return budget.Ask(t, func(t router.Turn) (string, error) { return a.ask(ctx, t) })
}

func (a *Agent) ask(ctx context.Context, t router.Turn) (string, error) {
	c := a.config
	request := map[string]any{"stream": false}
	headers := map[string]string{"Idempotency-Key": t.Key}
	if c.Model != "" {
		request["model"] = c.Model
	}
	// An agent's name is in the key so that two agents on one server stay apart.
	session := "gatebot:" + t.Agent + ":" + strings.ReplaceAll(t.Chat.Key, "/", ":")
	switch {
	case c.SessionHeader != "":
		headers[c.SessionHeader] = session
		request["messages"] = whatIsNew(t, c.System)
	case c.SessionField != "":
		request[c.SessionField] = session
		request["messages"] = whatIsNew(t, c.System)
	default:
		request["messages"] = wholeHistory(t, c.System)
	}
	body, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	if body, err = a.endpoint.Post(ctx, body, headers); err != nil {
		return "", failure.Explain(err)
	}
	return readAnswer(body)
}
