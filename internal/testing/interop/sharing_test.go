//go:build interop

package interop

import (
	"slices"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
	dc "gatebot/internal/testing/fake/fakediscord"
	tg "gatebot/internal/testing/fake/faketelegram"
)

// twoAssistants gives the bot a second assistant, which is called by its name.
const twoAssistants = rig.ProxyConfig + `
[agents.coder]
kind = "proxy"
names = ["Coder"]
[routes]
default = "main"
`

// share starts two libraries' bots on one account, and takes them through a chat
// in which each message must wake exactly one.
func share(t *testing.T, chat rig.Platform, token, ready, mainScript, coderScript string) (main, coder *program) {
	gatebot := rig.Start(t, "[gate]\nsettle = \"0s\"\n"+chat.Config()+rig.NewModel(t).Config("30s")+twoAssistants)
	chat.WaitListening()
	start := func(name, script string) *program {
		p := newClient(t, script, "BOT_TOKEN="+token, "API_ROOT="+gatebot.URL+"/proxy/"+name+"/"+chat.Name(), "WAKE=entity", "SIGN="+name+" ")
		p.start()
		return p
	}
	main, coder = start("main", mainScript), start("coder", coderScript)
	main.awaitOutput(ready, 1)
	coder.awaitOutput(ready, 1)

	var want []string
	answer := func(by *program, text string) (id string) {
		t.Helper()
		want = append(want, text)
		by.await(text, func() bool { return len(chat.Sent()) >= len(want) })
		var got []string
		for _, m := range chat.Sent() {
			got, id = append(got, m.Text), m.ID
		}
		if !slices.Equal(got, want) {
			t.Fatalf("the chat has %q, want %q", got, want)
		}
		return id
	}
	say := func(text, replyTo string) string {
		return chat.Post(rig.Message{From: rig.Lera, Text: text, ReplyTo: replyTo})
	}
	say("good morning", "")
	say("a task", "")
	mains := answer(main, "main re: a task")
	say("Coder, review this", "")
	coders := answer(coder, "coder re: Coder, review this")
	say("and the tests?", coders)
	answer(coder, "coder re: and the tests?")
	say("and tomorrow?", mains)
	answer(main, "main re: and tomorrow?")

	coder.await("the queues to empty", func() bool { return queuesAreEmpty(gatebot) })
	coder.kill()
	say("Coder, are you there?", "")
	say("another task", "")
	answer(main, "main re: another task")
	coder.start()
	answer(coder, "coder re: Coder, are you there?")
	for _, p := range []*program{main, coder} {
		if heard := p.lines("heard "); heard[0] != "good morning" {
			t.Errorf("%s heard %q, without the chatter", p.name, heard)
		}
	}
	return main, coder
}

func queuesAreEmpty(g *rig.Gatebot) bool {
	_, metrics := g.Get("/metrics")
	return strings.Contains(metrics, `gatebot_queue_depth{queue="proxy"} 0`)
}

func TestTelegramLibrariesShareABot(t *testing.T) {
	chat := rig.NewTelegram(t)
	main, _ := share(t, chat, tg.Token, "polling", "ptb_bot.py", "grammy_bot.cjs")
	sent := chat.Server.Sent()
	for i, want := range []string{"main pressed yes", "coder pressed yes"} {
		chat.Server.Press(sent[i].Message, boris, "yes")
		main.await(want, func() bool { return chat.Server.Sent()[i].Text == want })
	}
	if presses := chat.Server.Calls("answerCallbackQuery"); len(presses) != 2 {
		t.Errorf("two presses got %d answers", len(presses))
	}
}

func TestDiscordLibrariesShareABot(t *testing.T) {
	chat := rig.NewDiscord(t)
	main, _ := share(t, chat, dc.Token, "connected\n", "discordpy_bot.py", "discordjs_bot.cjs")
	sent := chat.Sent()
	press := func(id, want string) {
		t.Helper()
		n := len(chat.Sent())
		chat.Server.Press(dc.Bob, id, "yes")
		main.await(want, func() bool { return len(chat.Sent()) > n })
		if got := chat.Sent()[n]; got.Text != want {
			t.Fatalf("a press got %q, want %q", got.Text, want)
		}
	}
	press(sent[1].ID, "coder pressed yes")
	press(sent[0].ID, "main pressed yes")
	chat.Server.Interact(dc.Alice, "count")
	main.await("the command's answer", func() bool { return len(chat.Sent()) >= len(sent)+3 })
	if answers := chat.Server.Calls("POST", "/interactions/"); len(answers) != 3 || !strings.Contains(answers[2].Body, "main ") {
		t.Errorf("three interactions got the answers %v", answers)
	}
}
