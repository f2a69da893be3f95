package fakediscord

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Message is what someone says. Every field is optional.
type Message struct {
	From    User   // Alice by default
	Channel string // ChannelID by default; or from NewChannel, NewThread or DM
	Text    string // tags in it fill mentions and mention_roles
	ReplyTo string // a message id; the reply pings its author
	Files   []File
	// Time is the timestamp that it claims. Its id always holds the present.
	Time time.Time
	// Extra is laid over the message's JSON.
	Extra Object

	id string // if not a new one
}

// A File is an attachment.
type File struct {
	Name string
	MIME string
	Data []byte

	voice bool
}

// Photo returns a picture to attach.
func Photo(data []byte) File { return File{Name: "photo.png", MIME: "image/png", Data: data} }

// Voice returns a recording, which makes its message a voice message.
func Voice(data []byte) File {
	return File{Name: "voice-message.ogg", MIME: "audio/ogg", Data: data, voice: true}
}

// Say has someone write in the main channel, and returns the message's id.
func (s *Server) Say(from User, text string) string {
	return s.Post(Message{From: from, Text: text})
}

// Post has someone write, and returns the message's id. With no bot connected
// the message reaches only the history, and any session that later resumes.
func (s *Server) Post(m Message) string {
	s.mu.Lock()
	defer s.unlock()
	return s.post(m)["id"].(string)
}

func (s *Server) post(m Message) Object {
	from, c, id := cmp.Or(m.From, Alice), s.channels[cmp.Or(m.Channel, ChannelID)], cmp.Or(m.id, s.newID())
	o := Object{
		"id": id, "channel_id": c.id, "type": 0, "flags": 0, "author": from.object(), "tts": false, "pinned": false,
		"timestamp": stamp(cmp.Or(m.Time, time.Now())), "edited_timestamp": nil, "embeds": []Object{}, "components": []Object{},
	}
	if from.Webhook {
		o["webhook_id"] = from.ID
		if from.Application != "" {
			o["application_id"] = from.Application
		}
	} else {
		s.users[from.ID] = from
	}
	if parent := s.messages[m.ReplyTo]; parent != nil {
		quoted := maps.Clone(parent)
		delete(quoted, "referenced_message")
		o["type"], o["referenced_message"] = 19, quoted
		o["message_reference"] = Object{"type": 0, "channel_id": c.id, "message_id": m.ReplyTo}
	}
	s.setText(o, m.Text)
	s.attach(o, m.Files)
	maps.Copy(o, m.Extra)
	s.messages[id] = o
	c.history = append(c.history, id)
	s.announce("MESSAGE_CREATE", o)
	return o
}

var tagPattern = regexp.MustCompile(`<@([!&]?)(\d+)>`)

func (s *Server) setText(o Object, text string) {
	var ids []string
	roles, users := []string{}, []Object{}
	for _, tag := range tagPattern.FindAllStringSubmatch(text, -1) {
		if tag[1] == "&" {
			roles = append(roles, tag[2])
		} else {
			ids = append(ids, tag[2])
		}
	}
	if parent, ok := o["referenced_message"].(Object); ok && authorID(o) != BotID {
		ids = append(ids, authorID(parent))
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if u, ok := s.users[id]; ok {
			users = append(users, u.object())
		}
	}
	o["content"], o["mentions"], o["mention_roles"] = text, users, roles
	o["mention_everyone"] = strings.Contains(text, "@everyone") || strings.Contains(text, "@here")
}

func authorID(message Object) string {
	author, _ := message["author"].(Object)
	id, _ := author["id"].(string)
	return id
}

func (s *Server) attach(o Object, files []File) {
	list := []Object{}
	for _, f := range files {
		id := s.newID()
		s.files[id] = f.Data
		link := s.url("http", "/attachments/"+o["channel_id"].(string)+"/"+id+"/"+url.PathEscape(f.Name)+"?ex=ffffffff&is=0&hm="+id+"&")
		a := Object{"id": id, "filename": f.Name, "content_type": f.MIME, "size": len(f.Data), "url": link, "proxy_url": link}
		if f.voice {
			o["flags"], a["duration_secs"], a["waveform"] = 1<<13, 2.5, "AAAA"
		}
		list = append(list, a)
	}
	o["attachments"] = list
}

// announce dispatches a message, with the fields that only the gateway adds.
func (s *Server) announce(kind string, message Object) {
	o := s.located(message["channel_id"].(string), maps.Clone(message))
	o["channel_type"] = s.channels[o["channel_id"].(string)].kind
	if u, ok := s.users[authorID(o)]; ok && o["guild_id"] != nil {
		member := u.member()
		delete(member, "user")
		o["member"] = member
	}
	s.dispatch(kind, o)
}

// located adds to an event where it happened.
func (s *Server) located(channelID string, o Object) Object {
	o["channel_id"] = channelID
	if s.channels[channelID].kind != directChannel {
		o["guild_id"] = GuildID
	}
	return o
}

// Edit changes the text of a message.
func (s *Server) Edit(id, text string) {
	s.mu.Lock()
	defer s.unlock()
	s.edit(s.messages[id], text)
}

func (s *Server) edit(o Object, text string) {
	s.setText(o, text)
	o["edited_timestamp"] = stamp(time.Now())
	s.announce("MESSAGE_UPDATE", o)
}

// Unfurl adds a link preview to a message, which updates it without an edit.
func (s *Server) Unfurl(id string) {
	s.Update(id, Object{"embeds": []Object{{"type": "link", "url": "https://example.com/", "title": "Example"}}})
}

// Update changes a message's fields without an edit, as a bot's deferred answer does.
func (s *Server) Update(id string, fields Object) {
	s.mu.Lock()
	defer s.unlock()
	maps.Copy(s.messages[id], fields)
	s.announce("MESSAGE_UPDATE", s.messages[id])
}

// Redeliver dispatches a message again.
func (s *Server) Redeliver(id string) {
	s.mu.Lock()
	defer s.unlock()
	s.announce("MESSAGE_CREATE", s.messages[id])
}

// Delete removes a message.
func (s *Server) Delete(id string) {
	s.mu.Lock()
	defer s.unlock()
	s.remove(id)
}

// DeleteBulk removes messages of one channel at once, as a moderator's purge does.
func (s *Server) DeleteBulk(ids ...string) {
	s.mu.Lock()
	defer s.unlock()
	var channelID string
	for _, id := range ids {
		channelID = s.erase(id)
	}
	s.dispatch("MESSAGE_DELETE_BULK", s.located(channelID, Object{"ids": ids}))
}

func (s *Server) remove(id string) {
	s.dispatch("MESSAGE_DELETE", s.located(s.erase(id), Object{"id": id}))
}

// erase takes a message out of the history, and returns its channel's id.
func (s *Server) erase(id string) string {
	c := s.channels[s.messages[id]["channel_id"].(string)]
	c.history = slices.DeleteFunc(c.history, func(other string) bool { return other == id })
	delete(s.messages, id)
	return c.id
}

// React has someone react to a message.
func (s *Server) React(from User, id, emoji string) {
	s.mu.Lock()
	defer s.unlock()
	o := s.located(s.messages[id]["channel_id"].(string), Object{
		"message_id": id, "message_author_id": authorID(s.messages[id]), "user_id": from.ID,
		"emoji": Object{"id": nil, "name": emoji}, "burst": false, "type": 0,
	})
	if o["guild_id"] != nil {
		o["member"] = from.member()
	}
	s.dispatch("MESSAGE_REACTION_ADD", o)
}

// Interact has someone use one of the bot's slash commands in the main channel.
// The bot's response shows up in Sent.
func (s *Server) Interact(from User, command string) {
	s.mu.Lock()
	defer s.unlock()
	id, member := s.newID(), from.member()
	member["permissions"] = "309237763136"
	s.dispatch("INTERACTION_CREATE", s.located(ChannelID, Object{
		"id": id, "application_id": BotID, "type": 2, "token": "interaction-" + id, "version": 1, "context": 0,
		"member": member, "channel": s.channels[ChannelID].object(), "locale": "en-US", "app_permissions": "309237763136",
		"entitlements": []Object{}, "authorizing_integration_owners": Object{"0": GuildID}, "attachment_size_limit": 10 << 20,
		"data": Object{"id": "900000000000000031", "name": command, "type": 1},
	}))
}

// Dispatch sends any event, to every session whose intents cover it.
func (s *Server) Dispatch(kind string, data any) {
	s.mu.Lock()
	defer s.unlock()
	s.dispatch(kind, data)
}
