// Package discord serves Discord's API to a proxied assistant. REST calls stream
// through. Gateway sessions are our own: messages come from the gate's feed, and
// every other event straight from the channel's session with Discord.
package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/netip"
	"regexp"
	"strings"
	"sync"

	"gatebot/channels"
	"gatebot/internal/platform/discordapi"
	"gatebot/internal/proxy"
	"gatebot/internal/recent"
)

// Config sets up a Proxy.
type Config struct {
	// Client is the channel. The assistant must present its token.
	Client *discordapi.Client
	Me     channels.Identity
	Feed   proxy.Feed
	Mark   proxy.Mark
	// Name is the assistant's, as Interactions knows it. All proxies on a client share those.
	Name         string
	Interactions *Interactions
	// DiscordLinks leaves the links to attachments as Discord gave them.
	DiscordLinks bool
	Log          *slog.Logger
}

// A Proxy is one assistant's http.Handler for /api/, /gateway and /files/.
type Proxy struct {
	Config
	hosts   []fileHost
	aliases *aliases
	relay   proxy.Relay
	guesses *proxy.Guesses
	// shown has the messages that the assistant was last given, by id.
	shown *recent.Map[form]
	// callers has the addresses from which the token last came.
	callers *recent.Map[struct{}]

	// open ends when the gateway closes for good, with a closing as its cause.
	open    context.Context
	shut    context.CancelCauseFunc
	running sync.WaitGroup

	mu      sync.Mutex
	world   *world   // nil until Discord's first READY
	session *session // the assistant's latest, which may have ended
}

// New makes no request. It comes before the client's Receive.
func New(cfg Config) *Proxy {
	cfg.Log = cmp.Or(cfg.Log, slog.Default())
	p := &Proxy{
		Config: cfg, hosts: fileHosts(cfg.Client), aliases: newAliases(),
		shown: recent.New[form](10_000), callers: recent.New[struct{}](16),
	}
	p.relay = proxy.Relay{Transport: cfg.Client.Transport(), Log: cfg.Log}
	p.guesses = proxy.NewGuesses(cfg.Feed, poster{p}, cfg.Log)
	p.open, p.shut = context.WithCancelCause(context.Background())
	cfg.Client.Observe(observer{p})
	return p
}

// Close ends the gateway, once the assistant has had a moment to say what it
// has received, and posts the short answers that are still held. REST calls are
// still served.
func (p *Proxy) Close() {
	p.mu.Lock()
	p.shut(closing{discordapi.CloseTimedOut, "gatebot is stopping"})
	p.mu.Unlock()
	p.running.Wait()
	p.guesses.Close()
}

var (
	// The proxy's URL may stand for "https://discord.com" or for its "/api".
	apiPath    = regexp.MustCompile(`^(?:/api(?:/v\d+)?|/v\d+)(/.*)$`)
	dotSegment = regexp.MustCompile(`(^|[/\\])\.\.?([/\\]|$)`)
	// ownSecret matches the routes that carry a token of their own.
	ownSecret = regexp.MustCompile(`^/(interactions|webhooks)/\d+/[^/]+`)
)

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path, api := r.URL.Path, apiPath.FindStringSubmatch(r.URL.Path); {
	case dotSegment.MatchString(path):
		refuse(w, http.StatusNotFound, "the path has a dot segment")
	case api != nil:
		p.call(w, r, strings.TrimSuffix(api[1], "/"))
	case path == "/gateway" || path == "/gateway/":
		p.serveGateway(w, r)
	case strings.HasPrefix(path, "/files/"):
		p.relayFile(w, r)
	default:
		refuse(w, http.StatusNotFound, "after the proxy's URL comes /api/v10/<route> or /gateway")
	}
}

func (p *Proxy) call(w http.ResponseWriter, r *http.Request, route string) {
	switch {
	case route == "/gateway":
		reply(w, http.StatusOK, map[string]any{"url": gatewayURL(baseURL(r))})
	case !p.admits(r, route):
		refuse(w, http.StatusUnauthorized, "gatebot serves only the bot whose token it was given")
	case route == "/gateway/bot":
		// A session with us costs none of Discord's daily allowance.
		limit := map[string]int{"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
		reply(w, http.StatusOK, map[string]any{"url": gatewayURL(baseURL(r)), "shards": 1, "session_start_limit": limit})
	default:
		p.relayCall(w, r, route)
	}
}

// admits checks the token. Clients answer interactions and use webhooks without
// it, as those URLs hold a secret that Discord checks. The relay adds no token, but
// strangers' failed calls would count towards Discord's ban of our address. So such
// calls must come from this machine, or from where the token has been shown.
func (p *Proxy) admits(r *http.Request, route string) bool {
	if token := r.Header.Get("Authorization"); token != "" {
		return p.authenticate(token, caller(r))
	}
	_, known := p.callers.Get(caller(r).String())
	return ownSecret.MatchString(route) && (known || caller(r).IsLoopback())
}

func (p *Proxy) authenticate(token string, from netip.Addr) bool {
	ok := p.Client.HasToken(token)
	if ok {
		p.callers.Put(from.String(), struct{}{})
	}
	return ok
}

// caller returns the address that a request comes from. A reverse proxy on this
// machine would make every caller loopback, so the address that it adds counts.
func caller(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	if hops := strings.Join(r.Header.Values("X-Forwarded-For"), ","); hops != "" && address.IsLoopback() {
		address, _ = netip.ParseAddr(strings.TrimSpace(hops[strings.LastIndexByte(hops, ',')+1:]))
	}
	return address.Unmap()
}

// baseURL returns the proxy's URL as the caller wrote it, which may be all that
// it can reach or will trust.
func baseURL(r *http.Request) string {
	scheme := "http://"
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https://"
	}
	path, _, _ := strings.Cut(r.RequestURI, "?")
	path = strings.TrimPrefix(path, scheme+r.Host) // a request may name its host here too
	return scheme + r.Host + strings.TrimSuffix(path, r.URL.EscapedPath())
}

func gatewayURL(base string) string { return "ws" + strings.TrimPrefix(base, "http") + "/gateway" }

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, why string) {
	reply(w, status, map[string]any{"code": 0, "message": http.StatusText(status) + ": " + why})
}
