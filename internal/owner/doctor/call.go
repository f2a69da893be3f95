package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"gatebot/internal/httpx"
)

const callTimeout = 15 * time.Second

// call makes a request with no body, and fills answer with as much as it can of
// a JSON reply. The error says that there was no reply, and holds no secret.
func call(ctx context.Context, method, url string, headers map[string]string, answer any) (status int, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, fmt.Errorf("no answer in %v", callTimeout))
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return 0, httpx.Scrub(err)
	}
	req.Close = true
	req.Header.Set("User-Agent", "gatebot")
	for name, value := range headers {
		req.Header.Set(name, value)
	}
	resp, err := httpx.NewClient(url).Do(req)
	if err != nil {
		return 0, httpx.Scrub(err)
	}
	defer resp.Body.Close()
	_ = json.NewDecoder(io.LimitReader(resp.Body, 8<<20)).Decode(answer)
	return resp.StatusCode, nil
}

func bearer(key string) map[string]string {
	if key == "" {
		return map[string]string{}
	}
	return map[string]string{"Authorization": "Bearer " + key}
}

// temporary reports whether a status blames the server, not the request.
func temporary(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func answered(url string, status int) string {
	return httpx.Origin(url) + " answered " + httpx.Status(status)
}

// signedIn judges a platform's answer to "who am I?", and reports whether the checks can go on.
func (r *report) signedIn(apiURL string, status int, err error, named bool, tokenFix string) bool {
	switch {
	case err != nil:
		r.fail(err.Error(), "check this machine's network and HTTPS_PROXY, and "+r.subject+".api_url")
	case status == http.StatusUnauthorized:
		r.fail("the token was refused", tokenFix)
	case temporary(status):
		r.fail(answered(apiURL, status), "try again in a while")
	case !named:
		r.fail(answered(apiURL, status)+", and named no bot", "check "+r.subject+".api_url and the token")
	default:
		return true
	}
	return false
}
