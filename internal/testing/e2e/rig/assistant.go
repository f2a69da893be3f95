package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"
)

// ProxyConfig is the section of config.toml for an Assistant.
const ProxyConfig = "\n[agents.main]\nkind = \"proxy\"\n"

// An Assistant is a bot with its own platform code, in mention-only mode. It
// wakes for a tag, a reply to itself or a private message, one at a time, and
// keeps the rest as context. It reconnects for as long as the test runs.
type Assistant struct {
	Responder

	ctx     context.Context
	running sync.WaitGroup
	context []Heard
}

// NewAssistant starts the assistant of ProxyConfig behind a gatebot's proxy.
func NewAssistant(t testing.TB, p Platform, g *Gatebot) *Assistant {
	return NewNamedAssistant(t, p, g, "main")
}

// NewNamedAssistant starts the proxied agent of that name.
func NewNamedAssistant(t testing.TB, p Platform, g *Gatebot, name string) *Assistant {
	ctx, stop := context.WithCancel(context.Background())
	a := &Assistant{Responder: Responder{t: t}, ctx: ctx}
	t.Cleanup(func() {
		stop()
		a.running.Wait()
	})
	p.connect(a, g.URL+"/proxy/"+name+"/"+p.Name())
	return a
}

// keep runs session again whenever it ends.
func (a *Assistant) keep(session func() error) {
	a.running.Go(func() {
		for a.ctx.Err() == nil {
			if session() != nil {
				time.Sleep(20 * time.Millisecond)
			}
		}
	})
}

// hear takes a message, and returns the answer to post, if any.
func (a *Assistant) hear(m Heard, wakes bool) string {
	if !wakes {
		a.context = append(a.context, m)
		return ""
	}
	wake := Wake{Addressed: true, Messages: []Heard{m}, Context: a.context}
	a.context = nil
	return a.think(a.ctx, wake)
}

type object = map[string]any

// call makes a JSON request.
func (a *Assistant) call(method, url, authorization string, body, result any) error {
	var data []byte
	if body != nil {
		data, _ = json.Marshal(body)
	}
	req, err := http.NewRequestWithContext(a.ctx, method, url, bytes.NewReader(data))
	if err != nil {
		return err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {authorization}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("status %d", resp.StatusCode)
	}
	return json.NewDecoder(resp.Body).Decode(result)
}
