package discord

import "gatebot/internal/platform/discordapi"

// An observer passes on the events that wait for no decision.
type observer struct{ *Proxy }

// Ready ends the assistant's session with ours, for what it knows of its
// servers may have changed in between.
func (o observer) Ready(_ discordapi.Intents, data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.world = newWorld(data)
	if o.session != nil {
		o.session.end(closing{discordapi.CloseTimedOut, "Discord has started a new session"})
	}
}

func (o observer) Event(kind string, data []byte) {
	e := parseObject(data)
	if kind == "INTERACTION_CREATE" && o.Interactions.assistant(o.Client.Chat(e.text("channel_id"), e.text("guild_id")), e) != o.Name {
		o.Log.Debug("withheld an interaction that is another assistant's, or from a chat that is not allowed", "channel", e.text("channel_id"))
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.world == nil {
		return
	}
	o.world.apply(kind, e)
	// A bot always hears of changes to its own membership.
	own := kind == "GUILD_MEMBER_UPDATE" && e.text("user", "id") == o.Me.ID
	if s := o.session; s != nil && (own || covers(s.intents, kind, !e.has("guild_id"))) {
		s.push(frame{kind: kind, data: o.localLinks(data, s.base)})
	}
}

func (o observer) Failed(code int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.shut(closing{code, "Discord has closed gatebot's session; see its log"})
}
