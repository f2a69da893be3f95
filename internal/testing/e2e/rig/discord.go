package rig

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"testing"

	fake "gatebot/internal/testing/fake/fakediscord"
)

// Discord is a Platform. Server reaches what only Discord has.
type Discord struct {
	Server *fake.Server

	threads sync.Map // the ids that NewTopic gave
}

// NewDiscord starts a stand-in for Discord.
func NewDiscord(t testing.TB) *Discord { return &Discord{Server: fake.New(t)} }

// Name implements Platform.
func (*Discord) Name() string { return "discord" }

// Config implements Platform.
func (d *Discord) Config() string {
	return fmt.Sprintf("\n[discord]\ntoken = %q\napi_url = %q\n", fake.Token, d.Server.APIURL)
}

// Key implements Platform.
func (*Discord) Key() string { return "discord:" + fake.ChannelID }

// KeyOf implements Platform.
func (*Discord) KeyOf(p Person) string { return "discord:" + discordUser(p).ID }

func discordUser(p Person) fake.User {
	return fake.User{ID: fmt.Sprint(900000000000000000 + p.Number), Name: p.Name, Handle: strings.ToLower(p.Name), Bot: p.Bot}
}

// WaitListening implements Platform.
func (d *Discord) WaitListening() { d.Server.WaitConnected() }

// Post implements Platform.
func (d *Discord) Post(m Message) string {
	post := fake.Message{
		From: discordUser(m.From), Channel: m.Topic, ReplyTo: m.ReplyTo, Time: m.Time,
		Text: strings.ReplaceAll(m.Text, Tag, fake.BotTag),
	}
	if m.Private {
		post.Channel = d.Server.DM(post.From)
	}
	if m.Photo != nil {
		post.Files = append(post.Files, fake.Photo(m.Photo))
	}
	if m.Voice != nil {
		post.Files = append(post.Files, fake.Voice(m.Voice))
	}
	return d.Server.Post(post)
}

// Edit implements Platform.
func (d *Discord) Edit(id, text string) {
	d.Server.Edit(id, strings.ReplaceAll(text, Tag, fake.BotTag))
}

// Redeliver implements Platform.
func (d *Discord) Redeliver(id string) { d.Server.Redeliver(id) }

// NewTopic implements Platform.
func (d *Discord) NewTopic() string {
	id := d.Server.NewThread(fake.ChannelID, "Plans")
	d.threads.Store(id, id)
	return id
}

// Sent implements Platform.
func (d *Discord) Sent() (sent []Sent) {
	for _, m := range d.Server.Sent() {
		thread, _ := d.threads.Load(m.Channel)
		topic, _ := thread.(string)
		sent = append(sent, Sent{
			ID: m.ID, Text: m.Text, ReplyTo: m.ReplyTo, Topic: topic,
			Private: m.Channel != cmp.Or(topic, fake.ChannelID), Pings: m.Pings,
		})
	}
	return sent
}

// Signs implements Platform.
func (d *Discord) Signs() int {
	return len(d.Server.Calls("POST", "/typing")) + len(d.Server.Calls("PUT", "/reactions/"))
}
