// Package systemone is a decision provider for servers that speak the System
// One API, such as TypeSafe, OpenRouter, Kev, Ollama and llama.cpp.
package systemone

import (
	"bytes"
	"context"
	"errors"
	"net/http"

	"gatebot/decision"
	"gatebot/internal/httpx"
)

// Config names a server.
type Config struct {
	// URL is the whole endpoint, such as "http://127.0.0.1:8009/v1/systemone".
	URL string
	// Key is sent as a bearer token, if there is one. None is read from the environment.
	Key string
}

// A Client is a decision.Provider, to be wrapped by decision.Guard as a remote
// one. It follows no redirect, and reaches a local URL without a proxy.
type Client struct {
	config Config
	http   *http.Client
}

// New returns a client. It is safe for concurrent use.
func New(c Config) *Client {
	return &Client{config: c, http: httpx.NewClient(c.URL)}
}

const maxResponse = 4 << 20

// Decide implements decision.Provider with one HTTP call.
func (c *Client) Decide(ctx context.Context, req decision.Request) (decision.Result, error) {
	body, err := encodeRequest(req)
	if err != nil { // which could quote the state
		return decision.Result{}, &decision.Unavailable{Cause: decision.UnsupportedInput, Detail: "the request cannot be written as JSON"}
	}
	if body, err = c.post(ctx, body); err != nil {
		return decision.Result{}, err
	}
	result, err := decodeResult(body, req.Questions)
	if err != nil {
		return decision.Result{}, &decision.Unavailable{Cause: decision.InvalidResponse, Detail: err.Error()}
	}
	return result, nil
}

func (c *Client) post(ctx context.Context, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.URL, bytes.NewReader(body))
	if err != nil {
		return nil, c.unreachable(err)
	}
	req.Header = httpx.Header("application/json", c.config.Key)
	req.Header.Set("Accept", "application/json")
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.unreachable(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return nil, c.refusal(resp)
	}
	body, err = httpx.ReadAll(resp.Body, maxResponse)
	if errors.Is(err, httpx.ErrTooLarge) {
		return nil, &decision.Unavailable{Cause: decision.InvalidResponse, Detail: "the answer is over 4 MB"}
	} else if err != nil {
		return nil, c.unreachable(err)
	}
	return body, nil
}
