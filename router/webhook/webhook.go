// Package webhook is an agent that takes each turn as one JSON document, which
// docs/agents.md describes.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"regexp"
	"time"
	"unicode/utf8"

	"gatebot/internal/httpx"
	"gatebot/router"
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
}

// An Agent is a router.Agent.
type Agent struct {
	endpoint *httpx.Endpoint
	secret   []byte
}

// New returns the agent.
func New(c Config) *Agent {
	return &Agent{endpoint: httpx.NewEndpoint(c.URL, c.Key, c.Headers, c.Timeout), secret: []byte(c.Secret)}
}

// Answer implements router.Agent.
func (a *Agent) Answer(ctx context.Context, t router.Turn) (string, error) {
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
		return "", err
	}
	return readAnswer(body)
}

var (
	looksLikeJSON = regexp.MustCompile(`^(\[\s*)?\{\s*["}]`)
	looksLikePage = regexp.MustCompile(`(?i)^<(!doctype|html)`)
)

// readAnswer goes by the body alone: hand-made webhooks seldom set the right content type.
func readAnswer(body []byte) (string, error) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	switch {
	case !utf8.Valid(body):
		return "", errors.New("the answer is not UTF-8 text")
	case looksLikePage.Match(body):
		return "", errors.New("the answer is a web page; check the agent's url")
	case looksLikeJSON.Match(body):
		return readObjects(body)
	case string(body) == "[]":
		return "", nil
	}
	var quoted string
	if json.Unmarshal(body, &quoted) == nil {
		return quoted, nil
	}
	return string(body), nil
}

// readObjects takes an object, or the list of them that n8n answers with.
func readObjects(body []byte) (string, error) {
	if body[0] == '{' {
		body = append(append([]byte("["), body...), ']')
	}
	var answers []struct{ Text, Reply, Output string }
	if json.Unmarshal(body, &answers) != nil {
		return "", errors.New(`the answer is not JSON of the form {"text": "..."}`)
	}
	return cmp.Or(answers[0].Text, answers[0].Reply, answers[0].Output), nil
}
