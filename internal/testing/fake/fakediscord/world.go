package fakediscord

import (
	"cmp"
	"maps"
	"slices"
)

// A User is an account.
type User struct {
	ID     string
	Name   string
	Handle string
	Bot    bool
	// Webhook makes this a name that a webhook posts under. ID is the webhook's.
	Webhook bool
	// Application is the id of the application that made the webhook, if one did.
	Application string
}

// Ready-made accounts. Any other User may speak as well.
var (
	Alice    = User{ID: "900000000000000101", Name: "Alice", Handle: "alice"}
	Bob      = User{ID: "900000000000000102", Name: "Bob", Handle: "bob"}
	OtherBot = User{ID: "900000000000000103", Name: "Other Bot", Handle: "other_bot", Bot: true}

	self = User{ID: BotID, Name: BotName, Handle: BotHandle, Bot: true}
)

// Tag returns the user's tag as it stands in a message's text.
func (u User) Tag() string { return "<@" + u.ID + ">" }

func (u User) object() Object {
	if u.Webhook {
		return Object{"id": u.ID, "username": u.Name, "discriminator": "0000", "avatar": nil, "bot": true}
	}
	return Object{"id": u.ID, "username": cmp.Or(u.Handle, u.Name), "global_name": u.Name, "discriminator": "0", "avatar": nil, "bot": u.Bot}
}

const longAgo = "2024-01-01T00:00:00.000000+00:00"

func (u User) member() Object {
	roles := []string{TeamRoleID}
	if u.ID == BotID {
		roles = append(roles, BotRoleID)
	}
	return Object{"user": u.object(), "roles": roles, "joined_at": longAgo, "deaf": false, "mute": false, "flags": 0}
}

const (
	directChannel = 1
	category      = 4
	publicThread  = 11
	forum         = 15
)

type channel struct {
	id, name, parent string
	kind             int
	with             User     // in a private chat
	history          []string // message ids, oldest first
}

func (c *channel) object() Object {
	o := Object{"id": c.id, "type": c.kind, "flags": 0, "last_message_id": nil}
	if len(c.history) > 0 {
		o["last_message_id"] = c.history[len(c.history)-1]
	}
	if c.kind == directChannel {
		o["recipients"] = []Object{c.with.object()}
		return o
	}
	maps.Copy(o, Object{"guild_id": GuildID, "name": c.name, "position": 0, "permission_overwrites": []Object{}, "parent_id": nil})
	if c.parent != "" {
		o["parent_id"] = c.parent
	}
	if c.kind == publicThread {
		maps.Copy(o, Object{
			"owner_id": Alice.ID, "message_count": len(c.history), "member_count": 1,
			"thread_metadata": Object{"archived": false, "locked": false, "auto_archive_duration": 1440, "archive_timestamp": longAgo},
		})
	}
	return o
}

// NewChannel adds a text channel to the server and returns its id.
func (s *Server) NewChannel(name string) string {
	return s.addChannel("CHANNEL_CREATE", &channel{name: name})
}

// NewThread starts a thread in a channel and returns its id, which serves as a
// channel's does.
func (s *Server) NewThread(parent, name string) string {
	return s.addChannel("THREAD_CREATE", &channel{name: name, parent: parent, kind: publicThread})
}

// NewThreadFrom starts a thread from a message, whose id it takes.
func (s *Server) NewThreadFrom(parent, messageID, name string) string {
	return s.addChannel("THREAD_CREATE", &channel{id: messageID, name: name, parent: parent, kind: publicThread})
}

// NewCategory adds a category to the server and returns its id.
func (s *Server) NewCategory(name string) string {
	return s.addChannel("CHANNEL_CREATE", &channel{name: name, kind: category})
}

// MoveChannel puts a channel in a category.
func (s *Server) MoveChannel(id, categoryID string) {
	s.mu.Lock()
	defer s.unlock()
	s.channels[id].parent = categoryID
	s.dispatch("CHANNEL_UPDATE", s.channels[id].object())
}

// NewForumPost opens a thread in a new forum, with m as its first message. It
// returns the ids of the forum and of the thread, which is also the message's.
func (s *Server) NewForumPost(title string, m Message) (forumID, threadID string) {
	forumID = s.addChannel("CHANNEL_CREATE", &channel{name: "forum", kind: forum})
	m.Channel = s.NewThread(forumID, title)
	m.id = m.Channel
	return forumID, s.Post(m)
}

func (s *Server) addChannel(event string, c *channel) string {
	s.mu.Lock()
	defer s.unlock()
	c.id = cmp.Or(c.id, s.newID())
	s.channels[c.id] = c
	s.dispatch(event, c.object())
	return c.id
}

// DM returns the id of the bot's private chat with u. As on Discord, the bot
// has no way to list these.
func (s *Server) DM(u User) string {
	s.mu.Lock()
	defer s.unlock()
	return s.dm(u).id
}

func (s *Server) dm(u User) *channel {
	for _, c := range s.channels {
		if c.with.ID == u.ID {
			return c
		}
	}
	c := &channel{id: s.newID(), kind: directChannel, with: u}
	s.channels[c.id] = c
	return c
}

func roles() []Object {
	role := func(id, name string) Object {
		return Object{
			"id": id, "name": name, "permissions": "309237763136", "position": 0, "flags": 0, "color": 0,
			"colors": Object{"primary_color": 0}, "hoist": false, "managed": false, "mentionable": true,
		}
	}
	managed := role(BotRoleID, BotName)
	managed["managed"], managed["tags"] = true, Object{"bot_id": BotID}
	return []Object{role(GuildID, "@everyone"), managed, role(TeamRoleID, "team")}
}

func guild() Object {
	return Object{
		"id": GuildID, "name": "Home", "icon": nil, "owner_id": Alice.ID, "roles": roles(), "preferred_locale": "en-US",
		"emojis": []Object{}, "stickers": []Object{}, "features": []string{},
	}
}

func (s *Server) guildCreate() Object {
	g := guild()
	maps.Copy(g, Object{
		"unavailable": false, "large": false, "joined_at": longAgo, "member_count": len(s.users),
		"members": []Object{self.member()}, "channels": slices.Concat(s.channelsOf(0), s.channelsOf(category), s.channelsOf(forum)),
		"threads":   s.channelsOf(publicThread),
		"presences": []Object{}, "voice_states": []Object{}, "stage_instances": []Object{}, "guild_scheduled_events": []Object{},
	})
	return g
}

func (s *Server) channelsOf(kind int) []Object {
	list := []Object{}
	for _, id := range slices.Sorted(maps.Keys(s.channels)) {
		if c := s.channels[id]; c.kind == kind {
			list = append(list, c.object())
		}
	}
	return list
}

func (s *Server) application() Object {
	flags := 0
	for intent, flag := range map[int]int{IntentPresences: 1 << 13, IntentMembers: 1 << 15, IntentMessageContent: 1 << 19} {
		if s.denied&intent == 0 {
			flags |= flag
		}
	}
	return Object{
		"id": BotID, "name": BotName, "flags": flags, "icon": nil, "description": "", "verify_key": "00",
		"bot_public": false, "bot_require_code_grant": false, "owner": Alice.object(), "bot": self.object(),
	}
}
