package discordapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"gatebot/channels"
	"gatebot/internal/httpx"
)

var errBadAnswer = errors.New("the answer is not the JSON that was expected")

// A request is one REST call.
type request struct {
	method string
	path   string // after the version, with any query
	body   any
	// picture, if set, is uploaded with the body.
	picture *channels.Picture
	// patience is how long to keep trying through an outage or a rate limit.
	patience time.Duration
}

// An apiError is a refusal. It keeps Discord's summary but not its details,
// which may quote the text that was sent.
type apiError struct {
	status     int
	code       int
	message    string
	retryAfter time.Duration
}

func (e *apiError) Error() string {
	if e.code == 0 {
		return fmt.Sprintf("HTTP %d", e.status)
	}
	return fmt.Sprintf("HTTP %d: %s (code %d)", e.status, e.message, e.code)
}

// isTransient reports whether the same call may yet succeed.
func isTransient(err error) bool {
	if refusal, ok := errors.AsType[*apiError](err); ok {
		return refusal.status == http.StatusTooManyRequests || refusal.status >= 500
	}
	return err != nil && !errors.Is(err, errToken) && !errors.Is(err, errBadAnswer)
}

// call makes a request, and decodes the answer into result unless that is nil.
func (c *Client) call(ctx context.Context, r request, result any) error {
	deadline := time.Now().Add(r.patience)
	for failures := 0; ; failures++ {
		body, err := c.attempt(ctx, r)
		if err == nil && result != nil && json.Unmarshal(body, result) != nil {
			return errBadAnswer
		}
		if !isTransient(err) {
			return err
		}
		wait := backoff(failures)
		if refusal, ok := errors.AsType[*apiError](err); ok && refusal.retryAfter > 0 {
			wait = refusal.retryAfter
		}
		if time.Until(deadline) < wait {
			return err
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func (c *Client) attempt(ctx context.Context, r request) ([]byte, error) {
	type answer struct {
		body []byte
		err  error
	}
	// discordgo waits for an empty bucket to refill without watching the context.
	done := make(chan answer, 1)
	go func() {
		body, err := c.exchange(ctx, r)
		done <- answer{body, err}
	}()
	select {
	case a := <-done:
		return a.body, restError(a.err)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Client) exchange(ctx context.Context, r request) ([]byte, error) {
	url := c.root.String() + "/v10" + r.path
	bucket, _, _ := strings.Cut(r.method+r.path, "?")
	if r.picture == nil {
		return c.rest.RequestWithBucketID(r.method, url, r.body, bucket, discordgo.WithContext(ctx))
	}
	contentType, form, err := discordgo.MultipartBodyWithJSON(r.body, []*discordgo.File{{
		Name: httpx.FileName(r.picture.MIME), ContentType: r.picture.MIME, Reader: bytes.NewReader(r.picture.Data),
	}})
	if err != nil {
		return nil, err
	}
	return c.rest.RequestWithLockedBucket(r.method, url, contentType, form, c.rest.Ratelimiter.LockBucket(bucket), 0, discordgo.WithContext(ctx))
}

// restError turns discordgo's errors into ones that are safe to log.
func restError(err error) error {
	if limit, ok := errors.AsType[*discordgo.RateLimitError](err); ok {
		return &apiError{status: http.StatusTooManyRequests, retryAfter: limit.RetryAfter}
	}
	if refusal, ok := errors.AsType[*discordgo.RESTError](err); ok {
		e := &apiError{status: refusal.Response.StatusCode}
		if e.status == http.StatusUnauthorized {
			return errToken
		}
		if refusal.Message != nil {
			e.code, e.message = refusal.Message.Code, refusal.Message.Message
		}
		return e
	}
	// It has no type for a 502, and quotes the whole error page.
	if err != nil && strings.HasPrefix(err.Error(), "Exceeded Max retries") {
		return &apiError{status: http.StatusBadGateway}
	}
	return httpx.Cause(err)
}

// backoff doubles from about 0.2 s to about 25 s.
func backoff(failures int) time.Duration {
	wait := 150 * time.Millisecond << min(failures, 7)
	return wait + rand.N(wait/2)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
