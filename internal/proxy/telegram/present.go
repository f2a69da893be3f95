package telegram

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"gatebot/channels"
	"gatebot/internal/platform/botapi"
	"gatebot/internal/platform/markdown"
	"gatebot/internal/proxy"
)

// An object is a JSON object whose fields survive whether we know them or not.
type object map[string]json.RawMessage

// kindOf returns the kind of update that the assistant gets an item as.
func kindOf(item proxy.Item) string {
	if item.Resend != nil || item.Wake && item.Event.Kind == botapi.KindEdit {
		return botapi.KindMessage
	}
	return item.Event.Kind
}

// present returns an item's update as the assistant is to get it.
func (p *Proxy) present(item proxy.Item) []byte {
	e, wake := item.Event, item.Wake
	if item.Resend != nil {
		e, wake = *item.Resend, true
	}
	marking := p.mark != proxy.MarkNone && e.Message != nil && !e.Message.Chat.Private
	mayPointAtTopic := bytes.Contains(e.Raw, []byte(`"forum_topic_created"`))
	renew := item.Resend != nil || kindOf(item) != e.Kind
	rewrite := renew || item.Guess || marking && (wake || mayPointAtTopic)
	if !rewrite && item.Number == updateID(item) {
		return e.Raw
	}

	update, message := object{}, object{}
	_ = json.Unmarshal(e.Raw, &update) // the channel has read it before
	update["update_id"] = marshal(item.Number)
	if !rewrite || e.Message == nil || json.Unmarshal(update[e.Kind], &message) != nil {
		return marshal(update)
	}
	switch {
	case marking && wake:
		p.addMark(message, e.Message)
	case marking && p.pointsAtOwnTopic(message):
		// To the assistant it would look like a reply to itself.
		delete(message, "reply_to_message")
	}
	if item.Guess {
		addNote(message, e.Message)
	}
	if renew {
		delete(update, e.Kind)
		delete(message, "edit_date")
	}
	update[kindOf(item)] = marshal(message)
	return marshal(update)
}

// textFields names the fields that hold a message's words and their entities.
func textFields(message object) (text, entities string) {
	if message["text"] == nil {
		return "caption", "caption_entities"
	}
	return "text", "entities"
}

// addNote lets the assistant decline message. The note comes last, so no entity moves.
func addNote(message object, m *channels.Message) {
	field, _ := textFields(message)
	message[field] = marshal(proxy.WithNote(cmp.Or(proxy.Fields(message).Get(field), m.Words())))
}

func (p *Proxy) pointsAtOwnTopic(message object) bool {
	var target struct {
		From struct {
			ID json.Number `json:"id"`
		} `json:"from"`
		Created *struct{} `json:"forum_topic_created"`
	}
	err := json.Unmarshal(message["reply_to_message"], &target)
	return err == nil && target.Created != nil && target.From.ID.String() == p.me.ID
}

// addMark makes message mention the bot. m is what the gate read in it.
func (p *Proxy) addMark(message object, m *channels.Message) {
	textField, entitiesField := textFields(message)
	var text string
	var entities []object
	_ = json.Unmarshal(message[textField], &text) // either may be absent
	_ = json.Unmarshal(message[entitiesField], &entities)

	switch {
	case text == "":
		text = m.Words() // a transcript, a poll's question, or nothing
	case m.Transcript != "":
		text += "\n" + m.Transcript
	case m.Tagged && (p.mark == proxy.MarkHidden || p.typedTagIn(text)):
		return
	}
	// A command must stay at the start.
	if p.mark == proxy.MarkTyped && m.Command == nil || strings.TrimSpace(text) == "" {
		text, entities = p.typeTag(text, entities)
	} else {
		entities = append(entities, p.hiddenTag(text))
	}
	message[textField], message[entitiesField] = marshal(text), marshal(entities)
}

func (p *Proxy) typedTagIn(text string) bool {
	return strings.Contains(strings.ToLower(text), "@"+strings.ToLower(p.me.Handle))
}

// typeTag puts the bot's @handle first, where its offset is the same for clients
// that count code points and those that count UTF-16 units.
func (p *Proxy) typeTag(text string, entities []object) (string, []object) {
	tag := "@" + p.me.Handle
	entities = slices.DeleteFunc(entities, func(e object) bool { return e == nil })
	for _, e := range entities {
		var offset int
		_ = json.Unmarshal(e["offset"], &offset)
		e["offset"] = marshal(offset + len(tag) + 1)
	}
	mention := object{"type": marshal("mention"), "offset": marshal(0), "length": marshal(len(tag))}
	return strings.TrimSuffix(tag+" "+text, " "), slices.Insert(entities, 0, mention)
}

// hiddenTag returns an entity that makes text's first word a mention of the bot.
func (p *Proxy) hiddenTag(text string) object {
	start := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
	word := strings.Fields(text)[0]
	return object{
		"type": marshal("text_mention"), "offset": marshal(markdown.Len(text[:start])), "length": marshal(markdown.Len(word)),
		"user": marshal(p.user()),
	}
}

// user returns the bot as a User.
func (p *Proxy) user() map[string]any {
	return map[string]any{"id": json.Number(p.me.ID), "is_bot": true, "first_name": p.me.Name, "username": p.me.Handle}
}
