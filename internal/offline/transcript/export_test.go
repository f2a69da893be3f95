package transcript

import (
	"strings"
	"testing"
	"time"

	"gatebot/channels"
)

func TestTelegramChat(t *testing.T) {
	records := mustRead(t, fixture(t, "telegram.json"), jarvis)
	expect(t, records,
		`-999999999 9/ "before the move"`,
		`3 1/Lera "@jarvis_bot сколько граммов в унции?" tagged`,
		`4 7/Jarvis "About 28\ngrams" role=assistant reply=3/Lera`,
		`5 1/Lera "and a pound?" reply=4/Jarvis`,
		`6 2/Tom "" photo album=6`,
		`7 2/Tom "what bird is this?" photo album=6`,
		`8 2/Tom "" sticker`,
		`9 2/Tom "@jarvis_bot @Lera" mentions=[Lera] forwarded`,
		`10 2/Tom "/roll@dice_bot" reply=channel5/4/ command=&{roll  true}`,
		`12 -1000000000005/News "in a topic" topic=11`,
		`13 1/Lera "a reply there" topic=11 reply=12/News`,
	)
	first := records[0].Message
	if first.Chat.Key() != "telegram:-1001234567890" || first.Time.Format(time.RFC3339) != "2026-03-02T09:00:00Z" {
		t.Errorf("got %s at %v", first.Chat.Key(), first.Time)
	}
}

func TestAssistantIDOutranksNames(t *testing.T) {
	who := Assistant{Names: []string{"Jarvis"}, ID: "user2"}
	for _, rec := range mustRead(t, fixture(t, "telegram.json"), who) {
		if s := rec.Message.Sender; (s.Role == channels.Assistant) != (s.Name == "Tom") {
			t.Errorf("got %+v", s)
		}
	}
}

func TestTelegramAccount(t *testing.T) {
	records := mustRead(t, `{
 "about": "`+strings.Repeat("long ", sniffSize)+`",
 "contacts": {"list": [{"phone_number": "1", "messages": [{"type": "message", "text": "no chat"}]}]},
 "chats": {"about": "", "list": [
  {"type": "verification_codes", "id": 1, "messages": [{"id": 1, "type": "message", "text": "code 12345"}]},
  {"name": null, "type": "personal_chat", "id": 5, "messages": [{"id": 1, "type": "message", "from": "A", "from_id": 5, "text": "hi"}]}
 ]},
 "left_chats": {"list": [{"name": "Old", "type": "private_group", "id": 6, "messages": [{"id": 2, "type": "message", "text": "bye"}]}]}
}`, jarvis)
	expect(t, records, `1 5/A "hi"`, `2 / "bye"`)
	if a, b := records[0].Message.Chat, records[1].Message.Chat; !a.Private || a.Key() != "telegram:5" || b.Private || b.Key() != "telegram:-6" {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func TestTelegramsInvalidJSON(t *testing.T) {
	expect(t, mustRead(t, `{
 "id": 1,
 "messages": [
  {"id": 1, "type": "message", "text": "a\x0Cb \\x41"},
  {"id": 2, "type": "message", "text": [{
    "type": "custom_emoji",
    "text": "🙂",
    "document_id": stickers/a (1).webp
  }]},
  {"id": 3, "type": "message", "text": ["first"], "text": ["second"]}
 ]
}`, jarvis), `1 / "a\fb \\x41"`, `2 / "🙂"`, `3 / "second"`)
}

func TestOldTelegramExportAcrossAClockChange(t *testing.T) {
	records := mustRead(t, `{"id":1,"messages":[
{"id":1,"type":"message","date":"2020-10-25T02:59:00","text":"a"},
{"id":2,"type":"message","date":"2020-10-25T02:01:00","text":"b"}]}`, jarvis)
	if gap := records[1].Message.Time.Sub(records[0].Message.Time); gap != 2*time.Minute {
		t.Errorf("the gap is %v", gap)
	}
}

func TestDiscord(t *testing.T) {
	file := fixture(t, "discord.json")
	records := mustRead(t, file, jarvis)
	expect(t, records,
		`2 1/Лера "@Jarvis what is :wow:?" topic=30 tagged`,
		`3 7/Jarvis "An emoji\nSince\n2020" role=assistant topic=30 reply=2/Лера`,
		`4 2/tom "and this?" topic=30 photo reply=0/Jarvis`,
		`5 8/dice "You rolled 4" role=bot topic=30 reply=99/tom`,
		`6 2/tom "old news" topic=30 sticker forwarded`,
		`7 3/jarvis "@Лера look" topic=30 mentions=[Лера]`,
	)
	if chat := records[0].Message.Chat; chat.Key() != "discord:20/30" || chat.Guild != "10" {
		t.Errorf("got %+v", chat)
	}
	if joined := mustRead(t, file+file, jarvis); len(joined) != 2*len(records) {
		t.Errorf("two parts in one file gave %d messages", len(joined))
	}
}

// The daemon has the model judge these, so a replay must not drop them for want of text.
func TestTelegramPollsAndPlacesHaveTheWordsThatTheDaemonSees(t *testing.T) {
	expect(t, mustRead(t, `{"id":1,"messages":[
{"id":1,"type":"message","text":"","poll":{"question":"Where to?","answers":[{"text":"Sea","voters":1},{"text":"Hills"}]}},
{"id":2,"type":"message","text":"","poll":{"question":["Who is ",{"type":"bold","text":"in"}],"answers":[{"text":["Me"]}]}},
{"id":3,"type":"message","text":"","todo_list":{"title":"Shop","answers":[{"text":"Milk"}]}},
{"id":4,"type":"message","text":"","place_name":"Zoo","address":"1 Park Rd","location_information":{"latitude":55.5,"longitude":37}},
{"id":5,"type":"message","text":"","location_information":null},
{"id":6,"type":"message","text":"","contact_information":{"first_name":"Tom","last_name":"B","phone_number":"+1 555"}}]}`, jarvis),
		`1 / "[poll] Where to?\n- Sea\n- Hills"`, `2 / "[poll] Who is in\n- Me"`, `3 / "[checklist] Shop\n- Milk"`,
		`4 / "[location 55.5, 37] Zoo 1 Park Rd"`, `5 / ""`, `6 / "[contact] Tom +1 555"`)
}

func TestAPickedGIFIsNoText(t *testing.T) {
	expect(t, mustRead(t, `{"channel":{"id":"1"},"messages":[{"id":"2","type":"Default","content":"https://tenor.com/view/cat-1"}]}`, jarvis),
		`2 / "" gif`)
}
