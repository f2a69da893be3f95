//go:build interop

package interop

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
	tg "gatebot/internal/testing/fake/faketelegram"
)

var (
	family      = tg.Group(-1001)
	lera, boris = tg.Person(101, "Lera"), tg.Person(102, "Boris")
)

// A telegramBot is a client library's bot behind gatebot. The gate's model
// passes messages with the word "fact" or "task".
type telegramBot struct {
	*program
	chat    *tg.Server
	gatebot *rig.Gatebot
	model   *rig.Model
	answers int // checked so far
}

// forTelegramClients runs a test with each library. agent is added to the proxy
// agent's config, and wake is the bot's WAKE.
func forTelegramClients(t *testing.T, agent, wake string, test func(*testing.T, *telegramBot)) {
	for _, library := range []string{"grammy_bot.cjs", "ptb_bot.py", "aiogram_bot.py"} {
		name, _, _ := strings.Cut(library, "_")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			platform, model := rig.NewTelegram(t), rig.NewModel(t)
			gatebot := rig.Start(t, "[gate]\nsettle = \"0s\"\n"+platform.Config()+model.Config("30s")+rig.ProxyConfig+agent)
			client := newClient(t, library, "BOT_TOKEN="+tg.Token, "API_ROOT="+telegramProxy(gatebot), "WAKE="+wake)
			client.start()
			client.awaitOutput("polling", 1)
			test(t, &telegramBot{program: client, chat: platform.Server, gatebot: gatebot, model: model})
		})
	}
}

func telegramProxy(g *rig.Gatebot) string { return g.URL + "/proxy/main/telegram" }

// next returns the bot's next message.
func (b *telegramBot) next() tg.Sent {
	b.t.Helper()
	b.answers++
	b.await("a message from the bot", func() bool { return len(b.chat.Sent()) >= b.answers })
	return b.chat.Sent()[b.answers-1]
}

// wantAnswer checks the bot's next message. The bot works in order, so this
// also shows that nothing since its last message woke it.
func (b *telegramBot) wantAnswer(to tg.Message, text string) {
	b.t.Helper()
	if got := b.next(); got.ReplyTo != to.ID || got.Text != text {
		b.t.Fatalf("the bot answered message %d with %q, want %d with %q", got.ReplyTo, got.Text, to.ID, text)
	}
}

// ask has someone say what is to wake the bot and reach it unchanged.
func (b *telegramBot) ask(text string, options ...tg.Option) {
	b.t.Helper()
	b.wantAnswer(b.chat.Say(family, lera, text, options...), "re: "+text)
}

func (b *telegramBot) wantHeard(want ...string) {
	b.t.Helper()
	b.awaitOutput("heard ", len(want))
	if got := b.lines("heard "); !slices.Equal(got, want) {
		b.t.Errorf("the bot heard %q, want %q", got, want)
	}
}

func TestTelegramMarkWakesAMentionOnlyBot(t *testing.T) {
	forTelegramClients(t, "", "entity", func(_ *testing.T, b *telegramBot) {
		b.chat.Say(family, boris, "good morning")
		b.ask("🙂 нужен fact")
		b.ask("@asya_bot hello")
		b.ask("a task in a caption", tg.Photo([]byte("photo")))

		dropped := b.chat.Say(family, boris, "what time is it")
		b.gatebot.Verdict(strconv.Itoa(dropped.ID))
		b.wantAnswer(b.chat.Edit(dropped, "@asya_bot what time is it"), "re: @asya_bot what time is it")

		b.model.Fail(rig.Respond(500, ""))
		b.ask("nobody judged this")
		b.wantHeard("good morning", "🙂 нужен fact", "@asya_bot hello", "a task in a caption",
			"what time is it", "@asya_bot what time is it", "nobody judged this")
	})
}

func TestTelegramTypedMark(t *testing.T) {
	forTelegramClients(t, `mark = "typed"`, "typed", func(_ *testing.T, b *telegramBot) {
		b.chat.Say(family, boris, "good morning")
		b.wantAnswer(b.chat.Say(family, lera, "a fact, please"), "re: @asya_bot a fact, please")
		b.ask("hello @asya_bot")
	})
}

func TestTelegramFilter(t *testing.T) {
	forTelegramClients(t, `deliver = "filter"`, "always", func(_ *testing.T, b *telegramBot) {
		for range 120 { // more than one poll holds
			b.chat.Say(family, boris, "chatter")
		}
		b.ask("a fact, please")
		b.wantHeard("a fact, please")
	})
}

func TestTelegramBotKeepsItsFeatures(t *testing.T) {
	forTelegramClients(t, "", "entity", func(t *testing.T, b *telegramBot) {
		b.chat.Say(family, lera, "/menu")
		menu := b.next()
		if !strings.Contains(menu.Call.Params["reply_markup"], "callback_data") {
			t.Errorf("the menu came without its button: %v", menu.Call.Params)
		}
		b.chat.Press(menu.Message, boris, "yes")
		b.chat.WaitCalls("answerCallbackQuery", 1)
		b.await("the menu to change", func() bool { return b.chat.Sent()[0].Text == "pressed yes" })

		b.chat.Say(family, lera, "/upload@asya_bot")
		var uploaded int64
		for _, size := range b.next().Call.Uploads {
			uploaded += size
		}
		if uploaded != 3<<20 {
			t.Errorf("Telegram got a file of %d bytes, want 3 MiB", uploaded)
		}

		file := bytes.Repeat([]byte("\x00\xff report"), 200_000)
		sent := b.chat.Say(family, lera, "a task", tg.Document("report.bin", "application/octet-stream", file))
		b.wantAnswer(sent, fmt.Sprintf("%x", sha256.Sum256(file)))

		b.chat.Fail("sendMessage", 1, tg.Flood)
		b.chat.Say(family, lera, "one fact too many")
		b.awaitOutput("retry after 1", 1)
	})
}

func TestTelegramBacklogComesOnceAndInOrder(t *testing.T) {
	forTelegramClients(t, "", "entity", func(_ *testing.T, b *telegramBot) {
		b.ask("the first fact")
		said := []string{"the first fact"}
		b.gatebot.Stop()
		b.gatebot.Start()
		b.ask("a fact after gatebot's restart")
		said = append(said, "a fact after gatebot's restart")

		b.stopConfirmed()
		var requests []tg.Message
		for i := range 150 {
			text := fmt.Sprint("chatter ", i)
			if i%50 == 49 {
				text = fmt.Sprint("task ", i)
			}
			if m := b.chat.Say(family, boris, text); i%50 == 49 {
				requests = append(requests, m)
			}
			said = append(said, text)
		}
		b.chat.WaitConfirmed() // now only gatebot has them
		b.gatebot.Kill()
		b.gatebot.Start()

		b.start()
		for _, m := range requests {
			b.wantAnswer(m, "re: "+m.Text)
		}
		b.wantHeard(said...)
	})
}

// stopConfirmed stops the bot once it has confirmed all that it got. What a bot
// leaves unconfirmed comes again, as it would from Telegram.
func (b *telegramBot) stopConfirmed() {
	b.t.Helper()
	awaitEmptyQueue(b.program, b.gatebot)
	b.stop()
}

func awaitEmptyQueue(p *program, g *rig.Gatebot) {
	p.t.Helper()
	p.await("its updates to be confirmed", func() bool {
		_, info := g.Get("/proxy/main/telegram/bot" + tg.Token + "/getWebhookInfo")
		return strings.Contains(info, `"pending_update_count":0`)
	})
}
