package discord

import (
	"net/http"
	"regexp"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/internal/proxy"
)

// chatRoute matches the routes that the chat may see: a channel, then "typing" or
// else perhaps a message's id and what follows that.
var chatRoute = regexp.MustCompile(`^/channels/(\d+)/(?:(typing)|messages(?:/(\d+)(/.*)?)?)$`)

// screen answers a call that would show the chat the assistant's work on a guess,
// and reports whether it has. Any other call is left naming real messages.
func (p *Proxy) screen(w http.ResponseWriter, r *http.Request, route string) (answered bool) {
	part := chatRoute.FindStringSubmatch(route)
	if part == nil {
		return false
	}
	chat, typing, id, rest := p.Client.FindChat(r.Context(), part[1]), part[2] != "", part[3], part[4]
	switch {
	case typing:
		return p.guesses.HidesTyping(chat) && noContent(w)
	case id == "":
		return r.Method == http.MethodPost && p.screenPost(w, r, chat)
	case strings.HasPrefix(rest, "/reactions/") && strings.HasSuffix(rest, "/@me") && p.guesses.HidesReaction(chat, id):
		return noContent(w)
	}

	realID, held := p.guesses.Find(chat, id)
	switch {
	case rest == "" && r.Method == http.MethodDelete:
		realID = p.guesses.Delete(chat, id)
	case rest == "" && r.Method == http.MethodPatch:
		edit, err := readMessage(r)
		if err != nil && realID == "" { // a held post cannot take a file, and the client must learn that
			return false
		}
		if realID, err = p.guesses.Edit(chat, id, edit); err != nil {
			p.relay.Fail(w, err)
			return true
		}
		held = poster{p}.Edited(held, edit)
	}
	switch {
	case realID != "":
		r.URL.Path = strings.Replace(r.URL.Path, "/messages/"+id, "/messages/"+realID, 1)
		r.URL.RawPath = strings.Replace(r.URL.RawPath, "/messages/"+id, "/messages/"+realID, 1)
		return false
	case rest == "" && r.Method != http.MethodDelete:
		reply(w, http.StatusOK, p.describe(chat, id, held))
		return true
	}
	return noContent(w)
}

func (p *Proxy) screenPost(w http.ResponseWriter, r *http.Request, chat channels.Chat) (answered bool) {
	message, err := readMessage(r)
	if err != nil { // an upload, or Discord's to refuse
		return false
	}
	reference := message.Object("message_reference")
	replyTo := reference.Get("message_id")
	// A reply to a held post becomes one to its real message, or none.
	if realID, _ := p.guesses.Find(chat, replyTo); realID != replyTo {
		reference.Set("message_id", realID)
		message.Set("message_reference", reference)
		if replyTo = realID; realID == "" {
			delete(message, "message_reference")
		}
		message.Replace(r)
	}
	id := p.guesses.Hold(proxy.Draft{Chat: chat, ReplyTo: replyTo, Fields: message})
	if id != "" {
		reply(w, http.StatusOK, p.describe(chat, id, message))
	}
	return id != ""
}

// readMessage returns the fields of a post or an edit.
func readMessage(r *http.Request) (proxy.Fields, error) {
	fields, err := proxy.ReadFields(r)
	if fields["payload_json"] != nil {
		return fields.Object("payload_json"), nil
	}
	return fields, err
}

func noContent(w http.ResponseWriter) (answered bool) {
	w.WriteHeader(http.StatusNoContent)
	return true
}

// describe returns a held post as Discord would, if it had it.
func (p *Proxy) describe(chat channels.Chat, id string, post proxy.Fields) map[string]any {
	m := map[string]any{
		"id": id, "channel_id": channelID(chat), "content": post.Get("content"), "type": 0, "flags": 0,
		"author":    map[string]any{"id": p.Me.ID, "username": p.Me.Handle, "discriminator": "0", "avatar": nil, "bot": true},
		"timestamp": time.Now().UTC().Format("2006-01-02T15:04:05.000000+00:00"), "edited_timestamp": nil,
		"tts": false, "pinned": false, "mention_everyone": false,
	}
	for _, list := range []string{"mentions", "mention_roles", "attachments", "embeds", "components"} {
		m[list] = emptyList
	}
	return m
}
