//go:build interop

package interop

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
	dc "gatebot/internal/testing/fake/fakediscord"
)

// A discordBot is a program behind gatebot. The gate's model passes messages
// with the word "fact" or "task".
type discordBot struct {
	*program
	chat    *dc.Server
	gatebot *rig.Gatebot
	model   *rig.Model
	answers int // checked so far
}

// newDiscordBot starts all but the program. agent is added to the proxy agent's config.
func newDiscordBot(t *testing.T, agent string) *discordBot {
	platform, model := rig.NewDiscord(t), rig.NewModel(t)
	gatebot := rig.Start(t, "[gate]\nsettle = \"0s\"\n"+platform.Config()+model.Config("30s")+rig.ProxyConfig+agent)
	platform.WaitListening()
	return &discordBot{chat: platform.Server, gatebot: gatebot, model: model}
}

func discordProxy(g *rig.Gatebot) string { return g.URL + "/proxy/main/discord" }

// forDiscordClients runs a test with each library. wake is the bot's WAKE.
func forDiscordClients(t *testing.T, agent, wake string, test func(*testing.T, *discordBot)) {
	for _, library := range []string{"discordjs", "discordpy"} {
		t.Run(library, func(t *testing.T) {
			t.Parallel()
			script := map[string]string{"discordjs": "discordjs_bot.cjs", "discordpy": "discordpy_bot.py"}[library]
			b := newDiscordBot(t, agent)
			b.program = newClient(t, script, "BOT_TOKEN="+dc.Token, "API_ROOT="+discordProxy(b.gatebot), "WAKE="+wake)
			b.start()
			b.awaitOutput("connected\n", 1)
			test(t, b)
		})
	}
}

// next returns the bot's next message.
func (b *discordBot) next() dc.Sent {
	b.t.Helper()
	b.answers++
	b.await("a message from the bot", func() bool { return len(b.chat.Sent()) >= b.answers })
	return b.chat.Sent()[b.answers-1]
}

// wantAnswer checks the bot's next message. The bot works in order, so this
// also shows that nothing since its last message woke it.
func (b *discordBot) wantAnswer(to, text string) {
	b.t.Helper()
	if got := b.next(); got.ReplyTo != to || got.Text != text {
		b.t.Fatalf("the bot answered message %q with %q, want %q with %q", got.ReplyTo, got.Text, to, text)
	}
}

// ask has someone say what is to wake the bot and reach it unchanged.
func (b *discordBot) ask(text string) {
	b.t.Helper()
	b.wantAnswer(b.chat.Say(dc.Alice, text), "re: "+text)
}

func (b *discordBot) wantHeard(want ...string) {
	b.t.Helper()
	b.awaitOutput("heard ", len(want))
	if got := b.lines("heard "); !slices.Equal(got, want) {
		b.t.Errorf("the bot heard %q, want %q", got, want)
	}
}

// awaitConfirmed waits until the bot has confirmed all that it was sent.
func (b *discordBot) awaitConfirmed() {
	b.t.Helper()
	b.await("its events to be confirmed", func() bool { return queuesAreEmpty(b.gatebot) })
}

func TestDiscordMarkWakesAMentionOnlyBot(t *testing.T) {
	forDiscordClients(t, "", "entity", func(_ *testing.T, b *discordBot) {
		chatter := "@everyone and " + dc.TeamRoleTag + ", good morning"
		b.chat.Say(dc.Bob, chatter)
		b.ask("🙂 нужен fact")
		b.ask(dc.BotRoleTag + " hello")
		for _, channel := range []string{b.chat.NewThread(dc.ChannelID, "plans"), b.chat.DM(dc.Bob)} {
			b.wantAnswer(b.chat.Post(dc.Message{From: dc.Bob, Channel: channel, Text: "a task"}), "re: a task")
		}

		dropped := b.chat.Say(dc.Bob, "what time is it")
		b.gatebot.Verdict(dropped)
		b.chat.Edit(dropped, dc.BotTag+" upload the time")
		b.wantAnswer(dropped, "re: "+dc.BotTag+" upload the time")

		b.model.Fail(rig.Respond(500, ""))
		b.ask("nobody judged this")
		b.wantHeard(chatter, "🙂 нужен fact", dc.BotRoleTag+" hello", "a task", "a task",
			"what time is it", dc.BotTag+" upload the time", "nobody judged this")
	})
}

func TestDiscordTypedMark(t *testing.T) {
	forDiscordClients(t, `mark = "typed"`, "typed", func(_ *testing.T, b *discordBot) {
		b.chat.Say(dc.Bob, "good morning")
		b.wantAnswer(b.chat.Say(dc.Alice, "a fact, please"), "re: "+dc.BotTag+" a fact, please")
		b.ask("hello " + dc.BotTag)
	})
}

func TestDiscordFilter(t *testing.T) {
	forDiscordClients(t, `deliver = "filter"`, "always", func(_ *testing.T, b *discordBot) {
		for range 20 {
			b.chat.Say(dc.Bob, "chatter")
		}
		b.ask("a fact, please")
		b.wantHeard("a fact, please")
	})
}

func TestDiscordBotKeepsItsFeatures(t *testing.T) {
	forDiscordClients(t, "", "entity", func(t *testing.T, b *discordBot) {
		b.chat.Interact(dc.Alice, "count")
		b.wantAnswer("", "4 members")

		b.chat.Say(dc.Alice, "a task: upload")
		if got := b.next().Uploaded; got != 3<<20 {
			t.Errorf("Discord got a file of %d bytes, want 3 MiB", got)
		}

		file := dc.File{Name: "отчёт 1.bin", Data: bytes.Repeat([]byte("\x00\xff report"), 200_000)}
		b.wantAnswer(b.chat.Post(dc.Message{Text: "a task", Files: []dc.File{file}}), fmt.Sprintf("%x", sha256.Sum256(file.Data)))
		b.awaitOutput("fetching "+discordProxy(b.gatebot), 1)

		b.chat.Fail(dc.Fault{Method: "POST", Path: "/messages", Status: 429, RetryAfter: 100 * time.Millisecond})
		b.ask("one fact too many")
	})
}

func TestDiscordBotOutlivesBrokenSessions(t *testing.T) {
	forDiscordClients(t, "", "entity", func(_ *testing.T, b *discordBot) {
		b.chat.Cut()
		b.ask("a fact after a cut")
		b.chat.InvalidateSessions()
		b.ask("a fact between sessions")
		b.gatebot.Stop()
		missed := b.chat.Say(dc.Alice, "a fact during gatebot's restart")
		b.gatebot.Start()
		b.wantAnswer(missed, "re: a fact during gatebot's restart")
		b.wantHeard("a fact after a cut", "a fact between sessions", "a fact during gatebot's restart")
	})
}

// In a backlog, discord.py mostly reads the preview before its handler for the message has run.
func TestDiscordMarkOutlastsALinkPreview(t *testing.T) {
	forDiscordClients(t, "", "entity", func(_ *testing.T, b *discordBot) {
		b.kill()
		const text = "a task: read https://example.com/"
		link := b.chat.Say(dc.Alice, text)
		b.chat.Unfurl(link)
		b.gatebot.Verdict(b.chat.Say(dc.Alice, "the next task"))
		b.start()
		b.wantAnswer(link, "re: "+text)
	})
}

func TestDiscordBacklogComesOnceAndInOrder(t *testing.T) {
	forDiscordClients(t, "", "entity", func(_ *testing.T, b *discordBot) {
		b.ask("the first fact")
		b.awaitConfirmed()
		b.kill()

		said, requests := []string{"the first fact"}, map[string]string{}
		var last string
		for i := range 300 {
			text := fmt.Sprint("chatter ", i)
			if i%100 == 99 {
				text = fmt.Sprint("task ", i)
			}
			last = b.chat.Say(dc.Bob, text)
			said, requests[text] = append(said, text), last
		}
		b.gatebot.Verdict(last)
		b.gatebot.Kill()
		b.gatebot.Start()

		b.start()
		for _, text := range []string{"task 99", "task 199", "task 299"} {
			b.wantAnswer(requests[text], "re: "+text)
		}
		b.wantHeard(said...)
	})
}
