package discordapi

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"gatebot/channels"
)

// A directory knows what a message refers to only by id: its thread's parent,
// the names of channels and roles, and which account and role are ours.
type directory struct {
	mu          sync.RWMutex
	self        user
	application string
	places      map[string]place
	roles       map[string]role
}

func (d *directory) setSelf(self user, application string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.self, d.application = self, cmp.Or(application, self.ID)
}

func (d *directory) identity() (self user, application string) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.self, d.application
}

func (d *directory) place(id string) (place, bool) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	p, ok := d.places[id]
	return p, ok
}

func (d *directory) role(id string) role {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.roles[id]
}

func (d *directory) add(guildID string, places []place, roles []role) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, p := range places {
		p.Guild = cmp.Or(p.Guild, guildID)
		d.places[p.ID] = p
	}
	for _, r := range roles {
		d.roles[r.ID] = r
	}
}

// learn takes what it can from an event. Deletions are ignored: what was
// deleted may still be named by messages that are waiting to be read.
func (d *directory) learn(kind string, data []byte) {
	var e struct {
		place
		guildLists
		Role role `json:"role"`
	}
	switch kind {
	case "CHANNEL_CREATE", "CHANNEL_UPDATE", "THREAD_CREATE", "THREAD_UPDATE":
		_ = json.Unmarshal(data, &e)
		d.add(e.Guild, []place{e.place}, nil)
	case "GUILD_ROLE_CREATE", "GUILD_ROLE_UPDATE":
		_ = json.Unmarshal(data, &e)
		d.add(e.Guild, nil, []role{e.Role})
	case "GUILD_CREATE", "GUILD_UPDATE", "THREAD_LIST_SYNC":
		_ = json.Unmarshal(data, &e)
		d.add(cmp.Or(e.Guild, e.ID), slices.Concat(e.Channels, e.Threads), e.Roles)
	}
}

// chat says where a channel is. Only the gateway's events name the guild.
func (d *directory) chat(channelID, guildID string) channels.Chat {
	p, _ := d.place(channelID)
	chat := channels.Chat{Platform: platform, Guild: cmp.Or(guildID, p.Guild), ID: channelID, Title: p.Name}
	chat.Private = chat.Guild == ""
	if p.thread() && p.Parent != "" {
		chat.ID, chat.Topic = p.Parent, channelID
		p, _ = d.place(p.Parent)
	}
	chat.Category = p.Parent
	return chat
}

// Chat says where a channel is, from what is already known.
func (c *Client) Chat(channelID, guildID string) channels.Chat {
	return c.directory.chat(channelID, guildID)
}

// Member fetches someone's nickname and roles in a server.
func (c *Client) Member(ctx context.Context, guildID, userID string) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var found json.RawMessage
	path := "/guilds/" + parseSnowflake(guildID).String() + "/members/" + parseSnowflake(userID).String()
	err := c.call(ctx, request{method: http.MethodGet, path: path, patience: 2 * time.Second}, &found)
	return found, err
}

// lookUp asks Discord about a channel that the gateway has not described, such
// as a thread that was archived when the session began.
func (c *Client) lookUp(ctx context.Context, channelID string) {
	if _, known := c.directory.place(channelID); known || parseSnowflake(channelID) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var p place
	err := c.call(ctx, request{method: http.MethodGet, path: "/channels/" + channelID, patience: 2 * time.Second}, &p)
	if err != nil {
		c.log.Warn("could not look up a Discord channel; taking it for no thread", "channel", channelID, "error", err)
	}
	if !isTransient(err) {
		p.ID = channelID
		c.directory.add("", []place{p}, nil)
	}
}
