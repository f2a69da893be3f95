package discordapi

import (
	"strings"
	"testing"
	"unicode/utf8"

	"gatebot/internal/platform/markdown"
)

func FuzzEvent(f *testing.F) {
	f.Add(`{"id":"2","channel_id":"3","guild_id":"4","author":{"id":"5"},"content":"/a@b <@1> <@&6> <#3> <t:-1:R> <a:x:1>"}`)
	f.Add(`{"id":"2","channel_id":"3","type":19,"author":{"id":"5"},"edited_timestamp":"2026-01-01T00:00:00Z",
		"message_reference":{"message_id":"1"},"referenced_message":{"author":{"id":"1"},"components":[{"components":[null]}]}}`)
	f.Add(`{"id":"4","channels":[{"id":"3","type":11,"parent_id":"7"}],"roles":[{"id":"6","tags":{"bot_id":"1"}}]}`)
	f.Fuzz(func(t *testing.T, data string) {
		d := directory{places: map[string]place{}, roles: map[string]role{}}
		d.setSelf(user{ID: "1", Username: "asya_bot"}, "1")
		d.learn("GUILD_CREATE", []byte(data))
		m, err := decodeMessage([]byte(data))
		if err != nil {
			return
		}
		for _, kind := range []string{MessageCreate, MessageUpdate} {
			e, err := d.event(kind, m, []byte(data), "s:1")
			if err != nil || e.Message == nil {
				continue
			}
			if got := e.Message; got.ID == "" || got.Chat.ID == "" || got.Sender.ID == "" || got.Sender.ID == "1" || !utf8.ValidString(got.Text) {
				t.Errorf("%s gave %+v", kind, got)
			}
		}
	})
}

func FuzzCursor(f *testing.F) {
	f.Add(`{"v":1,"guilds":{"1":2},"private":{"3":4}}`)
	f.Add(`{"v":1,"guilds":null}`)
	f.Fuzz(func(t *testing.T, text string) {
		c, _ := parseCursor(text)
		c.advancePrivate("5", 6)
		if again, ok := parseCursor(c.String()); !ok || again.String() != c.String() {
			t.Errorf("%s was read back as %s", c, again)
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add("#### a\n|a|b|\n|-|-|\n~~~\n![x](https://example.com/x.png)\n", uint8(90))
	f.Fuzz(func(t *testing.T, md string, times uint8) {
		for _, piece := range new(Client).Split(strings.Repeat(strings.ToValidUTF8(md, "?"), int(times))) {
			if markdown.Len(piece) > maxLength || markdown.Len(escape(piece)) > maxLength || strings.TrimSpace(piece) == "" {
				t.Errorf("Discord would refuse %q", piece)
			}
		}
	})
}
