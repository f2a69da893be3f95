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

	"github.com/go-telegram/bot"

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

// An envelope is an answer of the Bot API.
type envelope[R any] struct {
	OK          bool   `json:"ok"`
	Result      R      `json:"result"`
	Description string `json:"description"`
	ErrorCode   int    `json:"error_code"`
	Parameters  struct {
		RetryAfter int `json:"retry_after"`
		MovedTo    int `json:"migrate_to_chat_id"`
	} `json:"parameters"`
}

var errMalformed = outage(errors.New("the answer is cut short or malformed"))

// call sends params as JSON, where the library would build a form, and reads
// only as much of the result as R asks for. Its errors are the library's.
func call[R any](ctx context.Context, c *Channel, method string, params any) (result R, err error) {
	data, err := json.Marshal(params)
	if err != nil {
		return result, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.api.Root+"/bot"+c.api.Token+"/"+method, bytes.NewReader(data))
	if err != nil {
		return result, err
	}
	req.Header.Set("Content-Type", "application/json")
	_, body, err := c.http.fetch(req)
	if err != nil {
		return result, err
	}
	return decode[R](body)
}

var refusals = map[int]error{
	http.StatusBadRequest: bot.ErrorBadRequest, http.StatusUnauthorized: bot.ErrorUnauthorized,
	http.StatusForbidden: bot.ErrorForbidden, http.StatusNotFound: bot.ErrorNotFound, http.StatusConflict: bot.ErrorConflict,
}

func decode[R any](body []byte) (result R, err error) {
	var e envelope[R]
	switch err := json.Unmarshal(body, &e); {
	case err != nil && e.OK: // it was carried out, so it must not be tried again
		return result, errors.New("the answer has a result of another kind")
	case err != nil:
		return result, errMalformed
	case e.OK:
		return e.Result, nil
	case e.Parameters.MovedTo != 0:
		return result, &bot.MigrateError{Message: e.Description, MigrateToChatID: e.Parameters.MovedTo}
	case e.ErrorCode == http.StatusTooManyRequests:
		return result, &bot.TooManyRequestsError{Message: e.Description, RetryAfter: e.Parameters.RetryAfter}
	case refusals[e.ErrorCode] != nil:
		return result, fmt.Errorf("%w, %s", refusals[e.ErrorCode], e.Description)
	}
	return result, fmt.Errorf("error %d, %s", e.ErrorCode, e.Description)
}

// Do implements bot.HttpClient.
func (c client) Do(req *http.Request) (*http.Response, error) {
	status, body, err := c.fetch(req)
	if err != nil {
		return nil, err
	}
	// The library's error would quote the body, which holds the text that was sent.
	if json.Unmarshal(body, new(envelope[json.RawMessage])) != nil {
		return nil, errMalformed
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
