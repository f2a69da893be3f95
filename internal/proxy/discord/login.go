package discord

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"gatebot/internal/platform/discordapi"
)

// loadPatience is how long a new session waits for Discord to describe every
// server. Clients throw away a message from one that they do not know.
const loadPatience = 10 * time.Second

// A login is an Identify or a Resume.
type login struct {
	resume bool

	Token     string              `json:"token"`
	Intents   *discordapi.Intents `json:"intents"`
	Shard     []int               `json:"shard"`
	Presence  object              `json:"presence"`
	SessionID string              `json:"session_id"`
	Seq       int64               `json:"seq"`
}

// identify starts a session in place of the last.
func (p *Proxy) identify(k *socket, l login) (*session, error) {
	switch {
	case l.Intents == nil || *l.Intents < 0:
		return nil, closing{discordapi.CloseBadIntents, "Invalid intent(s)."}
	case l.Shard != nil && !slices.Equal(l.Shard, []int{0, 1}):
		p.Log.Warn("refused the assistant's Discord session: gatebot serves one shard, so turn its sharding off")
		return nil, closing{discordapi.CloseBadShard, "gatebot serves one shard"}
	}
	err := p.Client.Require(k.alive, *l.Intents)
	if refusal, ok := errors.AsType[*discordapi.RefusedError](err); ok {
		p.Log.Warn("the assistant asks for intents that Discord refuses; switch them on under Privileged Gateway Intents "+
			"in the developer portal, or off in the assistant", "intents", int(*l.Intents))
		return nil, closing{refusal.Code, "Discord refuses these intents"}
	} else if err != nil {
		return nil, err
	}
	for k.alive.Err() == nil {
		if s := p.greet(k, l, p.settled(k.alive)); s != nil {
			p.announce(l.Presence)
			p.Log.Info("the assistant has connected", "platform", "discord")
			return s, nil
		}
	}
	return nil, k.alive.Err()
}

// A view is the world and the session at one moment.
type view struct {
	world   *world
	session *session
}

// settled waits for the servers to be described, and for the last session to end.
func (p *Proxy) settled(ctx context.Context) view {
	p.mu.Lock()
	v := view{p.world, p.session}
	p.mu.Unlock()
	if v.session != nil {
		if v.session.moveTo(nil) {
			p.Log.Warn("a second Discord client has taken the assistant's place; gatebot serves one at a time")
		}
		v.session.end(closing{discordapi.CloseTimedOut, "another session has begun"})
	}
	select {
	case <-v.world.loaded:
	case <-time.After(loadPatience):
	case <-ctx.Done():
	}
	return v
}

// greet returns a session with its first events, or nil if v is out of date.
func (p *Proxy) greet(k *socket, l login, v view) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	if v != (view{p.world, p.session}) || k.alive.Err() != nil {
		return nil
	}
	ready, guilds := p.world.greeting(*l.Intents)
	s := &session{
		id: rand.Text(), intents: *l.Intents, base: k.base, self: ready["user"], feed: p.Feed,
		socket: k, changed: make(chan struct{}),
	}
	s.alive, s.end = context.WithCancelCause(p.open)
	ready["session_id"], ready["resume_gateway_url"] = marshal(s.id), marshal(gatewayURL(k.base))
	if l.Shard != nil {
		ready["shard"] = marshal(l.Shard)
	}
	// discord.js takes these out of order if they arrive in one piece with what follows.
	s.push(frame{kind: "READY", data: marshal(ready), barrier: true})
	for i, g := range guilds {
		s.push(frame{kind: "GUILD_CREATE", data: g, barrier: i == len(guilds)-1})
	}
	p.session = s
	return s
}

// announce sets the presence that came with an Identify.
func (p *Proxy) announce(presence object) {
	if presence == nil {
		return
	}
	// An Identify may leave out fields that an update must have.
	update := object{"since": marshal(nil), "activities": emptyList, "status": marshal("online"), "afk": marshal(false)}
	if presence.has("game") {
		update["activities"] = marshal([]json.RawMessage{presence["game"]})
	}
	for field := range update {
		if presence.has(field) {
			update[field] = presence[field]
		}
	}
	p.Client.Relay(discordapi.Frame{Op: discordapi.OpPresence, Data: marshal(update)})
}

// resume returns nil for a session that is gone.
func (p *Proxy) resume(k *socket, l login) (*session, error) {
	p.mu.Lock()
	s := p.session
	p.mu.Unlock()
	switch {
	case s == nil || s.id != l.SessionID || s.alive.Err() != nil:
		return nil, nil
	case !s.reached(l.Seq):
		return nil, closing{discordapi.CloseBadSeq, "Invalid seq."}
	}
	s.moveTo(k)
	s.ack(l.Seq)
	s.push(frame{kind: "RESUMED", data: marshal(object{})})
	return s, nil
}
