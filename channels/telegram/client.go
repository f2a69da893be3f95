package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"gatebot/internal/httpx"
)

const (
	pollTimeout = 30 * time.Second
	callTimeout = pollTimeout + 15*time.Second
	maxReply    = 64 << 20 // far above a hundred of the longest updates
)

// errOutage marks a call that failed through no fault of its own.
var errOutage = errors.New("no answer from Telegram")

// client makes Bot API calls. It tells outages from refusals, which the library
// does not, and keeps bodies that are not Telegram's out of errors.
type client struct {
	plain *http.Client
}

// An envelope is what the library needs of every answer.
type envelope struct {
	OK          bool   `json:"ok"`
	Description string `json:"description"`
	ErrorCode   int    `json:"error_code"`
	Parameters  struct {
		RetryAfter int `json:"retry_after"`
		MovedTo    int `json:"migrate_to_chat_id"`
	} `json:"parameters"`
}

// Do implements bot.HttpClient.
func (c client) Do(req *http.Request) (*http.Response, error) {
	status, body, err := c.fetch(req)
	if err != nil {
		return nil, err
	}
	// The library's error would quote the body, which holds the text that was sent.
	if json.Unmarshal(body, new(envelope)) != nil {
		return nil, outage(errors.New("the answer is cut short or malformed"))
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

func (c client) fetch(req *http.Request) (status int, body []byte, err error) {
	ctx, cancel := context.WithTimeout(req.Context(), callTimeout)
	defer cancel()
	resp, err := c.plain.Do(req.WithContext(ctx))
	if err != nil {
		return 0, nil, outage(err)
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(io.LimitReader(resp.Body, maxReply))
	isJSON := bytes.HasPrefix(bytes.TrimSpace(body), []byte("{"))
	switch status = resp.StatusCode; {
	case err != nil:
		return 0, nil, outage(err)
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests && !isJSON:
		return 0, nil, outage(errors.New(httpx.Status(status)))
	case !isJSON:
		return 0, nil, fmt.Errorf("the answer (%s) is not JSON", httpx.Status(status))
	}
	return status, body, nil
}

func outage(err error) error {
	return fmt.Errorf("%w: %w", errOutage, httpx.Cause(err))
}
