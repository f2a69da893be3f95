package telegram

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"gatebot/channels"
	"gatebot/internal/platform/botapi"
	"gatebot/internal/proxy"
)

// A call is one that the chat may see.
type call struct {
	proxy.Fields
	chat channels.Chat
	// changed says that Fields no longer are what the assistant sent.
	changed bool
}

// screen relays a call, unless it would show the chat the assistant's work on a guess.
func (p *Proxy) screen(w http.ResponseWriter, r *http.Request, method string) {
	fields, err := proxy.ReadFields(r)
	if err != nil { // an upload, or Telegram's to refuse
		p.forward(w, r, method)
		return
	}
	c := &call{Fields: fields, chat: channels.Chat{Platform: botapi.Platform, ID: fields.Get("chat_id")}}
	if topic := number(fields, "message_thread_id"); topic > 0 {
		c.chat.Topic = strconv.FormatInt(topic, 10)
	}
	result, err := p.intercept(c, method)
	switch {
	case err != nil:
		p.relay.Fail(w, err)
	case result != nil:
		reply(w, marshal(result))
	default:
		if c.changed {
			c.Replace(r)
		}
		p.forward(w, r, method)
	}
}

// intercept returns the result to give the assistant in Telegram's place, or nil
// for a call that is to be relayed.
func (p *Proxy) intercept(c *call, method string) (result any, err error) {
	replyTo := p.resolveReply(c)
	switch id := c.Get("message_id"); method {
	case "sendmessage", "sendrichmessage":
		if id := p.guesses.Hold(proxy.Draft{Chat: c.chat, ReplyTo: replyTo, Fields: c.Fields}); id != "" {
			return p.describe(c, id, false), nil
		}
	case "sendchataction":
		if p.guesses.HidesTyping(c.chat) {
			return true, nil
		}
	case "editmessagetext", "editmessagereplymarkup":
		if number(c.Fields, "message_id") == 0 { // an inline message
			break
		}
		realID, err := p.guesses.Edit(c.chat, id, c.Fields)
		if !c.pointAt(realID) {
			return p.describe(c, id, true), err
		}
	case "deletemessage":
		if id != "" && !c.pointAt(p.guesses.Delete(c.chat, id)) {
			return true, nil
		}
	case "deletemessages":
		if !p.resolveDeletions(c) {
			return true, nil
		}
	case "setmessagereaction", "pinchatmessage", "unpinchatmessage":
		realID, _ := p.guesses.Find(c.chat, id)
		if id != "" && !c.pointAt(realID) || method == "setmessagereaction" && p.guesses.HidesReaction(c.chat, id) {
			return true, nil
		}
	}
	return nil, nil
}

// pointAt makes the call name the message with this id, and reports whether there is one.
func (c *call) pointAt(realID string) bool {
	if realID != "" && realID != c.Get("message_id") {
		c.Set("message_id", json.Number(realID))
		c.changed = true
	}
	return realID != ""
}

// resolveReply returns the id of the message that a call replies to. A reply to
// a held post becomes one to its real message, or none.
func (p *Proxy) resolveReply(c *call) string {
	id := cmp.Or(c.Object("reply_parameters").Get("message_id"), c.Get("reply_to_message_id"))
	if id == "" {
		return ""
	}
	realID, _ := p.guesses.Find(c.chat, id)
	if realID != id {
		delete(c.Fields, "reply_parameters")
		delete(c.Fields, "reply_to_message_id")
		setReply(c.Fields, realID)
		c.changed = true
	}
	return realID
}

func setReply(f proxy.Fields, id string) {
	if id != "" {
		f.Set("reply_parameters", map[string]any{"message_id": json.Number(id), "allow_sending_without_reply": true})
	}
}

// resolveDeletions keeps in a call only the messages that the chat has, and reports
// whether it is still to be relayed.
func (p *Proxy) resolveDeletions(c *call) bool {
	var ids, realIDs []json.Number
	if json.Unmarshal([]byte(c.Get("message_ids")), &ids) != nil || len(ids) == 0 {
		return true
	}
	for _, id := range ids {
		realID := p.guesses.Delete(c.chat, id.String())
		if realID != "" {
			realIDs = append(realIDs, json.Number(realID))
		}
		c.changed = c.changed || realID != id.String()
	}
	c.Set("message_ids", realIDs)
	return len(realIDs) > 0
}

// describe returns the Message that Telegram would, had it carried out the call.
func (p *Proxy) describe(c *call, id string, edited bool) map[string]any {
	now := time.Now().Unix()
	m := map[string]any{
		"message_id": json.Number(id), "date": now, "from": p.user(), "text": poster{p}.Text(c.Fields),
		"chat": map[string]any{"id": number(c.Fields, "chat_id"), "type": "supergroup"},
	}
	if c.chat.Topic != "" {
		m["message_thread_id"], m["is_topic_message"] = json.Number(c.chat.Topic), true
	}
	if edited {
		m["edit_date"] = now
	}
	return m
}
