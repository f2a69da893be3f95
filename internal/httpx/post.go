package httpx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

const (
	// maxAnswer has room for the largest picture that a platform takes, in base64.
	maxAnswer = 16 << 20
	// maxRefusal is how much of a refusal is read to learn its cause.
	maxRefusal = 16 << 10
)

// errLate tells the endpoint's own timeout from the caller's.
var errLate = errors.New("the agent's timeout has passed")

// An Endpoint is an agent's URL, and how to call it.
type Endpoint struct {
	url     string
	header  http.Header
	timeout time.Duration
	client  *http.Client
}

// NewEndpoint returns an endpoint that sends key as a bearer token, if there is
// one. A zero timeout means five minutes.
func NewEndpoint(url, key string, headers map[string]string, timeout time.Duration) *Endpoint {
	header := Header("application/json", key)
	for name, value := range headers {
		header.Set(name, value)
	}
	if timeout <= 0 {
		timeout = 5 * time.Minute
	}
	return &Endpoint{url: url, header: header, timeout: timeout, client: NewClient(url)}
}

// Post sends JSON with some more headers, and returns the body of a 2xx answer.
// Any other gives a *StatusError.
func (e *Endpoint) Post(ctx context.Context, body []byte, headers map[string]string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, e.timeout, errLate)
	defer cancel()
	answer, err := e.post(ctx, body, headers)
	if err != nil && errors.Is(context.Cause(ctx), errLate) {
		return nil, fmt.Errorf("%s: no answer in %s; raise the agent's timeout if it needs longer", Origin(e.url), e.timeout)
	}
	return answer, Scrub(err)
}

func (e *Endpoint) post(ctx context.Context, body []byte, headers map[string]string) ([]byte, error) {
	var reused, answered atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn:              func(c httptrace.GotConnInfo) { reused.Store(c.Reused) },
		GotFirstResponseByte: func() { answered.Store(true) },
	})
	resp, err := e.send(traced, body, headers)
	if err != nil && reused.Load() && !answered.Load() && ctx.Err() == nil {
		// The server may have closed the connection while it lay idle, and the others too.
		e.client.CloseIdleConnections()
		resp, err = e.send(ctx, body, headers)
	}
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		refusal, _ := io.ReadAll(io.LimitReader(resp.Body, maxRefusal))
		return nil, &StatusError{Code: resp.StatusCode, Body: refusal, origin: Origin(e.url)}
	}
	answer, err := ReadAll(resp.Body, maxAnswer)
	if errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("%s: the answer is over %d MB", Origin(e.url), maxAnswer>>20)
	}
	return answer, err
}

// send sends the request exactly once.
func (e *Endpoint) send(ctx context.Context, body []byte, headers map[string]string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// Given a body that it can read again, net/http repeats a request that has an
	// Idempotency-Key on one idle connection after another.
	req.GetBody = nil
	req.Header = e.header.Clone()
	for name, value := range headers {
		req.Header.Set(name, value)
	}
	return e.client.Do(req)
}

// A StatusError is an answer with a status other than 2xx.
type StatusError struct {
	Code int
	// Body is the start of the answer. It may echo the chat or the key, so it
	// must not be logged.
	Body   []byte
	origin string
}

func (e *StatusError) Error() string {
	return e.origin + " answered " + Status(e.Code) + hint(e.Code)
}

func hint(status int) string {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return "; check the agent's key"
	case status == http.StatusBadRequest, status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return "; check the agent's url and model"
	case status/100 == 3:
		return "; redirects are not followed, so set url to the final address"
	}
	return ""
}
