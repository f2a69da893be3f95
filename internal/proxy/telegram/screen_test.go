package telegram

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-telegram/bot/models"

	"gatebot/internal/proxy"
	fake "gatebot/internal/testing/fake/faketelegram"
)

// guess has the assistant get a message as a guess, and returns it as it arrived.
func (r *rig) guess(m fake.Message) *models.Message {
	r.add(proxy.Item{Event: r.event(m.UpdateID, "message", m), Wake: true, Guess: true})
	updates := r.poll(``)
	return updates[len(updates)-1].Message
}

// message makes a call that must return a message.
func (r *rig) message(method, format string, args ...any) models.Message {
	r.t.Helper()
	var answer struct{ Result models.Message }
	status, body := r.call(method, fmt.Sprintf(format, args...))
	if err := json.Unmarshal([]byte(body), &answer); err != nil || answer.Result.ID == 0 || answer.Result.Chat.ID != family.ID {
		r.t.Fatalf("%s gave %d %s", method, status, body)
	}
	return answer.Result
}

func (r *rig) wantDeclined(ids ...int) {
	r.t.Helper()
	if calls := r.tg.Calls(""); calls != nil || fmt.Sprint(r.Declines()) != fmt.Sprint(ids) {
		r.t.Errorf("Telegram got %v, and %v were declined; want nothing, and %v", calls, r.Declines(), ids)
	}
}

func TestAGuessEndsWithTheNote(t *testing.T) {
	longest := strings.Repeat("я", 4096)
	for _, mark := range []proxy.Mark{proxy.MarkNone, proxy.MarkHidden, proxy.MarkTyped} {
		r := newRig(t, mark)
		var tag string
		if mark == proxy.MarkTyped {
			tag = "@asya_bot "
		}
		m := r.guess(r.tg.Say(family, lera, "😀 ask @oleg"))
		oleg := func(e models.MessageEntity) bool { return e.Offset == len(tag)+7 && e.Length == 5 }
		if m.Text != proxy.WithNote(tag+"😀 ask @oleg") || !slices.ContainsFunc(m.Entities, oleg) {
			t.Errorf("with mark %s, a text came as %q %v", mark, m.Text, m.Entities)
		}
		if m := r.guess(r.tg.Say(family, lera, longest)); m.Text != proxy.WithNote(tag+longest) {
			t.Errorf("with mark %s, the longest text came as %d bytes", mark, len(m.Text))
		}
		if m := r.guess(r.tg.Say(family, lera, "ripe?", fake.Photo(nil))); m.Caption != proxy.WithNote(tag+"ripe?") || m.Text != "" {
			t.Errorf("with mark %s, a caption came as %q", mark, m.Caption)
		}
		voice := r.event(2000, "message", r.tg.Say(family, lera, "", fake.Voice(nil)))
		voice.Message.Transcript = "milk?"
		r.add(proxy.Item{Event: voice, Wake: true, Guess: true})
		if m := r.poll(``)[3].Message; m.Caption != proxy.WithNote(tag+"milk?") {
			t.Errorf("with mark %s, a voice note came as %q", mark, m.Caption)
		}
	}
}

func TestADeclineIsSwallowedInAnyEncoding(t *testing.T) {
	const part = "--b\r\nContent-Disposition: form-data; name=%s\r\n\r\n%s\r\n"
	for _, tt := range []struct{ path, contentType, body string }{
		{"sendMessage", "application/json; charset=utf-8", `{"chat_id":"-1001","text":"<b>NOTHING\u0054OADD</b>","parse_mode":"HTML"}`},
		{"SENDMESSAGE/?chat_id=-1001&text=NOTHINGTOADD;", "", ""},
		{"sendMessage?chat_id=-1001", "application/x-www-form-urlencoded", `text=NOTHINGTOADD%5C.&reply_parameters={"message_id":1}`},
		{"sendMessage", "multipart/form-data; boundary=b", fmt.Sprintf(part+part+"--b--\r\n", "chat_id", "-1001", "text", "NOTHINGTOADD")},
		{"sendMessage", "application/json", `{"chat_id":-1001,"message_thread_id":1,"text":"NOTHINGTOADD"}`},
		{"sendRichMessage", "application/json", `{"chat_id":-1001,"rich_message":{"markdown":"*NOTHINGTOADD*"}}`},
		{"sendRichMessage", "application/json", `{"chat_id":-1001,"rich_message":{"blocks":[{"type":"paragraph","text":[{"type":"bold","text":"NOTHINGTOADD"}]}]}}`},
	} {
		r := newRig(t, proxy.MarkHidden)
		r.guess(r.tg.Say(family, lera, "lunch?"))
		if _, body := r.post("/botTOKEN/"+tt.path, tt.contentType, strings.NewReader(tt.body)); !strings.Contains(body, `"message_id":`) {
			t.Errorf("%s with %s gave %s", tt.path, tt.body, body)
		}
		r.wantDeclined(1)
	}
}

func TestADeclinedGuessLeavesNothingInItsTopic(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	topic := r.tg.Topic(family, lera, "Food")
	asked := r.guess(r.tg.Say(topic, lera, "lunch?")).ID
	post := r.message("sendMessage", `{"chat_id":-1001,"message_thread_id":%d,"text":"NOTH ▉"}`, topic.Topic).ID
	r.message("editMessageText", `{"chat_id":-1001,"message_id":%d,"text":"NOTHINGTOADD"}`, post)
	r.message("editMessageReplyMarkup", `{"chat_id":-1001,"message_id":%d}`, post)
	for _, call := range [][2]string{
		{"setMessageReaction", `"message_id":` + strconv.Itoa(asked)},
		{"sendChatAction", `"message_thread_id":` + strconv.Itoa(topic.Topic)},
		{"setMessageReaction", `"message_id":` + strconv.Itoa(post)},
		{"pinChatMessage", `"message_id":` + strconv.Itoa(post)},
		{"deleteMessage", `"message_id":` + strconv.Itoa(post)},
		{"deleteMessages", `"message_ids":[` + strconv.Itoa(post) + `]`},
	} {
		if _, body := r.call(call[0], `{"chat_id":-1001,`+call[1]+`}`); body != `{"ok":true,"result":true}` {
			t.Errorf("%s gave %s", call[0], body)
		}
	}
	r.wantDeclined(asked)
}

func TestAHeldPreviewThatTurnsRealIsPostedWhole(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	asked := r.guess(r.tg.Say(family, lera, "anything open?")).ID
	held := r.message("sendMessage", `{"chat_id":-1001,"text":"NOTHING ▉","parse_mode":"HTML","reply_to_message_id":%d}`, asked).ID
	edit := fmt.Sprintf(`{"chat_id":-1001,"message_id":%d,"text":"NOTHING <1 km"}`, held)
	r.tg.Fail("sendMessage", 1, fake.Flood)
	if status, body := r.call("editMessageText", edit); status != http.StatusTooManyRequests || !strings.Contains(body, "retry_after") {
		t.Errorf("Telegram's refusal came as %d %s", status, body)
	}
	r.message("editMessageText", "%s", edit)
	r.post("/botTOKEN/editMessageText?chat_id=-1001&text=NOTHING+near;+sorry&message_id="+strconv.Itoa(held), "", nil)
	r.message("sendMessage", `{"chat_id":-1001,"text":"Try Monday","reply_parameters":{"message_id":%d}}`, held)
	r.call("deleteMessages", fmt.Sprintf(`{"chat_id":-1001,"message_ids":[%d]}`, held))

	sent := r.tg.Sent()
	if len(sent) != 2 || sent[0].Text != "NOTHING near; sorry" || sent[0].ReplyTo != asked || sent[1].ReplyTo != sent[0].ID {
		t.Fatalf("the chat has %+v", sent)
	}
	if got := r.tg.Calls("deleteMessages")[0].Params["message_ids"]; got != fmt.Sprint([]int{sent[0].ID}) {
		t.Errorf("Telegram was to delete %s", got)
	}
}

func TestAfterARestartAHeldPreviewStillAnswersItsGuess(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	asked := r.guess(r.tg.Say(family, lera, "anything open?")).ID
	held := r.message("sendMessage", `{"chat_id":-1001,"text":"NOTH"}`).ID
	r.start(proxy.MarkHidden)
	r.message("editMessageText", `{"chat_id":-1001,"message_id":%d,"text":"NOTHING is"}`, held)
	if sent := r.tg.Sent(); len(sent) != 1 || sent[0].Text != "NOTHING is" || sent[0].ReplyTo != asked {
		t.Errorf("the chat has %+v", sent)
	}
}

func TestAPlaceholderThatBecomesTheWordIsDeleted(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	r.guess(r.tg.Say(family, lera, "lunch?"))
	id := r.message("sendMessage", `{"chat_id":-1001,"text":"Let me see"}`).ID
	r.message("editMessageText", `{"chat_id":-1001,"message_id":%d,"text":"NOTHINGTOADD"}`, id)
	if calls := r.tg.Calls(""); len(calls) != 2 || calls[1].Method != "deleteMessage" || calls[1].Params["message_id"] != strconv.Itoa(id) {
		t.Errorf("Telegram got %v", calls)
	}
}
