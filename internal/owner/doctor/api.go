package doctor

import (
	"context"
	"net/http"
)

// minAPIKey is the length under which a key could be guessed.
const minAPIKey = 16

// api checks the verdict API with a call that has no body, and so stores nothing.
func (d *doctor) api(ctx context.Context, r *report) {
	url := d.ownURL() + "/v1/messages"
	if len(d.cfg.APIKey) < minAPIKey {
		r.warn("the key is short, and whoever guesses it can read the chats", "make one with `openssl rand -hex 16`, and put it in api.key")
	}
	// The key goes to no other program that may have the port.
	var health struct{ OK *bool }
	if _, _ = call(ctx, http.MethodGet, d.ownURL()+"/healthz", nil, &health); health.OK == nil {
		r.ok("once gatebot runs, callers must use %s", url)
		return
	}
	switch status, err := call(ctx, http.MethodPost, url, bearer(d.cfg.APIKey), nil); {
	case err != nil:
		r.fail(err.Error(), "see gatebot's log")
	case status == http.StatusBadRequest:
		r.ok("%s takes the key", url)
	case status == http.StatusUnauthorized:
		r.fail("the running gatebot has another key", "reload or restart it with this config")
	default:
		r.fail("the running gatebot does not serve the API", "restart it with this config")
	}
}
