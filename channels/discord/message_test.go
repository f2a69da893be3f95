package discord_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gatebot/channels"
	fake "gatebot/internal/testing/fake/fakediscord"
)

var (
	general = channels.Chat{Platform: "discord", Guild: fake.GuildID, ID: fake.ChannelID, Title: "general"}
	alice   = channels.Sender{ID: fake.Alice.ID, Name: "Alice", Handle: "alice"}
	asya    = channels.Sender{ID: fake.BotID, Name: fake.BotName, Handle: fake.BotHandle, Role: channels.Assistant}
)

func TestMessagesAreReadAsPeopleSeeThem(t *testing.T) {
	r := newRig(t).start()
	thread, dm := r.chat.NewThread(fake.ChannelID, "plans"), r.chat.DM(fake.Alice)
	answer, err := r.Send(t.Context(), channels.Post{Chat: general, Text: "which city?"})
	if err != nil {
		t.Fatal(err)
	}
	if echo := r.next(); echo.Message != nil || echo.UserID != fake.BotID {
		t.Errorf("the bot's own message came as %+v", echo)
	}

	type said = fake.Message
	type read = channels.Message
	sent := time.Date(2026, 3, 2, 9, 21, 45, 0, time.UTC)
	for name, tt := range map[string]struct {
		said said
		want read
	}{
		"tag":          {said{Text: fake.BotTag + " привет"}, read{Text: "@asya_bot привет", Tagged: true}},
		"old tag":      {said{Text: "<@!" + fake.BotID + ">"}, read{Text: "@asya_bot", Tagged: true}},
		"managed role": {said{Text: fake.BotRoleTag + " hi"}, read{Text: "@asya_bot hi", Tagged: true}},
		"team role":    {said{Text: fake.TeamRoleTag + " hi"}, read{Text: "@team hi", Mentions: []string{"team"}}},
		"everyone":     {said{Text: "@everyone meeting at 5"}, read{Text: "@everyone meeting at 5"}},
		"a friend":     {said{Text: fake.Bob.Tag() + " ok?"}, read{Text: "@Bob ok?", Mentions: []string{"Bob"}}},
		"markup": {
			said{Text: "<#" + fake.ChannelID + "> <a:wave:12> </ban user:34> <t:0:R>"},
			read{Text: "#general :wave: /ban user 1970-01-01 00:00 UTC"},
		},
		"a reply's ping is no tag": {
			said{Text: "Казань", ReplyTo: answer},
			read{Text: "Казань", ReplyTo: &channels.Quote{ID: answer, Sender: asya, Text: "which city?"}},
		},
		"reply to what is deleted": {
			said{Text: "why", Extra: fake.Object{"type": 19, "message_reference": fake.Object{"message_id": "5"}, "referenced_message": nil}},
			read{Text: "why", ReplyTo: &channels.Quote{ID: "5"}},
		},
		"reply known only by its ping": {
			said{Text: "why", Extra: fake.Object{"type": 19, "message_reference": fake.Object{"message_id": "5"}, "mentions": []fake.Object{
				{"id": fake.BotID, "username": fake.BotHandle, "global_name": fake.BotName, "bot": true},
			}}},
			read{Text: "why", ReplyTo: &channels.Quote{ID: "5", Sender: asya}},
		},
		"forward": {
			said{Extra: fake.Object{
				"message_reference": fake.Object{"type": 1, "message_id": "5"},
				"message_snapshots": []fake.Object{{"message": fake.Object{"content": "/stop " + fake.BotTag}}},
			}},
			read{Text: "/stop @asya_bot", Forwarded: true},
		},
		"command": {said{Text: "/Gate why"}, read{Text: "/Gate why", Command: &channels.Command{Name: "gate", Args: "why"}}},
		"path":    {said{Text: "/usr/bin is full"}, read{Text: "/usr/bin is full"}},
		"thread": {
			said{Channel: thread, Text: "hi"},
			read{Text: "hi", Chat: channels.Chat{Platform: "discord", Guild: fake.GuildID, ID: fake.ChannelID, Topic: thread, Title: "plans"}},
		},
		"private": {said{Channel: dm, Text: "hi"}, read{Text: "hi", Chat: channels.Chat{Platform: "discord", ID: dm, Private: true}}},
		"no name": {said{From: fake.User{ID: "7", Handle: "lera"}, Text: "hi"}, read{Text: "hi", Sender: channels.Sender{ID: "7", Name: "lera", Handle: "lera"}}},
		"bridged person": {
			said{From: fake.User{ID: "8", Name: "Oleg", Webhook: true}, Text: "hi"},
			read{Text: "hi", Sender: channels.Sender{ID: "8:Oleg", Name: "Oleg", Relayed: true}},
		},
		"a bot with new components": {
			said{From: fake.OtherBot, Extra: fake.Object{"components": []fake.Object{{"type": 17, "components": []fake.Object{{"type": 10, "content": "Round 2"}}}}}},
			read{Text: "Round 2", Sender: channels.Sender{ID: fake.OtherBot.ID, Name: "Other Bot", Handle: "other_bot", Role: channels.Bot}},
		},
		"gif": {said{Text: "https://tenor.com/view/cat-1"}, read{Media: []channels.Media{{Kind: channels.GIF, Name: "cat-1"}}}},
		"voice": {
			said{Files: []fake.File{fake.Voice([]byte("ogg"))}},
			read{Media: []channels.Media{{Kind: channels.Voice, Name: "voice-message.ogg", MIME: "audio/ogg", Size: 3}}},
		},
	} {
		tt.said.Time = sent
		tt.want.ID, tt.want.Time = r.chat.Post(tt.said), sent
		if tt.want.Chat.ID == "" {
			tt.want.Chat = general
		}
		if tt.want.Sender.ID == "" {
			tt.want.Sender = alice
		}
		if diff := cmp.Diff(&tt.want, r.next().Message, cmpopts.IgnoreFields(channels.Media{}, "Ref")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestOnlyAnEditIsAnEdit(t *testing.T) {
	r := newRig(t).start()
	id := r.chat.Post(fake.Message{Text: "helo", Extra: fake.Object{"from_the_future": 1}})
	first := r.next()
	if !strings.Contains(string(first.Raw), `"from_the_future":1`) {
		t.Errorf("the raw event has lost a field: %s", first.Raw)
	}
	r.chat.Redeliver(id)
	r.chat.Unfurl(id)
	if e := r.next(); e.Kind != "MESSAGE_UPDATE" || e.Message != nil || e.Updated == nil || len(e.Updated.Embeds) != 1 {
		t.Errorf("a repeat and a link preview gave %s %+v", e.Kind, e.Message)
	}
	r.chat.Edit(id, "hello")
	if m := r.next().Message; m.Text != "hello" || m.Edited.IsZero() || !m.Time.Equal(first.Message.Time) {
		t.Errorf("an edit gave %+v", m)
	}
	r.chat.Unfurl(id) // repeats the edit
	r.chat.React(fake.Bob, id, "👍")
	r.chat.React(fake.Bob, id, "👍")
	r.chat.Post(fake.Message{Extra: fake.Object{"type": 6}}) // "pinned a message"
	r.chat.Delete(id)
	for _, kind := range []string{"MESSAGE_REACTION_ADD", "MESSAGE_REACTION_ADD", "MESSAGE_CREATE", "MESSAGE_DELETE"} {
		if e := r.next(); e.Kind != kind || e.Message != nil || e.Chat != general {
			t.Errorf("got %s in %+v with %+v, want a bare %s", e.Kind, e.Chat, e.Message, kind)
		}
	}
}

func TestMalformedEventsHoldNothingUp(t *testing.T) {
	r := newRig(t).start()
	r.chat.SendFrame("{secret")
	r.chat.Dispatch("MESSAGE_CREATE", fake.Object{"guild_id": fake.GuildID, "channel_id": fake.ChannelID, "content": "secret"})
	r.chat.Dispatch("MESSAGE_CREATE", []string{"secret"})
	r.chat.Say(fake.Alice, "fine")
	r.want("fine")
	if log := r.logged(); strings.Count(log, "skipped a malformed") != 3 || strings.Contains(log, "secret") {
		t.Errorf("want three warnings with no text, got:\n%s", log)
	}
}

func TestOpen(t *testing.T) {
	r := newRig(t).start()
	r.chat.Post(fake.Message{Files: []fake.File{fake.Photo([]byte("pixels"))}})
	photo := r.next().Message.Media[0]
	file, err := r.Open(t.Context(), photo)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if data, _ := io.ReadAll(file); string(data) != "pixels" {
		t.Errorf("downloaded %q", data)
	}
	photo.Ref, _, _ = strings.Cut(photo.Ref, "?")
	_, err = r.Open(t.Context(), photo)
	wantError(t, err, "expired")
	_, err = r.Open(t.Context(), channels.Media{Kind: channels.Sticker})
	wantError(t, err, "no file")
}
