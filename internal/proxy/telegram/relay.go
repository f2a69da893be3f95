package telegram

import (
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"

	"gatebot/channels"
	"gatebot/internal/platform/botapi"
	"gatebot/internal/proxy"
)

// maxResult bounds the answer that is read for what the assistant said.
const maxResult = 4 << 20

// speaks matches the methods that may return the bot's messages.
var speaks = regexp.MustCompile(`^(send|editmessage|forwardmessage)`)

// forward streams a call to Telegram. method is in lower case, and empty for a download.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, method string) {
	target, err := url.Parse(p.api.Root + r.URL.EscapedPath())
	if err != nil {
		refuse(w, http.StatusBadRequest, "the path is malformed")
		return
	}
	target.RawQuery = r.URL.RawQuery
	if !speaks.MatchString(method) {
		p.relay.Stream(w, r, target, nil)
		return
	}
	r.Header.Del("Accept-Encoding") // so that we can read the answer
	p.relay.Stream(w, r, target, p.listen)
}

// listen tells the gate what the assistant said, which Telegram does not echo.
// It does so before the assistant has the answer, so that the order holds.
func (p *Proxy) listen(resp *http.Response) error {
	if resp.StatusCode != http.StatusOK {
		return nil
	}
	body, err := proxy.Peek(&resp.Body, maxResult)
	if err == nil {
		p.hear(body)
	}
	return err
}

// hear records the messages in a call's answer, and returns the last one's id.
func (p *Proxy) hear(body []byte) (id string) {
	var answer struct {
		Result json.RawMessage `json:"result"`
	}
	_ = json.Unmarshal(body, &answer) // the client will complain for itself
	var results []json.RawMessage
	if json.Unmarshal(answer.Result, &results) != nil { // only an album is a list
		results = []json.RawMessage{answer.Result}
	}
	for _, result := range results {
		// The id is 0 if the message is only scheduled.
		if m, err := botapi.ParseMessage(result, p.me); err == nil && m.ID != "0" && !m.Ephemeral {
			// As an anonymous admin, the bot posts under the chat's name.
			m.Sender = channels.Sender{ID: p.me.ID, Name: p.me.Name, Handle: p.me.Handle, Role: channels.Assistant}
			p.guesses.Said(m)
			id = m.ID
		}
	}
	return id
}
