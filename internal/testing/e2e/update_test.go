package e2e_test

import (
	"strings"
	"testing"

	"gatebot/internal/testing/fake/fakediscord"
)

func TestTheAgentSeesWhatDiscordAddsToAMessageLater(t *testing.T) {
	withEachAgent(t, "discord", func(w *recorded) {
		d := w.discordServer()
		link := d.Post(fakediscord.Message{Text: "https://example.com/"})
		deferred := d.Post(fakediscord.Message{From: fakediscord.OtherBot})
		d.Update(link, fakediscord.Object{"embeds": []fakediscord.Object{{"type": "link", "title": "Ferry times"}}})
		d.Update(deferred, fakediscord.Object{"content": "Rain from noon"})
		d.Post(fakediscord.Message{Text: fakediscord.BotTag + " shall we go?"})
		if request := w.wantTold("shall we go?", "Ferry times", "Rain from noon"); strings.Count(request, "https://example.com/") != 1 {
			w.Errorf("the link is not there once in %s", request)
		}
	})
}
