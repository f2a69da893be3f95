package botapi

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gatebot/channels"
)

var (
	me        = channels.Identity{ID: "42", Name: "Ася", Handle: "asya_bot"}
	group     = channels.Chat{Platform: "telegram", ID: "-1", Title: "Family"}
	topic     = channels.Chat{Platform: "telegram", ID: "-1", Title: "Family", Topic: "5"}
	assistant = channels.Sender{ID: "42", Name: "Ася", Role: channels.Assistant}
)

const (
	chatJSON = `"chat":{"id":-1,"type":"supergroup","title":"Family"}`
	fromLera = `"from":{"id":7,"first_name":"Lera","last_name":"K","username":"lera"}`
	fromBot  = `"from":{"id":42,"is_bot":true,"first_name":"Ася"}`
	inTopic  = `"message_thread_id":5,"is_topic_message":true`
)

func update(kind, fields string) []byte {
	return []byte(`{"update_id":100,"` + kind + `":{"message_id":9,"date":1700000000,` + chatJSON + `,` + fromLera + `,` + fields + `}}`)
}

var messageTests = []struct {
	name, fields string
	want         channels.Message // the chat and sender default to Lera in the group
}{
	{
		"tags after an emoji", `"text":"😀 @Asya_Bot @oleg","entities":[{"type":"mention","offset":3,"length":9},{"type":"mention","offset":13,"length":5}]`,
		channels.Message{Text: "😀 @Asya_Bot @oleg", Tagged: true, Mentions: []string{"oleg"}},
	},
	{
		"everyone is nobody", `"text":"@everyone meeting","entities":[{"type":"mention","offset":0,"length":9}]`,
		channels.Message{Text: "@everyone meeting"},
	},
	{
		"tags without a handle", `"text":"Ася, ask Oleg","entities":[{"type":"text_mention","offset":0,"length":3,"user":{"id":42}},{"type":"text_mention","offset":9,"length":4,"user":{"id":8}}]`,
		channels.Message{Text: "@Ася, ask @Oleg", Tagged: true, Mentions: []string{"Oleg"}},
	},
	{
		"a handle in code", `"text":"@asya_bot","entities":[{"type":"code","offset":0,"length":9}]`,
		channels.Message{Text: "@asya_bot"},
	},
	{
		"entities out of range", `"text":"hi","entities":[{"type":"mention","offset":-1,"length":2},{"type":"mention","offset":1,"length":9223372036854775807}]`,
		channels.Message{Text: "hi"},
	},
	{
		"our command", `"text":"/Gate@asya_bot mute 1h","entities":[{"type":"bot_command","offset":0,"length":14}]`,
		channels.Message{Text: "/Gate@asya_bot mute 1h", Tagged: true, Command: &channels.Command{Name: "gate", Args: "mute 1h"}},
	},
	{
		"another bot's command", `"text":"/start@other_bot","entities":[{"type":"bot_command","offset":0,"length":16}]`,
		channels.Message{Text: "/start@other_bot", Command: &channels.Command{Name: "start", Foreign: true}},
	},
	{
		"a command within a sentence", `"text":"try /help","entities":[{"type":"bot_command","offset":4,"length":5}]`,
		channels.Message{Text: "try /help"},
	},
	{
		"a captioned photo in an album", `"media_group_id":"g","photo":[{"file_id":"s"},{"file_id":"l","file_size":3}],"caption":"@asya_bot","caption_entities":[{"type":"mention","offset":0,"length":9}]`,
		channels.Message{Text: "@asya_bot", Tagged: true, Album: "g", Media: []channels.Media{{Kind: channels.Photo, Ref: "l", MIME: "image/jpeg", Size: 3}}},
	},
	{
		"an animation", `"animation":{"file_id":"a"},"document":{"file_id":"a"}`,
		channels.Message{Media: []channels.Media{{Kind: channels.GIF, Ref: "a", MIME: "video/mp4"}}},
	},
	{
		"a topic that the bot created", inTopic + `,"text":"Lunch?","reply_to_message":{"message_id":5,` + fromBot + `,"forum_topic_created":{"name":"Food"}}`,
		channels.Message{Chat: topic, Text: "Lunch?"},
	},
	{
		"a reply in a topic", inTopic + `,"text":"why?","reply_to_message":{"message_id":6,` + fromBot + `,"text":"No."}`,
		channels.Message{Chat: topic, Text: "why?", ReplyTo: &channels.Quote{ID: "6", Sender: assistant, Text: "No."}},
	},
	{
		"a quote in a thread that is no topic", `"message_thread_id":6,"text":"why?","quote":{"text":"No","is_manual":true},"reply_to_message":{"message_id":6,` + fromBot + `,"text":"Yes. No."}`,
		channels.Message{Text: "why?", ReplyTo: &channels.Quote{ID: "6", Sender: assistant, Text: "No", WholeText: "Yes. No."}},
	},
	{
		"a reply across topics", `"text":"why?","quote":{"text":"No."},"external_reply":{"message_id":6,` + chatJSON + `,"origin":{"type":"user","sender_user":{"id":42,"first_name":"Ася"}}}`,
		channels.Message{Text: "why?", ReplyTo: &channels.Quote{ID: "6", Sender: assistant, Text: "No."}},
	},
	{
		"a comment on a channel's post", `"message_thread_id":6,"text":"nice","reply_to_message":{"message_id":6,"is_automatic_forward":true,"text":"News"}`,
		channels.Message{Text: "nice", ThreadStart: &channels.Quote{ID: "6", Text: "News", Forwarded: true}},
	},
	{
		"an anonymous admin", `"from":{"id":1087968824,"is_bot":true},"sender_chat":{"id":-1,"title":"Family"},"text":"hi"`,
		channels.Message{Text: "hi", Sender: channels.Sender{ID: "-1", Name: "Family"}},
	},
	{
		"unknown variants", `"text":"hi","forward_origin":{"type":"dream"},"entities":[{"type":"glow","offset":0,"length":2}],"reply_markup":7`,
		channels.Message{Text: "hi", Forwarded: true},
	},
	{
		"a rich message", `"rich_message":{"blocks":[{"type":"heading","text":"Plan"},{"type":"new","text":[{"type":"mention","text":"@asya_bot","username":"asya_bot"}," check"]}]}`,
		channels.Message{Text: "Plan\n@asya_bot check", Tagged: true},
	},
	{"a poll", `"poll":{"question":"Lunch?","options":[{"text":"yes"}]}`, channels.Message{Text: "[poll] Lunch?\n- yes"}},
	{"a location", `"location":{"latitude":55.79,"longitude":49.12}`, channels.Message{Text: "[location 55.79, 49.12]"}},
	{"dice", `"dice":{"emoji":"🎲","value":6}`, channels.Message{Media: []channels.Media{{Kind: channels.Sticker, Name: "rolled 6", Emoji: "🎲"}}}},
}

func TestMessages(t *testing.T) {
	for _, tt := range messageTests {
		t.Run(tt.name, func(t *testing.T) {
			want := tt.want
			want.ID, want.Time = "9", time.Unix(1700000000, 0)
			if want.Chat.ID == "" {
				want.Chat = group
			}
			if want.Sender.ID == "" {
				want.Sender = channels.Sender{ID: "7", Name: "Lera K", Handle: "lera"}
			}
			e, _, err := ParseUpdate(update(KindMessage, tt.fields), me)
			if diff := cmp.Diff(&want, e.Message); diff != "" || err != nil {
				t.Errorf("error %v (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestEventsWithoutAMessage(t *testing.T) {
	const byMessage, byUpdate = "42:message:-1:9", "42:update:100"
	moved := group
	moved.ID = "-100"
	for _, tt := range []struct {
		raw  string
		want channels.Event
	}{
		{string(update("message", `"new_chat_members":[{"id":8}]`)), channels.Event{Key: byMessage, Kind: "message", Chat: group, UserID: "7"}},
		{string(update("message", fromBot+`,"text":"mine"`)), channels.Event{Key: byMessage, Kind: "message", Chat: group, UserID: "42"}},
		{string(update("message", `"migrate_to_chat_id":-100`)), channels.Event{Key: byMessage, Kind: "message", Chat: group, UserID: "7", Move: &channels.Move{From: group, To: moved}}},
		{string(update("message", `"migrate_from_chat_id":-100`)), channels.Event{Key: byMessage, Kind: "message", Chat: group, UserID: "7", Move: &channels.Move{From: moved, To: group}}},
		{string(update("chat_member", `"new_chat_member":{"status":"new"}`)), channels.Event{Key: byUpdate, Kind: "chat_member", Chat: group, UserID: "7", About: "9"}},
		{`{"update_id":100,"callback_query":{` + fromLera + `,"message":{"message_id":9,` + chatJSON + `,` + inTopic + `}}}`, channels.Event{Key: byUpdate, Kind: "callback_query", Chat: topic, UserID: "7", About: "9"}},
		{`{"update_id":100,"message_reaction":{` + chatJSON + `,"user":{"id":7}}}`, channels.Event{Key: byUpdate, Kind: "message_reaction", Chat: group, UserID: "7"}},
		{`{"update_id":100,"a_flag":true,"telepathy":{"chat":"all",` + fromLera + `}}`, channels.Event{Key: byUpdate, Kind: "telepathy", UserID: "7"}},
	} {
		got, id, err := ParseUpdate([]byte(tt.raw), me)
		if tt.want.Key == byUpdate {
			tt.want.Key += fmt.Sprintf(":%x", crc32.ChecksumIEEE(got.Raw))
		}
		diff := cmp.Diff(tt.want, got, cmpopts.IgnoreFields(got, "Raw"))
		if diff != "" || id != 100 || err != nil || string(got.Raw) != tt.raw {
			t.Errorf("%s: id %d, error %v (-want +got):\n%s", tt.raw, id, err, diff)
		}
	}
}

func TestEditIsAnEventOfItsOwn(t *testing.T) {
	e, _, _ := ParseUpdate(update(KindEdit, `"text":"hi","edit_date":1700000060`), me)
	other, _, _ := ParseUpdate(update(KindEdit, `"text":"under the same id","edit_date":1800000000`), me)
	if m := e.Message; !strings.HasPrefix(e.Key, "42:update:100:") || e.Key == other.Key || m.Edited.Sub(m.Time) != time.Minute {
		t.Errorf("got key %q and %+v", e.Key, m)
	}
}

func TestMalformedUpdates(t *testing.T) {
	for raw, wantID := range map[string]int64{
		`"secret"`:                                      0,
		`{"message":{"text":"secret"}}`:                 0,
		`{"update_id":3,"message":"secret"}`:            3,
		`{"update_id":3,"message":null}`:                3,
		`{"update_id":3,"message":{"text":"secret"}}`:   3,
		`{"update_id":3,"message":{"text":["secret"]}}`: 3,
	} {
		if _, id, err := ParseUpdate([]byte(raw), me); err == nil || id != wantID || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got id %d and error %v", raw, id, err)
		}
	}
}

func FuzzParseUpdate(f *testing.F) {
	for _, tt := range messageTests {
		f.Add(update(KindMessage, tt.fields))
	}
	f.Add(update(KindEdit, `"text":"hi"`))
	f.Add(update("callback_query", `"message":{}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		e, _, err := ParseUpdate(raw, me)
		if err != nil {
			return
		}
		if _, err := json.Marshal(e); err != nil || e.Key == "" {
			t.Errorf("the event %+v cannot be stored: %v", e, err)
		}
		if e.Message != nil && (e.Kind == KindEdit) == e.Message.Edited.IsZero() {
			t.Errorf("a %s has Edited %v", e.Kind, e.Message.Edited)
		}
	})
}
