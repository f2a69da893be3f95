package discord

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"gatebot/internal/proxy"
	fake "gatebot/internal/testing/fake/fakediscord"
)

// guess has a new assistant get a guess, and returns its id.
func (r *rig) guess() string {
	id := r.chat.Say(fake.Alice, "a guess")
	r.connect(usual).hear(proxy.WithNote("a guess"))
	return id
}

// message makes a call that must return a message, and gives its route.
func (r *rig) message(method, route, body string) string {
	r.t.Helper()
	status, answer := r.call(method, route, body)
	m := parseObject([]byte(answer))
	if status != http.StatusOK || m.text("author", "id") != fake.BotID || m.text("channel_id") != fake.ChannelID {
		r.t.Fatalf("%s %s gave %d %s", method, route, status, answer)
	}
	return messages + "/" + m.text("id")
}

func (r *rig) wantDeclined(ids ...string) {
	r.t.Helper()
	seen := slices.DeleteFunc(r.chat.Calls("", ""), func(c fake.Call) bool { return c.Method == http.MethodGet })
	if len(seen) > 0 || !slices.Equal(r.Declines(), ids) {
		r.t.Errorf("Discord got %v, and %v were declined; want nothing, and %v", seen, r.Declines(), ids)
	}
}

func TestAGuessKeepsItsNote(t *testing.T) {
	for mark, tag := range map[proxy.Mark]string{proxy.MarkNone: "", proxy.MarkHidden: "", proxy.MarkTyped: fake.BotTag + " "} {
		r := newRig(t, mark)
		a := r.connect(usual)
		id := r.chat.Say(fake.Alice, "a guess")
		r.chat.Unfurl(id)
		r.chat.Say(fake.Alice, "next")
		if m := a.hear(proxy.WithNote(tag + "a guess")); len(m.list("mentions")) == 0 != (mark == proxy.MarkNone) {
			t.Errorf("with mark %s it came as %s", mark, marshal(m))
		}
		a.hear("next")
		if _, fetched := r.call("GET", messages+"/"+id, ""); !strings.Contains(fetched, proxy.DeclineWord) {
			t.Errorf("with mark %s it was fetched as %s", mark, fetched)
		}
	}
}

func TestADeclineIsSwallowedInAnyEncoding(t *testing.T) {
	const part = "--b\r\nContent-Disposition: form-data; name=%s\r\n\r\n%s\r\n--b--\r\n"
	for _, tt := range []struct{ contentType, body string }{
		{"application/json", `{"content":"**NOTHING\u0054OADD**","embeds":[],"attachments":[]}`},
		{"application/json", `{"embeds":[{"type":"rich","description":"NOTHINGTOADD"}]}`},
		{"application/json", `{"flags":32768,"components":[{"type":17,"components":[{"type":10,"content":"NOTHINGTOADD"}]}]}`},
		{"application/x-www-form-urlencoded", `content=NOTHINGTOADD`},
		{"multipart/form-data; boundary=b", fmt.Sprintf(part, "payload_json", `{"content":"NOTHINGTOADD"}`)},
		{"multipart/form-data; boundary=b", fmt.Sprintf(part, "content", `NOTHINGTOADD`)},
	} {
		r := newRig(t, proxy.MarkHidden)
		id := r.guess()
		if resp, body := r.request("POST", r.root+"/api/v10"+messages, fake.Token, tt.contentType, strings.NewReader(tt.body)); resp.status != http.StatusOK {
			t.Errorf("%s gave %d %s", tt.body, resp.status, body)
		}
		r.wantDeclined(id)
	}
}

func TestADeclinedGuessLeavesNothing(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	id := r.guess()
	post := r.message("POST", messages, `{"content":"NOTH ▉","message_reference":{"message_id":`+id+`}}`)
	r.message("GET", post, "")
	r.message("PATCH", post, `{"content":"NOTHINGTOADD"}`)
	r.message("PATCH", post, `{"flags":4}`)
	for _, call := range [][2]string{
		{"POST", "/channels/" + fake.ChannelID + "/typing"}, {"PUT", messages + "/" + id + "/reactions/%F0%9F%91%80/@me"},
		{"DELETE", messages + "/" + id + "/reactions/%F0%9F%91%80/@me"}, {"PUT", post + "/reactions/%F0%9F%91%8D/@me"}, {"DELETE", post},
	} {
		if status, body := r.call(call[0], call[1], ""); status != http.StatusNoContent {
			t.Errorf("%v gave %d %s", call, status, body)
		}
	}
	r.wantDeclined(id)
}

func TestAHeldPreviewThatTurnsRealIsPostedWhole(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	id := r.guess()
	post := r.message("POST", messages, `{"content":"NOTHING ▉","message_reference":{"message_id":"`+id+`"}}`)
	r.message("PATCH", post, `{"content":"NOTHING is"}`)
	r.message("PATCH", post, `{"content":"NOTHING is open"}`)
	r.message("POST", messages, `{"content":"Try Monday","message_reference":{"message_id":"`+strings.TrimPrefix(post, messages+"/")+`"}}`)
	sent := r.chat.Sent()
	if len(sent) != 2 || sent[0].Text != "NOTHING is" || sent[0].ReplyTo != id || sent[1].ReplyTo != sent[0].ID {
		t.Fatalf("the chat has %+v", sent)
	}
	r.call("DELETE", post, "")
	if calls := r.chat.Calls("", sent[0].ID); len(calls) != 2 || !strings.Contains(calls[0].Body, "is open") || calls[1].Method != "DELETE" {
		t.Errorf("the real message got the calls %v", calls)
	}
}

func TestAFileIsAnAnswerWhateverItsCaption(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	r.guess()
	body := "--b\r\nContent-Disposition: form-data; name=payload_json\r\n\r\n{\"content\":\"NOTH\"}\r\n" +
		"--b\r\nContent-Disposition: form-data; name=file; filename=a\r\n\r\nmenu\r\n--b--\r\n"
	r.request("POST", r.root+"/api/v10"+messages, fake.Token, "multipart/form-data; boundary=b", strings.NewReader(body))
	if sent := r.chat.Sent(); len(sent) != 1 || sent[0].Uploaded != 4 {
		t.Errorf("the chat has %+v", sent)
	}
}
