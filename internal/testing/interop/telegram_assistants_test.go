//go:build interop

package interop

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
	tg "gatebot/internal/testing/fake/faketelegram"
)

func openClawTelegram(g *rig.Gatebot) object {
	return object{
		"enabled": true, "botToken": tg.Token, "apiRoot": telegramProxy(g),
		"groupPolicy": "open", "groups": object{"*": object{"requireMention": true}},
	}
}

func TestOpenClawTelegram(t *testing.T) {
	g := newTelegramGroup(t, rig.ProxyConfig)
	g.assistant = newOpenClaw(t, g.model, object{"telegram": openClawTelegram(g.gatebot)}).program
	g.assistant.start()
	g.converse()
	g.sendFile()
	g.restartEachSide()
}

var hermesTelegramEnv = []string{"TELEGRAM_BOT_TOKEN=" + tg.Token, "TELEGRAM_HOME_CHANNEL=101"}

func hermesTelegram(g *rig.Gatebot) object {
	root := telegramProxy(g)
	return object{
		"platforms": object{"telegram": object{"extra": object{"base_url": root + "/bot", "base_file_url": root + "/file/bot"}}},
		"telegram": object{
			"require_mention": true, "observe_unmentioned_group_messages": true,
			"allowed_chats": []int64{family.ID}, "group_allowed_chats": []int64{family.ID},
		},
	}
}

func TestHermesTelegram(t *testing.T) {
	g := newTelegramGroup(t, rig.ProxyConfig)
	g.assistant = newHermes(t, g.model, hermesTelegram(g.gatebot), hermesTelegramEnv...)
	g.assistant.start()
	g.converse()
	g.sendFile()
	g.restartEachSide()
}

func TestOpenClawBridged(t *testing.T) {
	g := newTelegramGroup(t, rig.ProxyConfig)
	claw := newOpenClaw(t, g.model, object{})
	g.bridge(claw.program, claw.url, fmt.Sprintf("model = \"openclaw/default\"\nkey = %q\nsession = \"user\"", openClawKey))
	g.converse()
}

func TestHermesBridged(t *testing.T) {
	const key = "test-api-server-key-0123456789abcdef"
	g, port := newTelegramGroup(t, rig.ProxyConfig), strconv.Itoa(freePort(t))
	hermes := newHermes(t, g.model, nil, "API_SERVER_ENABLED=true", "API_SERVER_PORT="+port, "API_SERVER_KEY="+key)
	g.bridge(hermes, "http://127.0.0.1:"+port+"/v1", fmt.Sprintf("model = \"hermes-agent\"\nkey = %q", key))
	g.converse()
}

// A telegramGroup is a chat with a real assistant, gated by the builtin model.
type telegramGroup struct {
	t         *testing.T
	platform  *rig.Telegram
	gatebot   *rig.Gatebot
	model     *llm
	assistant *program
	turns     int
}

func newTelegramGroup(t *testing.T, agent string) *telegramGroup {
	g := &telegramGroup{t: t, platform: rig.NewTelegram(t), model: newLLM(t)}
	g.gatebot = rig.Start(t, g.config(agent))
	return g
}

func (g *telegramGroup) config(agent string) string {
	return "allow = [\"*\"]\n[gate]\nsettle = \"0s\"\n" + g.platform.Config() + agent
}

// bridge makes the assistant an openai agent, once its API answers.
func (g *telegramGroup) bridge(assistant *program, url, settings string) {
	g.assistant = assistant
	assistant.start()
	assistant.await("its API", func() bool {
		resp, err := http.Get(url + "/models")
		if err != nil {
			return false
		}
		resp.Body.Close()
		return resp.StatusCode == http.StatusUnauthorized
	})
	g.gatebot.Stop()
	g.gatebot.Configure(g.config(fmt.Sprintf("[agents.main]\nkind = \"openai\"\nurl = %q\n%s\n", url, settings)))
	g.gatebot.Start()
}

func (g *telegramGroup) converse() {
	first := g.chat(lera, "that Georgian place was lovely")
	second := g.chat(boris, "haha yes, the khinkali were great")
	// OpenClaw would join a request of Lera's to her chatter, and leave out what lies between.
	g.wantTurn(g.request(tg.Person(103, "Vera"), "What is the weather in Kazan tomorrow?"), first.Text, second.Text)
	g.wantTurn(g.platform.Server.Edit(second, "@asya_bot how are khinkali folded?"))
}

func (g *telegramGroup) sendFile() {
	const words = "Buy oat milk and two lemons."
	g.wantTurn(g.request(lera, "Translate this file into German, please", tg.Document("list.txt", "text/plain", []byte(words))), words)
}

func (g *telegramGroup) restartEachSide() {
	g.gatebot.Stop() // a crash could cut the last send, which the assistant would repeat
	missed := g.platform.Server.Say(family, boris, "Remind me to call the dentist at six")
	release := g.model.hold()
	g.gatebot.Start()

	// A crash in the middle of a turn, so that the answer may find gatebot down.
	g.assistant.await("the model to be called", func() bool { return len(g.model.prompts()) > g.turns })
	g.gatebot.Kill()
	release()
	time.Sleep(2 * time.Second)
	g.gatebot.Start()
	g.wantTurn(missed)

	awaitEmptyQueue(g.assistant, g.gatebot)
	g.assistant.stop()
	chatter := g.chat(boris, "Lera, I am nearly home")
	missed = g.request(lera, "Translate 'good evening' into Italian, please")
	g.assistant.start()
	g.wantTurn(missed, chatter.Text)

	// Anything repeated would come before this.
	g.wantTurn(g.platform.Server.Say(family, boris, "@asya_bot that is all"))
}

func (g *telegramGroup) chat(from tg.User, text string) tg.Message {
	g.t.Helper()
	return g.say(from, text, "drop")
}

func (g *telegramGroup) request(from tg.User, text string, options ...tg.Option) tg.Message {
	g.t.Helper()
	return g.say(from, text, "forward", options...)
}

func (g *telegramGroup) say(from tg.User, text, action string, options ...tg.Option) tg.Message {
	g.t.Helper()
	m := g.platform.Server.Say(family, from, text, options...)
	if v := g.gatebot.Verdict(strconv.Itoa(m.ID)); v.Action != action || v.Reason == "unavailable" {
		g.t.Fatalf("%q got the verdict %s, want %s", text, v, action)
	}
	return m
}

// wantTurn checks that the assistant has called its model once since the last
// turn, with the message and the context, and has posted the answer once.
func (g *telegramGroup) wantTurn(m tg.Message, context ...string) {
	g.t.Helper()
	g.turns++
	posted := func(n int) (times int) {
		for _, sent := range g.platform.Server.Sent() {
			times += strings.Count(sent.Text, answer(n))
		}
		return times
	}
	g.assistant.await("the answer to "+m.Text, func() bool { return posted(g.turns) > 0 })
	prompts := g.model.prompts()
	if len(prompts) != g.turns {
		g.t.Fatalf("the assistant called its model %d times in %d turns", len(prompts), g.turns)
	}
	for _, text := range append(context, strings.TrimPrefix(m.Text, rig.Tag+" ")) {
		if prompt := prompts[g.turns-1]; !strings.Contains(prompt, text) {
			g.t.Errorf("the prompt of turn %d lacks %q; it ends:\n%s", g.turns, text, prompt[max(0, len(prompt)-3000):])
		}
	}
	for n := 1; n <= g.turns; n++ {
		if posted(n) != 1 {
			g.t.Errorf("answer %d was posted %d times", n, posted(n))
		}
	}
}
