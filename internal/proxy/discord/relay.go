package discord

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"

	"gatebot/internal/proxy"
)

// maxJSON bounds the bodies that are read whole. A larger one passes unchanged.
const maxJSON = 8 << 20

// speaks matches the routes on which a POST or PATCH may return the bot's message.
var speaks = regexp.MustCompile(`^/(channels/\d+/(messages(/\d+)?|threads)$|webhooks/|interactions/)`)

func (p *Proxy) relayCall(w http.ResponseWriter, r *http.Request, route string) {
	base, swaps := baseURL(r), p.aliases.on(route)
	if len(swaps) > 0 {
		r.Body = &swapReader{ReadCloser: r.Body, swaps: swaps}
	}
	if err := editJSON(r.Header, &r.Body, &r.ContentLength, func(data []byte) []byte { return p.publicLinks(data, base) }); err != nil {
		refuse(w, http.StatusBadRequest, "the body was cut short")
		return
	}
	if p.screen(w, r, swaps.text(route)) {
		return
	}
	target, err := url.Parse(p.Client.Root().String() + swaps.text(strings.TrimPrefix(r.URL.EscapedPath(), "/api")))
	if err != nil {
		refuse(w, http.StatusBadRequest, "the path is malformed")
		return
	}
	target.RawQuery = swaps.text(r.URL.RawQuery)
	r.Header.Del("Accept-Encoding") // so that we can read the answer
	p.relay.Stream(w, r, target, func(resp *http.Response) error {
		return editJSON(resp.Header, &resp.Body, &resp.ContentLength, func(data []byte) []byte {
			if resp.StatusCode < 300 {
				data = p.answered(r, route, data)
			}
			return p.localLinks(data, base)
		})
	})
}

// answered returns a call's result as the assistant is to get it.
func (p *Proxy) answered(r *http.Request, route string, answer []byte) []byte {
	switch {
	case r.Method == http.MethodGet && strings.HasSuffix(path.Dir(route), "/messages"):
		// OpenClaw checks a message whose tags ping nobody against Discord's copy.
		switch as, _ := p.shown.Get(path.Base(route)); as {
		case unpinged:
			return marshal(unping(parseObject(answer)))
		case noted:
			return marshal(addNote(parseObject(answer), nil))
		}
	case (r.Method == http.MethodPost || r.Method == http.MethodPatch) && speaks.MatchString(route):
		p.listen(r.Context(), answer)
	}
	return answer
}

// listen tells the gate what the assistant said. Discord's echo will not do, as
// it looks the same for every agent on this account.
func (p *Proxy) listen(ctx context.Context, answer []byte) {
	// A new forum post and an answered interaction each wrap their message.
	o := parseObject(answer)
	for _, data := range [][]byte{answer, o["message"], parseObject(o["resource"])["message"]} {
		if m, ok := p.Client.Own(ctx, data); ok {
			p.guesses.Said(m)
		}
	}
}

// editJSON replaces the body of a request or response, if it is JSON.
func editJSON(header http.Header, body *io.ReadCloser, length *int64, edit func([]byte) []byte) error {
	if *length == 0 || !strings.HasPrefix(header.Get("Content-Type"), "application/json") {
		return nil
	}
	data, err := proxy.Peek(body, maxJSON)
	if err != nil || len(data) == 0 || len(data) == maxJSON {
		return err
	}
	data = edit(data)
	*length = int64(len(data))
	header.Set("Content-Length", strconv.Itoa(len(data)))
	*body = struct {
		io.Reader
		io.Closer
	}{bytes.NewReader(data), *body}
	return nil
}
