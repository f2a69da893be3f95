package telegram

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gatebot/internal/platform/botapi"
	"gatebot/internal/proxy"
	fake "gatebot/internal/testing/fake/faketelegram"
)

func TestMarks(t *testing.T) {
	photo, voice := fake.Photo([]byte("jpeg")), fake.Voice([]byte("ogg"))
	plain := fake.Field("future_field", 1)
	for _, tt := range []struct {
		mark             proxy.Mark
		text, transcript string
		option           fake.Option
		want             string // text|caption|entities
	}{
		{proxy.MarkNone, "weather?", "", plain, "weather?||"},
		{proxy.MarkHidden, "😀да @oleg", "", plain, "😀да @oleg||mention 5+5, text_mention 0+4"},
		{proxy.MarkHidden, "hi @asya_bot", "", plain, "hi @asya_bot||mention 3+9"},
		{proxy.MarkHidden, "what is it", "", photo, "|what is it|text_mention 0+4"},
		{proxy.MarkHidden, "", "", photo, "|@asya_bot|mention 0+9"},
		{proxy.MarkHidden, "", "Ася, молоко", voice, "|Ася, молоко|text_mention 0+4"},
		{proxy.MarkHidden, "note", "milk", voice, "|note\nmilk|text_mention 0+4"},
		{proxy.MarkTyped, "ask @oleg", "", plain, "@asya_bot ask @oleg||mention 0+9, mention 14+5"},
		{proxy.MarkTyped, "hi @Asya_bot", "", plain, "hi @Asya_bot||mention 3+9"},
		{proxy.MarkTyped, "Ася hi", "", fake.Mention("Ася", fake.Bot), "@asya_bot Ася hi||mention 0+9, text_mention 10+3"},
		{proxy.MarkTyped, "/new chat", "", plain, "/new chat||bot_command 0+4, text_mention 0+4"},
		{proxy.MarkTyped, "", "milk", voice, "|@asya_bot milk|mention 0+9"},
	} {
		r := newRig(t, tt.mark)
		e := r.event(1, "message", r.tg.Say(family, lera, tt.text, tt.option))
		e.Message.Transcript = tt.transcript
		r.add(proxy.Item{Event: e, Wake: true})

		m := r.poll(``)[0].Message
		var entities []string
		for _, e := range slices.Concat(m.Entities, m.CaptionEntities) {
			entities = append(entities, fmt.Sprintf("%s %d+%d", e.Type, e.Offset, e.Length))
			if e.User != nil && e.User.ID != fake.Bot.ID {
				t.Errorf("%q mentions %+v", tt.text, e.User)
			}
		}
		if got := m.Text + "|" + m.Caption + "|" + strings.Join(entities, ", "); got != tt.want {
			t.Errorf("%s mark on %q gave %q, want %q", tt.mark, tt.text, got, tt.want)
		}
	}
}

func TestUnknownFieldsSurvive(t *testing.T) {
	r := newRig(t, proxy.MarkTyped)
	const future = `{"big":12345678901234567890}`
	e := r.event(1, "message", r.tg.Say(family, lera, "hi", fake.Field("future", json.RawMessage(future))))
	private := r.event(2, "message", r.tg.Say(fake.Private(lera), lera, "hi"))
	r.add(proxy.Item{Event: e})
	r.add(proxy.Item{Event: private, Wake: true})
	r.add(proxy.Item{Event: e, Wake: true, Guess: true})
	_, body := r.call("getUpdates", ``)
	if !strings.Contains(body, string(e.Raw)+","+string(private.Raw)) || strings.Count(body, future) != 2 {
		t.Errorf("got %s", body)
	}
}

func TestEditsAndResendsArriveAsNewMessages(t *testing.T) {
	for _, mark := range []proxy.Mark{proxy.MarkNone, proxy.MarkHidden} {
		r := newRig(t, mark)
		m := r.tg.Say(family, lera, "weather?")
		missed := r.event(1, "message", m)
		r.add(proxy.Item{Event: r.event(2, "edited_message", r.tg.Edit(m, "weather??"))})
		r.add(proxy.Item{Event: r.event(3, "edited_message", r.tg.Edit(m, "Ася, weather?")), Wake: true})
		r.add(proxy.Item{Event: r.event(4, "message", r.tg.Say(family, lera, "/gate missed")), Resend: &missed})

		got := r.poll(`{"allowed_updates":["message"]}`)
		for i, text := range []string{"Ася, weather?", "weather?"} {
			u := got[i]
			marked := len(u.Message.Entities) > 0
			if u.ID != int64(i+3) || u.EditedMessage != nil || u.Message.ID != m.ID || u.Message.Text != text ||
				u.Message.EditDate != 0 || marked != (mark != proxy.MarkNone) {
				t.Errorf("with mark %s, update %d is %+v", mark, u.ID, u.Message)
			}
		}
	}
}

func TestChatterInTheBotsTopicIsNoReplyToIt(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	for _, creator := range []fake.User{fake.Bot, lera} {
		r.add(proxy.Item{Event: r.event(1, "message", r.tg.Say(r.tg.Topic(family, creator, "Food"), lera, "Lunch?"))})
	}
	got := r.poll(``)
	if own, other := got[0].Message, got[1].Message; own.ReplyToMessage != nil || !own.IsTopicMessage || other.ReplyToMessage == nil {
		t.Errorf("got %+v and %+v", own, other)
	}
}

// Whatever the channel took for a group message must wake the assistant.
func FuzzPresent(f *testing.F) {
	for _, fields := range []string{
		`"text":" hi","entities":[null,{"type":"bold","offset":1,"length":2}]`,
		`"text":"/a@asya_bot","entities":[{"type":"bot_command","offset":0,"length":11}]`,
		`"caption":" ","photo":[{}]`, `"poll":{"question":"?"}`, `"text":null,"dice":{}`,
	} {
		f.Add(fields, true)
		f.Add(fields, false)
	}
	f.Fuzz(func(t *testing.T, fields string, typed bool) {
		e, _, err := botapi.ParseUpdate([]byte(`{"update_id":1,"edited_message":{"chat":{"id":-1},`+fields+`}}`), me)
		if err != nil || e.Message == nil || e.Message.Chat.Private {
			return
		}
		p := Proxy{me: me, mark: proxy.MarkHidden}
		if typed {
			p.mark = proxy.MarkTyped
		}
		item := proxy.Item{Event: e, Wake: true, Guess: typed}
		kind, raw := kindOf(item), p.present(item)
		if kind != botapi.KindMessage || !json.Valid(raw) || !e.Message.Tagged && !strings.Contains(string(raw), `mention"`) {
			t.Errorf("got %s %s", kind, raw)
		}
	})
}
