package discordapi

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/gorilla/websocket"
)

var errContentIntent = errors.New("discord refused the Message Content intent, without which the gate cannot read the chat: " +
	"switch it on under Privileged Gateway Intents on the Bot page of https://discord.com/developers/applications")

// identifyGap is how long Discord wants between one Identify and the next, and a
// little more, as the two may take different times to arrive.
const identifyGap = 5250 * time.Millisecond

// A gateway keeps one session alive, over as many sockets as that takes.
type gateway struct {
	*Client
	out     chan<- dispatch
	session session
	// failures counts the sockets since one last came to life.
	failures int
	// nextIdentify is the earliest time for a new session.
	nextIdentify time.Time
}

// A session is Discord's memory of us. It has no id until READY.
type session struct {
	id        string
	resumeURL string
	intents   Intents
	seq       int64
}

// run returns when ctx ends, or on a fault that reconnecting cannot cure.
func (g *gateway) run(ctx context.Context) error {
	for {
		err := g.connect(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if fatal := g.triage(err); fatal != nil {
			return fatal
		}
		// Discord drops sockets as a matter of routine, so one loss is no news.
		if g.failures++; g.failures == 3 {
			g.outage.Store(new(fmt.Errorf("discord's gateway cannot be reached: %w", err)))
			g.log.Warn("lost Discord's gateway; still trying", "error", err)
		}
		g.log.Debug("reconnecting to Discord", "error", err)
		if err := sleep(ctx, backoff(g.failures-1)); err != nil {
			return err
		}
	}
}

// triage forgets a session that cannot be resumed, and returns the error to
// give up with, if any.
func (g *gateway) triage(err error) error {
	if errors.Is(err, errToken) {
		g.sharing.observer().Failed(CloseBadToken)
		return errToken
	}
	closed, ok := errors.AsType[*websocket.CloseError](err)
	if !ok {
		return nil
	}
	var fatal error
	switch closed.Code {
	case CloseBadPayload:
		g.sharing.forgetPresence()
	case CloseNotIdentified, CloseBadSeq, CloseTimedOut:
		g.session.id = ""
	case CloseBadIntents, CloseIntentsRefused:
		g.session.id = ""
		if g.sharing.retreat(g.session.intents, closed.Code) {
			g.log.Warn("Discord refused something that the assistant asked for; going on without it", "code", closed.Code)
			return nil
		}
		if fatal = errContentIntent; closed.Code == CloseBadIntents {
			fatal = closedForGood(closed.Code)
		}
	case CloseBadToken:
		fatal = errToken
	case CloseShardingRequired:
		fatal = errors.New("discord requires sharding for a bot in this many servers, and gatebot has none: use a bot in under 2,500")
	case CloseBadShard, CloseBadVersion:
		fatal = closedForGood(closed.Code)
	}
	if fatal != nil {
		g.sharing.observer().Failed(closed.Code)
	}
	return fatal
}

func closedForGood(code int) error {
	return fmt.Errorf("discord closed the gateway for good with code %d: check discord.api_url, and look for a newer gatebot", code)
}

// connect serves one socket to its end.
func (g *gateway) connect(ctx context.Context) error {
	if g.session.id == "" || g.session.intents != g.sharing.intents() {
		if err := sleep(ctx, time.Until(g.nextIdentify)); err != nil {
			return err
		}
		g.session = session{intents: g.sharing.intents()}
	}
	address, err := g.address(ctx)
	if err != nil {
		return err
	}
	address.RawQuery = "v=10&encoding=json"
	conn, err := dial(ctx, address.String())
	if err != nil {
		return err
	}
	return newSocket(g, conn).serve(ctx)
}

// dial gives up when ctx ends, which gorilla's handshake by itself does not.
func dial(ctx context.Context, address string) (*websocket.Conn, error) {
	stop := func() bool { return false }
	defer func() { stop() }()
	dialer := *websocket.DefaultDialer
	dialer.HandshakeTimeout = handshakeTimeout
	dialer.NetDialContext = func(limited context.Context, network, host string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(limited, network, host)
		if err == nil {
			stop = context.AfterFunc(ctx, func() { conn.Close() })
		}
		return conn, err
	}
	conn, _, err := dialer.DialContext(ctx, address, nil) //nolint:bodyclose // gorilla closes it
	return conn, err
}

// address returns where to connect. Before a new session it also waits for as
// long as Discord's daily allowance of them calls for.
func (g *gateway) address(ctx context.Context) (*url.URL, error) {
	// A resume address may die with its session, so now and then try the main one.
	if g.session.id != "" && g.session.resumeURL != "" && g.failures%6 != 5 {
		return url.Parse(g.session.resumeURL)
	}
	var info struct {
		URL   string     `json:"url"`
		Limit startLimit `json:"session_start_limit"`
	}
	if err := g.call(ctx, request{method: http.MethodGet, path: "/gateway/bot", patience: 5 * time.Second}, &info); err != nil {
		return nil, err
	}
	if wait := info.Limit.pause(); wait > 0 && g.session.id == "" {
		g.log.Warn("this bot has started many Discord sessions today; waiting so that its token is not reset",
			"left", info.Limit.Remaining, "wait", wait.Round(time.Second))
		if err := sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
	return url.Parse(info.URL)
}

type startLimit struct {
	Total      int `json:"total"`
	Remaining  int `json:"remaining"`
	ResetAfter int `json:"reset_after"` // milliseconds
}

// pause spreads the second half of the allowance over the time that is left.
func (l startLimit) pause() time.Duration {
	if l.Remaining >= l.Total/2 {
		return 0
	}
	return time.Duration(l.ResetAfter) * time.Millisecond / time.Duration(max(l.Remaining, 1))
}
