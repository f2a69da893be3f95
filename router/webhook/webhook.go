// Package webhook is an agent that takes each turn as one JSON document, which
// docs/agents.md describes.
package webhook

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"gatebot/internal/httpx"
	"gatebot/router"
	"gatebot/router/internal/budget"
	"gatebot/router/internal/failure"
)

// Config says where the webhook is.
type Config struct {
	URL string
	// Key is sent as a bearer token.
	Key     string
	Headers map[string]string
	// Timeout defaults to five minutes.
	Timeout time.Duration
	// Secret, if set, signs each body with HMAC-SHA256.
	Secret string
	// Log gets one warning if the webhook's answers cannot be posted. Nil means slog.Default.
	Log *slog.Logger
}

// An Agent is a router.Agent.
type Agent struct {
	endpoint *httpx.Endpoint
	secret   []byte
	log      *slog.Logger
	warn     sync.Once
}

// New returns the agent.
func New(c Config) *Agent {
	return &Agent{endpoint: httpx.NewEndpoint(c.URL, c.Key, c.Headers, c.Timeout), secret: []byte(c.Secret), log: cmp.Or(c.Log, slog.Default())}
}

// Answer implements router.Agent.
func (a *Agent) Answer(ctx context.Context, t router.Turn) (string, error) {
	t.Seen = nil // it is not sent, so it takes none of the budget
	answer, err := budget.Ask(t, func(t router.Turn) (string, error) { return a.ask(ctx, t) })
	if errors.Is(err, errReceipt) || errors.Is(err, errNoText) {
		a.warn.Do(func() { a.log.Warn(err.Error(), "agent", t.Agent) })
		return "", nil
	}
	return answer, err
}

func (a *Agent) ask(ctx context.Context, t router.Turn) (string, error) {
	body, err := json.Marshal(newPayload(t))
	if err != nil {
		return "", err
	}
	headers := map[string]string{"Idempotency-Key": t.Key}
	if len(a.secret) > 0 {
		mac := hmac.New(sha256.New, a.secret)
		mac.Write(body)
		headers["X-Gatebot-Signature"] = "sha256=" + hex.EncodeToString(mac.Sum(nil))
	}
	if body, err = a.endpoint.Post(ctx, body, headers); err != nil {
		return "", failure.Explain(err)
	}
	return readAnswer(body)
}
