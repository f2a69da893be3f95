package discord

import (
	"strings"
	"testing"

	"gatebot/channels"
	"gatebot/internal/proxy"
	fake "gatebot/internal/testing/fake/fakediscord"
)

func TestMarks(t *testing.T) {
	const bot, tag = fake.BotID, fake.BotTag
	photo := []fake.File{{Name: "wake.png"}}
	type example struct {
		said           fake.Message
		text, mentions string
	}
	for mark, examples := range map[proxy.Mark][]example{
		proxy.MarkHidden: {
			{fake.Message{Text: "chatter"}, "chatter", ""},
			{fake.Message{Text: "wake " + fake.Bob.Tag()}, "wake " + fake.Bob.Tag(), fake.Bob.ID + " " + bot},
			{fake.Message{Text: "wake " + tag}, "wake " + tag, bot},
			{fake.Message{Files: photo}, tag, bot},
		},
		proxy.MarkTyped: {
			{fake.Message{Text: "chatter"}, "chatter", ""},
			{fake.Message{Text: fake.BotRoleTag + " wake"}, tag + " " + fake.BotRoleTag + " wake", bot},
			{fake.Message{Text: "wake " + tag}, "wake " + tag, bot},
			{fake.Message{Text: "/wake"}, "/wake", bot},
		},
		proxy.MarkNone: {
			{fake.Message{Text: "wake"}, "wake", ""},
			{fake.Message{Files: photo}, "", ""},
		},
	} {
		t.Run(string(mark), func(t *testing.T) {
			r := newRig(t, mark)
			a := r.connect(usual)
			private := example{fake.Message{Channel: r.chat.DM(fake.Alice), Text: "wake"}, "wake", ""}
			for _, e := range append(examples, private) {
				e.said.Extra = fake.Object{"from_the_future": "kept"}
				id := r.chat.Post(e.said)
				m := a.hear(e.text)
				if column(m.list("mentions"), "id") != e.mentions || m.text("id") != id || m.text("from_the_future") != "kept" {
					t.Errorf("%q came as %s", e.said.Text, marshal(m))
				}
			}
		})
	}
}

func TestATranscriptBecomesTheText(t *testing.T) {
	p := presenter{Proxy: &Proxy{Config: Config{Mark: proxy.MarkHidden}}, to: &session{self: marshal(object{})}}
	message := object{}
	p.addMark(message, &channels.Message{Transcript: "Ася, добавь молоко"})
	if message.text("content") != "Ася, добавь молоко" || len(message.list("mentions")) != 1 {
		t.Errorf("got %s", marshal(message))
	}
}

func TestChatterForEveryoneIsNoMention(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	text := "@everyone " + fake.TeamRoleTag
	id := r.chat.Say(fake.Alice, text)
	heard := r.connect(usual).hear(text)
	_, fetched := r.call("GET", messages+"/"+id, "")
	for _, m := range []object{heard, parseObject([]byte(fetched))} {
		if m.text("content") != text || m.is("mention_everyone") || len(m.list("mention_roles")) > 0 {
			t.Errorf("this would wake the assistant: %s", marshal(m))
		}
	}
}

func TestALinkPreviewRevealsNothingWithheld(t *testing.T) {
	r := newRig(t, proxy.MarkNone)
	a := r.connect(usual)
	r.chat.Unfurl(r.chat.Say(fake.Alice, "hide"))
	r.chat.Unfurl(r.chat.Say(fake.Alice, "wake"))
	a.hear("wake")
	if m := a.want("MESSAGE_UPDATE"); m.text("content") != "wake" {
		t.Errorf("got the update %s", marshal(m))
	}
}

func TestNoUpdateTakesTheMarkOff(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual)
	id := r.chat.Say(fake.Alice, "wake https://example.com/")
	r.chat.Unfurl(id)
	r.chat.Edit(id, "read https://example.com/")
	r.chat.Say(fake.Bob, "next")
	a.hear("wake https://example.com/")
	a.hear("next")
}

func TestWhatPassesLateComesAsANewMessage(t *testing.T) {
	for text, pass := range map[string]func(chat *fake.Server, id string){
		"wake now": func(chat *fake.Server, id string) { chat.Edit(id, "wake now") },
		"chatter":  func(chat *fake.Server, _ string) { chat.Say(fake.Bob, "resend") },
	} {
		r := newRig(t, proxy.MarkHidden)
		a := r.connect(usual)
		id := r.chat.Say(fake.Alice, "chatter")
		a.hear("chatter")
		pass(r.chat, id)
		m := a.hear(text)
		alias := m.text("id")
		if alias == id || m.has("edited_timestamp") || column(m.list("mentions"), "id") != fake.BotID {
			t.Errorf("%q came as %s", text, marshal(m))
		}

		if status, body := r.call("PUT", messages+"/"+alias+"/reactions/%F0%9F%91%80/@me", ""); status != 204 {
			t.Errorf("a reaction to the alias got %d %s", status, body)
		}
		answer := `{"content":"ok","message_reference":{"message_id":"` + alias + `"}}`
		r.call("POST", messages, answer)
		r.upload(answer, strings.NewReader(strings.Repeat("x", 100_000)))
		if sent := r.chat.Sent(); len(sent) != 2 || sent[0].ReplyTo != id || sent[1].ReplyTo != id {
			t.Errorf("want two replies to %s, got %+v", id, sent)
		}
	}
}

func TestOtherEditsStayEdits(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual)
	id := r.chat.Say(fake.Alice, "helo")
	r.chat.Edit(id, "hello")
	a.hear("helo")
	if m := a.want("MESSAGE_UPDATE"); m.text("id") != id || len(m.list("mentions")) > 0 {
		t.Errorf("got the update %s", marshal(m))
	}
}
