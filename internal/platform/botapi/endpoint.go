// Package botapi holds what the Telegram channel and the Telegram proxy share:
// how to reach the Bot API without leaking the token, and how to read its
// updates and messages.
package botapi

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"gatebot/internal/httpx"
)

// Platform is Telegram's name in chat ids.
const Platform = "telegram"

// testSuffix ends a token for Telegram's test environment, whose URLs have it there.
const testSuffix = "/test"

var tokenShape = regexp.MustCompile(`^\d+:[\w-]+(` + testSuffix + `)?$`)

// An Endpoint is the Bot API of one bot.
type Endpoint struct {
	Root  string // with no trailing slash
	Token string
}

// NewEndpoint checks a token and the API's root, which is Telegram's if empty.
func NewEndpoint(token, root string) (Endpoint, error) {
	e := Endpoint{
		Root:  strings.TrimRight(cmp.Or(root, "https://api.telegram.org"), "/"),
		Token: strings.TrimSpace(token),
	}
	if !tokenShape.MatchString(e.Token) {
		return Endpoint{}, errors.New("the Telegram token does not look like 123456:ABC-DEF; copy all of it from @BotFather")
	}
	u, err := url.Parse(e.Root)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.ContainsAny(e.Root, "?#") {
		return Endpoint{}, errors.New("telegram.api_url must be the Bot API's root, such as https://api.telegram.org")
	}
	return e, nil
}

// Secret returns the part of the token that is not the bot's id.
func (e Endpoint) Secret() string {
	_, secret, _ := strings.Cut(strings.TrimSuffix(e.Token, testSuffix), ":")
	return secret
}

// Scrub returns err without the token, which is in every URL. It keeps err's
// place in errors.Is and errors.As.
func (e Endpoint) Scrub(err error) error {
	if err == nil {
		return nil
	}
	return httpx.Reword(err, strings.ReplaceAll(err.Error(), e.Secret(), "***"))
}

// NewTransport returns a transport that keeps connections for several chats at
// once, and notices one that has silently died.
func NewTransport() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConns, t.MaxIdleConnsPerHost = 96, 96
	t.HTTP2 = &http.HTTP2Config{SendPingTimeout: 20 * time.Second}
	return t
}
