package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"sync"

	"gatebot/channels"
	"gatebot/internal/platform/botapi"
)

// maxResult bounds the answer that is read for what the assistant said.
const maxResult = 4 << 20

// speaks matches the paths of methods that may return the bot's messages.
var speaks = regexp.MustCompile(`(?i)^/bot[^/]+/(send|editMessage|forwardMessage)`)

type speaksKey struct{}

func (p *Proxy) newRelay() (*httputil.ReverseProxy, error) {
	root, err := url.Parse(p.api.Root)
	if err != nil {
		return nil, p.api.Scrub(err)
	}
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(root)
			r.Out.URL.RawQuery = r.In.URL.RawQuery // or a text with a semicolon would be dropped
			if speaks.MatchString(r.In.URL.Path) {
				r.Out.Header.Del("Accept-Encoding") // so that we can read the answer
				r.Out = r.Out.WithContext(context.WithValue(r.Out.Context(), speaksKey{}, true))
			}
		},
		Transport:      botapi.NewTransport(),
		BufferPool:     new(buffers),
		ModifyResponse: p.listen,
		ErrorHandler:   p.hangUp,
		ErrorLog:       slog.NewLogLogger(p.log.Handler(), slog.LevelDebug),
	}, nil
}

// listen tells the gate what the assistant said, which Telegram does not echo.
// It does so before the assistant has the answer, so that the order holds.
func (p *Proxy) listen(resp *http.Response) error {
	if resp.StatusCode != http.StatusOK || resp.Request.Context().Value(speaksKey{}) == nil {
		return nil
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxResult))
	if err != nil {
		return err
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(body), resp.Body), resp.Body}
	p.hear(body)
	return nil
}

// hear records the messages in a call's answer.
func (p *Proxy) hear(body []byte) {
	var answer struct {
		Result json.RawMessage `json:"result"`
	}
	_ = json.Unmarshal(body, &answer) // the client will complain for itself
	var results []json.RawMessage
	if json.Unmarshal(answer.Result, &results) != nil { // only an album is a list
		results = []json.RawMessage{answer.Result}
	}
	for _, result := range results {
		// The id is 0 if the chat does not see the message: it is ephemeral, or only scheduled.
		if m, err := botapi.ParseMessage(result, p.me); err == nil && m.ID != "0" {
			// As an anonymous admin, the bot posts under the chat's name.
			m.Sender = channels.Sender{ID: p.me.ID, Name: p.me.Name, Handle: p.me.Handle, Role: channels.Assistant}
			p.feed.Said(m)
		}
	}
}

// hangUp gives the client a network error for a network error. An answer of our
// own could pass for Telegram's word on whether the call took effect.
func (p *Proxy) hangUp(_ http.ResponseWriter, _ *http.Request, err error) {
	if !errors.Is(err, context.Canceled) {
		p.log.Debug("could not relay the assistant's call to Telegram", "error", p.api.Scrub(err))
	}
	panic(http.ErrAbortHandler)
}

// buffers spares each call a copy buffer of its own.
type buffers struct {
	pool sync.Pool
}

const bufferSize = 32 << 10

func (b *buffers) Get() []byte {
	if buf, ok := b.pool.Get().(*[bufferSize]byte); ok {
		return buf[:]
	}
	return make([]byte, bufferSize)
}

func (b *buffers) Put(buf []byte) {
	b.pool.Put((*[bufferSize]byte)(buf))
}
