// Package httpx holds what all of gatebot's calls to agents and models have in
// common: a careful client, and errors that are safe to log.
package httpx

import (
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// IsLocal reports whether the URL names this machine.
func IsLocal(rawURL string) bool {
	u, err := url.Parse(rawURL)
	if err != nil {
		return false
	}
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
		return addr.Unmap().IsLoopback() || addr.IsUnspecified()
	}
	return strings.EqualFold(strings.TrimSuffix(u.Hostname(), "."), "localhost")
}

// maxIdle is how many unused connections a client keeps. That is one for each of
// an agent's running turns, and fits the 256 files that some systems allow a process.
const maxIdle = 96

// NewClient returns a client for calls to rawURL, with a connection pool of its
// own and no timeout but the request's. It follows no redirect, which would
// take chat text somewhere that the config does not name, and it reaches a
// local URL directly whatever HTTP_PROXY says.
func NewClient(rawURL string) *http.Client {
	transport := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConnsPerHost: maxIdle,
		IdleConnTimeout:     90 * time.Second,
	}
	if !IsLocal(rawURL) {
		transport.Proxy = http.ProxyFromEnvironment
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Header returns the headers of a post, with key as a bearer token if there is one.
func Header(contentType, key string) http.Header {
	header := http.Header{"Content-Type": {contentType}, "User-Agent": {"gatebot"}}
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	return header
}

// OpenAIURL returns an endpoint of an OpenAI-style API, given the server's
// address, the API's root, or its chat completions endpoint.
func OpenAIURL(given, endpoint string) string {
	u, err := url.Parse(given)
	if err != nil {
		return given // the first call will say so
	}
	root := cmp.Or(strings.TrimRight(u.Path, "/"), "/v1")
	u.Path = strings.TrimSuffix(root, "/chat/completions") + endpoint
	return u.String()
}

// ErrTooLarge is ReadAll's error for a body over its limit.
var ErrTooLarge = errors.New("the body is too large")

// ReadAll reads a body of at most limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(body)) > limit {
		return nil, ErrTooLarge
	}
	return body, Cause(err)
}

// FileName names an upload of a MIME type. Platforms go by the extension.
func FileName(mimeType string) string {
	kind, subtype, _ := strings.Cut(mimeType, "/")
	subtype, _, _ = strings.Cut(subtype, "+")
	extension := cmp.Or(map[string]string{"jpeg": "jpg", "plain": "txt"}[subtype], subtype, "bin")
	if kind == "image" {
		return "picture." + extension
	}
	return "file." + extension
}
