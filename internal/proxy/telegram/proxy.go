// Package telegram serves the Bot API to a proxied assistant. Updates come from
// the gate's feed; nearly every other call streams through to Telegram.
package telegram

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"gatebot/channels"
	"gatebot/internal/platform/botapi"
	"gatebot/internal/proxy"
)

// Config sets up a Proxy.
type Config struct {
	// Token and APIURL are the channel's. The assistant must present the token.
	Token, APIURL string
	Me            channels.Identity
	Feed          proxy.Feed
	Mark          proxy.Mark
	// Subscribe comes from [Subscriptions.Add]. It is told which kinds of update
	// the assistant wants, first by New: so call New before the channel's Receive.
	Subscribe func(kinds []string)
	Log       *slog.Logger
}

// A Proxy is an http.Handler for /bot<token>/<method> and /file/bot<token>/<path>.
// A long poll ends with its request's context.
type Proxy struct {
	api       botapi.Endpoint
	me        channels.Identity
	feed      proxy.Feed
	mark      proxy.Mark
	subscribe func(kinds []string)
	log       *slog.Logger
	relay     proxy.Relay
	guesses   *proxy.Guesses

	// polling keeps two polls from numbering the same updates.
	polling sync.Mutex

	mu      sync.Mutex
	kinds   []string                // the assistant's allowed_updates; nil until it says
	endPoll context.CancelCauseFunc // of the last poll
}

// New checks the config. It makes no request.
func New(cfg Config) (*Proxy, error) {
	api, err := botapi.NewEndpoint(cfg.Token, cfg.APIURL)
	if err != nil {
		return nil, err
	}
	p := &Proxy{
		api: api, me: cfg.Me, feed: cfg.Feed, mark: cfg.Mark, subscribe: cfg.Subscribe,
		log: cmp.Or(cfg.Log, slog.Default()), endPoll: func(error) {}, kinds: cfg.Feed.Subscribed(),
	}
	p.relay = proxy.Relay{Transport: botapi.NewTransport(), Log: p.log}
	p.guesses = proxy.NewGuesses(p.feed, poster{p}, p.log)
	// Some clients name their kinds only once, and may have done so before we restarted.
	p.subscribe(p.kinds)
	return p, nil
}

// Close posts the short answers that are still held. Calls are still served.
func (p *Proxy) Close() { p.guesses.Close() }

var (
	// Nothing looser may go upstream, which might take it for getUpdates.
	methodShape = regexp.MustCompile(`^\w+/?$`)
	dotSegment  = regexp.MustCompile(`(^|[/\\])\.\.?([/\\]|$)`)
)

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, download := strings.CutPrefix(r.URL.Path, "/file")
	path, isBot := strings.CutPrefix(path, "/bot")
	token, rest, _ := strings.Cut(path, "/")
	// The URLs of Telegram's test environment have "/test" after the token.
	ours, rest := strings.TrimSuffix(p.api.Token, "/test"), strings.TrimPrefix(rest, "test/")
	switch {
	case isBot && subtle.ConstantTimeCompare([]byte(token), []byte(ours)) != 1:
		refuse(w, http.StatusUnauthorized, "gatebot serves only the bot whose token it was given")
	case isBot && download && !dotSegment.MatchString(rest):
		p.forward(w, r, "")
	case isBot && !download && methodShape.MatchString(rest):
		p.call(w, r, strings.ToLower(strings.TrimSuffix(rest, "/")))
	default:
		refuse(w, http.StatusNotFound, "after the proxy's URL comes /bot<token>/<method> or /file/bot<token>/<path>")
	}
}

func (p *Proxy) call(w http.ResponseWriter, r *http.Request, method string) {
	var local func(context.Context, http.ResponseWriter, proxy.Fields)
	switch method {
	case "getupdates":
		local = p.getUpdates
	case "setwebhook", "deletewebhook":
		local = p.setWebhook
	case "getwebhookinfo":
		local = p.getWebhookInfo
	case "logout", "close": // upstream, these would lock gatebot out too
		local = func(_ context.Context, w http.ResponseWriter, _ proxy.Fields) { reply(w, []byte("true")) }
	default:
		p.screen(w, r, method)
		return
	}
	args, err := proxy.ReadFields(r)
	if err != nil {
		refuse(w, http.StatusBadRequest, "the parameters must be a query, JSON, a form or multipart data of at most 1 MB")
		return
	}
	local(r.Context(), w, args)
}

// setWebhook serves deleteWebhook too, which is the same with no URL.
func (p *Proxy) setWebhook(_ context.Context, w http.ResponseWriter, args proxy.Fields) {
	if args.Get("url") != "" {
		const fix = "gatebot does not deliver by webhook; switch the assistant to polling (getUpdates)"
		p.log.Warn("refused the assistant's setWebhook: " + fix)
		refuse(w, http.StatusBadRequest, fix)
		return
	}
	// Many clients ask for this at every start, and would lose what the gate has
	// promised to keep for them.
	if strings.EqualFold(args.Get("drop_pending_updates"), "true") {
		if n := len(p.waiting()); n > 0 {
			p.log.Info("the assistant asked to drop its pending updates; it gets them all the same", "updates", n)
		}
	}
	reply(w, []byte("true"))
}

func (p *Proxy) getWebhookInfo(_ context.Context, w http.ResponseWriter, _ proxy.Fields) {
	reply(w, marshal(struct {
		URL         string   `json:"url"`
		Certificate bool     `json:"has_custom_certificate"`
		Pending     int      `json:"pending_update_count"`
		Kinds       []string `json:"allowed_updates,omitempty"`
	}{Pending: len(p.waiting()), Kinds: p.allow("")}))
}

// number returns zero for what is absent or no number, as Telegram does. Some
// clients write a timeout as 10.0.
func number(f proxy.Fields, name string) int64 {
	const exact = 1 << 53
	n, _ := strconv.ParseFloat(f.Get(name), 64)
	if -exact < n && n < exact {
		return int64(n)
	}
	return 0
}

func reply(w http.ResponseWriter, result []byte) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(append(append([]byte(`{"ok":true,"result":`), result...), '}'))
}

func refuse(w http.ResponseWriter, status int, why string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(marshal(map[string]any{"ok": false, "error_code": status, "description": http.StatusText(status) + ": " + why}))
}

// marshal is for values made of strings, numbers and valid JSON, which cannot fail.
func marshal(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}
