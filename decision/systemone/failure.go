package systemone

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"gatebot/decision"
	"gatebot/internal/httpx"
)

func (c *Client) unreachable(err error) error {
	return &decision.Unavailable{Cause: decision.Transport, Detail: httpx.Scrub(err).Error() + "; check that the server is running at the provider's url"}
}

// refusal explains an error status. The body stays unread, as it may echo the
// state or the key.
func (c *Client) refusal(resp *http.Response) error {
	u, hint := &decision.Unavailable{Cause: decision.Transport}, ""
	switch status := resp.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		u.Cause, hint = decision.Authentication, "; check the provider's key"
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity:
		u.Cause, hint = decision.UnsupportedInput, "; check the model's name, and the server's limits on questions and length"
	case status == http.StatusRequestEntityTooLarge:
		u.Cause, hint = decision.UnsupportedInput, "; send less at a time"
	case status == http.StatusTooManyRequests:
		u.Cause, u.RetryAfter = decision.RateLimited, retryAfter(resp.Header)
	case status == http.StatusPaymentRequired:
		hint = "; the account has no credit"
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented:
		hint = "; check the model's name, and that url is the whole endpoint, which usually ends in /v1/systemone"
	case status/100 == 3:
		hint = "; redirects are not followed, so set url to the final address"
	}
	u.Detail = fmt.Sprintf("%s answered %s%s", httpx.Origin(c.config.URL), httpx.Status(resp.StatusCode), hint)
	return u
}

// longestPause keeps an absurd header from overflowing a Duration.
const longestPause = 24 * time.Hour

// retryAfter returns the pause that the server asks for, or 0.
func retryAfter(h http.Header) time.Duration {
	for _, form := range []struct {
		header string
		unit   time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if n, err := strconv.ParseFloat(h.Get(form.header), 64); err == nil && n >= 0 {
			return time.Duration(math.Min(n*float64(form.unit), float64(longestPause)))
		}
	}
	if date, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return min(max(time.Until(date), 0), longestPause)
	}
	return 0
}
