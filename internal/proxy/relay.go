package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"

	"gatebot/internal/httpx"
)

// A Relay takes the assistant's calls to a platform.
type Relay struct {
	Transport http.RoundTripper
	Log       *slog.Logger
}

// unlogged drops httputil's own lines, which quote what the platform sent.
var unlogged = log.New(io.Discard, "", 0)

// Stream passes a call to target, and the answer back through modify, which may be nil.
func (relay Relay) Stream(w http.ResponseWriter, r *http.Request, target *url.URL, modify func(*http.Response) error) {
	reverse := httputil.ReverseProxy{
		Rewrite:        func(r *httputil.ProxyRequest) { r.Out.URL, r.Out.Host = target, "" },
		Transport:      relay.Transport,
		BufferPool:     &buffers,
		ModifyResponse: modify,
		ErrorHandler:   func(w http.ResponseWriter, _ *http.Request, err error) { relay.Fail(w, err) },
		ErrorLog:       unlogged,
	}
	reverse.ServeHTTP(w, r)
}

// A RefusedError is the platform's answer to a call that it did not carry out.
type RefusedError struct {
	Status int
	header http.Header
	body   []byte
}

func (e *RefusedError) Error() string { return "the platform answered " + httpx.Status(e.Status) }

// Call makes a call on the assistant's behalf, with f as its body unless that is nil.
func (relay Relay) Call(ctx context.Context, method, target string, header http.Header, f Fields) ([]byte, error) {
	var body []byte
	if f != nil {
		body, _ = json.Marshal(f) // each field is valid JSON
		header.Set("Content-Type", "application/json")
	}
	req, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
	if err != nil {
		return nil, httpx.Scrub(err)
	}
	req.Header = header
	resp, err := relay.Transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	result, err := httpx.ReadAll(resp.Body, MaxFields)
	if err == nil && resp.StatusCode >= http.StatusMultipleChoices {
		return nil, &RefusedError{resp.StatusCode, resp.Header, result}
	}
	return result, err
}

// Fail gives the assistant the platform's refusal, or a network error for a
// network error. An answer of our own could pass for the platform's word on
// whether the call took effect.
func (relay Relay) Fail(w http.ResponseWriter, err error) {
	if refused, ok := errors.AsType[*RefusedError](err); ok {
		maps.Copy(w.Header(), refused.header)
		w.WriteHeader(refused.Status)
		_, _ = w.Write(refused.body)
		return
	}
	if !errors.Is(err, context.Canceled) {
		relay.Log.Debug("could not relay the assistant's call", "error", httpx.Cause(err))
	}
	panic(http.ErrAbortHandler)
}

// buffers spares each call a copy buffer of its own.
var buffers bufferPool

type bufferPool struct{ pool sync.Pool }

const bufferSize = 32 << 10

func (b *bufferPool) Get() []byte {
	if buf, ok := b.pool.Get().(*[bufferSize]byte); ok {
		return buf[:]
	}
	return make([]byte, bufferSize)
}

func (b *bufferPool) Put(buf []byte) { b.pool.Put((*[bufferSize]byte)(buf)) }
