//go:build interop

package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
	dc "gatebot/internal/testing/fake/fakediscord"
)

// A discordAssistant is a real assistant behind gatebot, with a stand-in for
// its language model.
type discordAssistant struct {
	*discordBot
	llm *llm
}

func newDiscordAssistant(t *testing.T) discordAssistant {
	return discordAssistant{newDiscordBot(t, ""), newLLM(t)}
}

// wantTurn waits for the model's nth answer to reach the chat. It must have had
// no other call, and the prompt must hold each of texts.
func (a discordAssistant) wantTurn(n int, texts ...string) dc.Sent {
	a.t.Helper()
	posted := func(m dc.Sent) bool { return strings.Contains(m.Text, answer(n)) }
	a.await(answer(n), func() bool { return slices.ContainsFunc(a.chat.Sent(), posted) })
	prompts := a.llm.prompts()
	if len(prompts) != n {
		a.t.Fatalf("the model has had %d calls, want %d", len(prompts), n)
	}
	for _, text := range texts {
		if !strings.Contains(prompts[n-1], text) {
			a.t.Fatalf("call %d lacks %q; it ends:\n%s", n, text, prompts[n-1][max(0, len(prompts[n-1])-3000):])
		}
	}
	a.awaitConfirmed()
	return a.chat.Sent()[slices.IndexFunc(a.chat.Sent(), posted)]
}

// converse takes an assistant in mention-only mode through all that the gate promises.
func (a discordAssistant) converse() {
	a.start()
	a.await("a gateway session", func() bool { return strings.Contains(a.gatebot.Log(), "the assistant has connected") })

	a.chat.Say(dc.Bob, "@everyone dinner is on Friday")
	a.chat.Say(dc.Bob, "at the Georgian place")
	a.chat.Say(dc.Alice, "a task: book it")
	a.wantTurn(1, "dinner is on Friday", "at the Georgian place", "a task: book it")

	dropped := a.chat.Say(dc.Bob, "what about parking")
	a.gatebot.Verdict(dropped)
	a.chat.Edit(dropped, dc.BotTag+" what about parking nearby")
	if got := a.wantTurn(2, "what about parking nearby"); got.ReplyTo != "" && got.ReplyTo != dropped {
		a.t.Errorf("the answer to an edit replies to %s, want %s", got.ReplyTo, dropped)
	}

	a.chat.Post(dc.Message{Text: "a task: read this", Files: []dc.File{{Name: "menu.txt", MIME: "text/plain", Data: []byte("khinkali, 12 lari")}}})
	a.wantTurn(3, "khinkali, 12 lari")

	a.gatebot.Stop()
	a.chat.Say(dc.Alice, "a task while gatebot is down")
	a.gatebot.Start()
	a.wantTurn(4, "a task while gatebot is down")

	a.stop()
	a.chat.Say(dc.Bob, "bring a cake")
	a.gatebot.Verdict(a.chat.Say(dc.Alice, "a task while the assistant is down"))
	a.gatebot.Kill()
	a.gatebot.Start()
	a.start()
	a.wantTurn(5, "bring a cake", "a task while the assistant is down")

	a.chat.Say(dc.Alice, "the last task")
	a.wantTurn(6, "the last task")
	chat := fmt.Sprint(a.chat.Sent())
	for n := 1; n <= 6; n++ {
		if strings.Count(chat, answer(n)) != 1 {
			a.t.Errorf("want %q once, but the chat got %s", answer(n), chat)
		}
	}
}

func openClawDiscord() object {
	return object{
		"enabled": true, "token": dc.Token, "joinIntro": false,
		"groupPolicy": "open", "guilds": object{"*": object{"requireMention": true}},
	}
}

func openClawDiscordURL(g *rig.Gatebot) string {
	return "DISCORD_API_URL=" + discordProxy(g) + "/api/v10"
}

// trustDiscordPlugin gives OpenClaw its record of having installed the plugin.
func trustDiscordPlugin(p *program) {
	if err := os.CopyFS(filepath.Join(p.home, "state", "state"), os.DirFS(installed(p.t, "openclaw_discord/state"))); err != nil {
		p.t.Fatal(err)
	}
}

func TestOpenClawDiscord(t *testing.T) {
	a := newDiscordAssistant(t)
	a.program = newOpenClaw(t, a.llm, object{"discord": openClawDiscord()}, openClawDiscordURL(a.gatebot)).program
	trustDiscordPlugin(a.program)
	a.converse()
}

func hermesDiscord() object {
	return object{"require_mention": true, "auto_thread": false, "thread_require_mention": true}
}

func hermesDiscordEnv(t *testing.T, g *rig.Gatebot) []string {
	site, err := filepath.Abs("clients/discordpy_site")
	if err != nil {
		t.Fatal(err)
	}
	return []string{
		"PYTHONPATH=" + site, "PYTHONDONTWRITEBYTECODE=1", "GATEBOT_DISCORD_URL=" + discordProxy(g),
		"DISCORD_BOT_TOKEN=" + dc.Token, "DISCORD_ALLOWED_USERS=" + dc.Alice.ID + "," + dc.Bob.ID, "DISCORD_HOME_CHANNEL=" + dc.ChannelID,
		"HTTPS_PROXY=", // Hermes would send loopback traffic there too
	}
}

func TestHermesDiscord(t *testing.T) {
	a := newDiscordAssistant(t)
	a.program = newHermes(t, a.llm, object{"discord": hermesDiscord()}, hermesDiscordEnv(t, a.gatebot)...)
	a.converse()
}
