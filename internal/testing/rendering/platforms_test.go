package rendering

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"gatebot/channels"
	"gatebot/channels/discord"
	"gatebot/channels/telegram"
	"gatebot/internal/testing/fake/fakediscord"
	"gatebot/internal/testing/fake/faketelegram"
)

// A poster posts an answer, and returns each message as people see it, with a
// link as "label (address)". A message that the platform refuses fails the test.
type poster func(answer string) []string

func onPlatforms(t *testing.T, test func(*testing.T, poster)) {
	t.Run("telegram", func(t *testing.T) {
		t.Parallel()
		server := faketelegram.New(t)
		channel, err := telegram.New(telegram.Config{Token: faketelegram.Token, APIURL: server.URL})
		if err != nil {
			t.Fatal(err)
		}
		test(t, newPoster(t, channel, "-1001", func() string {
			sent := server.Sent()
			if calls := len(server.Calls("sendMessage")); calls != len(sent) {
				t.Fatalf("Telegram refused the formatting of %q", sent[len(sent)-1].Text)
			}
			return shownOnTelegram(sent[len(sent)-1])
		}))
	})
	t.Run("discord", func(t *testing.T) {
		t.Parallel()
		server := fakediscord.New(t)
		channel, err := discord.New(discord.Config{Token: fakediscord.Token, APIURL: server.APIURL})
		if err != nil {
			t.Fatal(err)
		}
		test(t, newPoster(t, channel, fakediscord.ChannelID, func() string {
			sent := server.Sent()
			return strings.ReplaceAll(fakediscord.Shown(sent[len(sent)-1].Text), "\u200b", "")
		}))
	})
}

func newPoster(t *testing.T, channel channels.Channel, chat string, last func() string) poster {
	posts := 0
	return func(answer string) (shown []string) {
		for _, piece := range channel.Split(answer) {
			posts++
			if _, err := channel.Send(t.Context(), channels.Post{Chat: channels.Chat{ID: chat}, Text: piece, Key: strconv.Itoa(posts)}); err != nil {
				t.Fatalf("%q: %v", piece, err)
			}
			shown = append(shown, last())
		}
		return shown
	}
}

func shownOnTelegram(m faketelegram.Sent) string {
	text := utf16.Encode([]rune(m.Text))
	entities := slices.SortedFunc(slices.Values(m.Entities), func(a, b faketelegram.Entity) int { return b.Offset - a.Offset })
	for _, e := range entities {
		if e.Type == "text_link" {
			text = slices.Insert(text, e.Offset+e.Length, utf16.Encode([]rune(" ("+e.URL+")"))...)
		}
	}
	return string(utf16.Decode(text))
}
