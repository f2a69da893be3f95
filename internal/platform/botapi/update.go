package botapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-telegram/bot/models"

	"gatebot/channels"
)

// The kinds of update that the gate judges. All others pass it by.
const (
	KindMessage = "message"
	KindEdit    = "edited_message"
)

// KindReaction is the update for a change in someone's reactions to a message.
// Telegram sends it only to a bot that asks for it and is an admin of the chat.
const KindReaction = "message_reaction"

// DefaultKinds spells out Telegram's default set of updates, so that a list can
// add to it. Each kind is a field of an update.
func DefaultKinds() (kinds []string) {
	for field := range reflect.TypeFor[models.Update]().Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name {
		case "update_id", models.AllowedUpdateChatMember, KindReaction, models.AllowedUpdateMessageReactionCount:
		default:
			kinds = append(kinds, name)
		}
	}
	return kinds
}

// An envelope is one element of getUpdates' result, with its payload not yet read.
type envelope struct {
	id      int64
	kind    string
	payload json.RawMessage
}

// splitUpdate finds an update's id and kind, also a kind that is new to us.
func splitUpdate(raw []byte) (envelope, error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &fields) != nil {
		return envelope{}, errors.New("it is not a JSON object")
	}
	id, err := strconv.ParseInt(string(fields["update_id"]), 10, 64)
	if err != nil {
		return envelope{}, errors.New("it has no update_id")
	}
	u := envelope{id: id}
	for name, value := range fields {
		if name == KindMessage || name == KindEdit {
			return envelope{id, name, value}, nil
		}
		if value[0] == '{' && (u.kind == "" || name < u.kind) {
			u.kind, u.payload = name, value
		}
	}
	return u, nil
}

// ParseUpdate turns an update into an event for the bot me. It returns the
// update's id even with an error, if it could be read. Errors quote no text.
func ParseUpdate(raw []byte, me channels.Identity) (channels.Event, int64, error) {
	u, err := splitUpdate(raw)
	if err != nil {
		return channels.Event{}, 0, err
	}
	// Keys name the bot, since each bot has its own update and message ids.
	// Update ids start again after a quiet week, so the key holds a checksum too.
	e := channels.Event{Key: fmt.Sprintf("%s:update:%d:%x", me.ID, u.id, crc32.ChecksumIEEE(raw)), Kind: u.kind, Raw: raw}
	if u.kind != KindMessage && u.kind != KindEdit {
		locate(&e, u.payload)
		if u.kind == KindReaction {
			e.Reaction = addedReaction(u.payload, me)
		}
		return e, u.id, nil
	}
	m, err := decodeMessage(u.payload)
	if err != nil {
		return channels.Event{}, u.id, err
	}
	said := m.convert(me)
	e.Chat, e.UserID, e.Move = said.Chat, said.Sender.ID, m.move()
	if u.kind == KindMessage && m.ID != 0 {
		e.Key = me.ID + ":message:" + said.Chat.ID + ":" + said.ID
	}
	if u.kind == KindEdit {
		said.Edited = cmp.Or(unixTime(m.EditDate), said.Time, unixTime(1))
	}
	// A live location reports each move as an edit, though nobody wrote anything.
	moved := u.kind == KindEdit && m.Location != nil
	if m.hasContent() && !moved && said.Sender.Role != channels.Assistant {
		e.Message = &said
	}
	return e, u.id, nil
}

// ParseMessage reads a Message, as the methods that send and edit return it.
func ParseMessage(raw []byte, me channels.Identity) (channels.Message, error) {
	m, err := decodeMessage(raw)
	if err != nil {
		return channels.Message{}, err
	}
	said := m.convert(me)
	said.Edited = unixTime(m.EditDate)
	return said, nil
}

func decodeMessage(raw []byte) (*message, error) {
	var m message
	err := json.Unmarshal(raw, &m)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("its field %q has the wrong type", "message."+wrong.Field)
	}
	if err != nil || m.Chat.ID == 0 {
		return nil, errors.New("its message has no chat")
	}
	return &m, nil
}

// locate notes in e where an update of any kind happened, who did it and to
// which message, as far as its fields follow the Bot API's habits.
func locate(e *channels.Event, payload []byte) {
	type target struct {
		place
		ID int64 `json:"message_id"`
	}
	var p struct {
		target
		Message   target      `json:"message"` // of a callback
		From      models.User `json:"from"`
		User      models.User `json:"user"`
		ActorChat models.Chat `json:"actor_chat"`
	}
	_ = json.Unmarshal(payload, &p) // what does not fit stays unknown
	if in := cmp.Or(p.target, p.Message); in.Chat.ID != 0 {
		e.Chat = in.convert()
		if in.ID != 0 {
			e.About = decimal(in.ID)
		}
	}
	if id := cmp.Or(p.From.ID, p.User.ID, p.ActorChat.ID); id != 0 {
		e.UserID = decimal(id)
	}
}

func decimal(id int64) string {
	return strconv.FormatInt(id, 10)
}
