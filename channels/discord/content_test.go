package discord_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gatebot/channels"
	fake "gatebot/internal/testing/fake/fakediscord"
)

func embeds(list ...fake.Object) fake.Object { return fake.Object{"embeds": list} }

var alert = fake.Object{
	"type": "rich", "title": "Disk full", "url": "https://example.com/7", "author": fake.Object{"name": "Monitor"},
	"fields": []fake.Object{{"name": "Host", "value": "db-2"}, {"name": "On call", "value": fake.BotTag}}, "footer": fake.Object{"text": "prod"},
}

func TestEmbedsAreReadWhole(t *testing.T) {
	r := newRig(t).start()
	const alertText = "Monitor\nDisk full\nHost: db-2\nOn call: @asya_bot\nprod\nhttps://example.com/7"
	type said = fake.Message
	type read = channels.Message
	for name, tt := range map[string]struct {
		said said
		want read
	}{
		"alone":      {said{Extra: embeds(alert)}, read{Text: alertText, Tagged: true}},
		"under text": {said{Text: "Firing", Extra: embeds(alert)}, read{Text: "Firing", Embeds: []string{alertText}}},
		"preview": {
			said{Text: "https://example.com/a", Extra: embeds(fake.Object{"type": "article", "title": "Rain", "image": fake.Object{"proxy_url": "x"}})},
			read{Text: "https://example.com/a", Embeds: []string{"Rain"}},
		},
		"picture": {
			said{Extra: embeds(fake.Object{"type": "rich", "image": fake.Object{"url": "original", "proxy_url": "copy"}})},
			read{Media: []channels.Media{{Kind: channels.Photo, Ref: "copy"}}},
		},
		"poll": {
			said{Extra: fake.Object{"poll": fake.Object{
				"question": fake.Object{"text": "Lunch?"},
				"answers": []fake.Object{
					{"answer_id": 1, "poll_media": fake.Object{"text": "pizza", "emoji": fake.Object{"name": "🍕"}}},
					{"answer_id": 2, "poll_media": fake.Object{"text": "soup"}},
				},
				"results": fake.Object{"answer_counts": []fake.Object{{"id": 2, "count": 3}}},
			}}},
			read{Text: "[poll] Lunch?\n- 🍕 pizza\n- soup (votes: 3)"},
		},
		"link button": {
			said{Text: "Done", Extra: fake.Object{"components": []fake.Object{{"type": 9, "accessory": fake.Object{"label": "Log", "url": "https://example.com/log"}}}}},
			read{Text: "Done", Links: []channels.Link{{Text: "Log", URL: "https://example.com/log"}}},
		},
		"forward": {
			said{Extra: fake.Object{
				"message_reference": fake.Object{"type": 1, "message_id": "5", "channel_id": fake.ChannelID},
				"message_snapshots": []fake.Object{{"message": fake.Object{"content": "Firing", "embeds": []fake.Object{alert}}}},
			}},
			read{Text: "Firing", Embeds: []string{alertText}, Forwarded: true, ForwardedFrom: "#general"},
		},
		"crosspost": {
			said{From: fake.User{ID: "8", Name: "Town #news", Webhook: true}, Text: "Road shut", Extra: fake.Object{"flags": 2}},
			read{Text: "Road shut", Forwarded: true, ForwardedFrom: "Town #news"},
		},
	} {
		id := r.chat.Post(tt.said)
		got := r.next().Message
		if diff := cmp.Diff(&tt.want, got, cmpopts.IgnoreFields(read{}, "Chat", "ID", "Time", "Sender")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		r.chat.Post(said{Text: "why?", ReplyTo: id})
		if diff := cmp.Diff(got.Quote(), r.next().Message.ReplyTo); diff != "" {
			t.Errorf("a reply to %s (-want +got):\n%s", name, diff)
		}
	}
}

func TestWebhooksCarryBotsAndPeople(t *testing.T) {
	r := newRig(t).start()
	const pluralKit = "466378653216014359"
	replyEmbed := embeds(fake.Object{"type": "rich", "description": "**[Reply to:](https://discord.com/channels/1/2/3)** hi"})
	tweet := embeds(fake.Object{"type": "rich", "url": "https://twitter.com/a/status/1", "description": "hi"})
	for _, tt := range []struct {
		name, application string
		extra             fake.Object
		want              channels.Role
	}{
		{"Deploys", "", embeds(alert), channels.Bot},
		{"Town #news", "", fake.Object{"flags": 2}, channels.Bot},
		{"GitHub", "", nil, channels.Bot},
		{"Spidey Bot", "", nil, channels.Bot},
		{"Aria (AI)", "9", nil, channels.Bot},
		{"ChatGPT", "9", nil, channels.Bot},
		{"RecipeBot", "", nil, channels.Bot},
		{"Talbot", "9", nil, channels.Person},
		{"Ai Tanaka", "", nil, channels.Person},
		{"Oleg", "9", replyEmbed, channels.Person},
		{"Oleg", "9", tweet, channels.Person},
		{"Kit Bot", pluralKit, nil, channels.Person},
	} {
		from := fake.User{ID: "8", Name: tt.name, Webhook: true, Application: tt.application}
		r.chat.Post(fake.Message{From: from, Text: "true? https://x.com/a/status/1", Extra: tt.extra})
		if got := r.next().Message.Sender; got.Role != tt.want || got.Relayed != (tt.want == channels.Person) {
			t.Errorf("%s with %v came as %+v", tt.name, tt.extra, got)
		}
	}
}

func TestReactionsGoBothWays(t *testing.T) {
	r := newRig(t).start()
	thread := r.chat.NewThread(fake.ChannelID, "plans")
	id := r.chat.Post(fake.Message{Channel: thread, Text: "hi"})
	chat := r.next().Chat
	r.chat.React(fake.Alice, id, "👎")
	if e := r.next(); e.Reaction == nil || *e.Reaction != (channels.Reaction{MessageID: id, Emoji: "👎", Sender: alice}) || e.About != id || e.Chat != chat {
		t.Errorf("got %+v in %+v", e.Reaction, e)
	}
	r.chat.React(fake.User{ID: fake.BotID}, id, "👌")
	if e := r.next(); e.Reaction != nil {
		t.Errorf("the bot's own came as %+v", e.Reaction)
	}
	if err := r.React(t.Context(), chat, id, "👌"); err != nil {
		t.Fatal(err)
	}
	if got := r.chat.Reactions(); !slices.Equal(got, []fake.Reaction{{Channel: thread, Message: id, Emoji: "👌"}}) {
		t.Errorf("the bot's reactions are %v", got)
	}
}

func TestDeletionsNameTheirMessages(t *testing.T) {
	r := newRig(t).start()
	ids := []string{r.chat.Say(fake.Alice, "a"), r.chat.Say(fake.Alice, "b"), r.chat.Say(fake.Alice, "c")}
	r.want("a", "b", "c")
	r.chat.Delete(ids[0])
	r.chat.DeleteBulk(ids[1:]...)
	for _, want := range [][]string{ids[:1], ids[1:]} {
		if e := r.next(); !slices.Equal(e.Deleted, want) || e.Chat != general {
			t.Errorf("got %v in %+v, want %v", e.Deleted, e.Chat, want)
		}
	}
}

func TestChannelsAndTheirThreadsHaveACategory(t *testing.T) {
	r := newRig(t).start()
	category, thread := r.chat.NewCategory("Home"), r.chat.NewThread(fake.ChannelID, "plans")
	r.chat.MoveChannel(fake.ChannelID, category)
	for _, channel := range []string{fake.ChannelID, thread} {
		r.chat.Post(fake.Message{Channel: channel, Text: "hi"})
		if chat := r.next().Chat; chat.Category != category || chat.ID != fake.ChannelID {
			t.Errorf("got %+v", chat)
		}
	}
}

func TestThreadStart(t *testing.T) {
	r := newRig(t).start()
	fromMessage := r.chat.NewThreadFrom(fake.ChannelID, r.chat.Say(fake.Alice, "the tap leaks"), "tap")
	forum, post := r.chat.NewForumPost("door", fake.Message{Text: "the door creaks"})
	r.want("the tap leaks", "the door creaks")
	for chat, want := range map[channels.Chat]*channels.Quote{
		{ID: fake.ChannelID, Topic: fromMessage}:                              {ID: fromMessage, Sender: alice, Text: "the tap leaks"},
		{ID: forum, Topic: post}:                                              {ID: post, Sender: alice, Text: "the door creaks"},
		{ID: fake.ChannelID, Topic: r.chat.NewThread(fake.ChannelID, "bare")}: nil,
		general: nil,
	} {
		got, err := r.ThreadStart(t.Context(), chat)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%+v: error %v (-want +got):\n%s", chat, err, diff)
		}
	}
}
