package httpx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// maxAnswer is far above any answer that could be posted in a chat.
const maxAnswer = 4 << 20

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
// The body of any other stays out of the error, as it may echo the chat or the key.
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
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = e.header.Clone()
	for name, value := range headers {
		req.Header.Set(name, value)
	}
	resp, err := e.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if code := resp.StatusCode; code/100 != 2 {
		return nil, fmt.Errorf("%s answered %d %s%s", Origin(e.url), code, http.StatusText(code), hint(code))
	}
	answer, err := ReadAll(resp.Body, maxAnswer)
	if errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("%s: the answer is over %d MB", Origin(e.url), maxAnswer>>20)
	}
	return answer, err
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
