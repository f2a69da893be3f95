//go:build interop

package interop

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
)

func TestOpenClawDeclines(t *testing.T) {
	// "progress" is its default on Telegram.
	for _, mode := range []string{"off", "partial", "progress"} {
		t.Run(mode, func(t *testing.T) {
			h := newHousehold(t)
			telegram, discord := openClawTelegram(h.gatebot), openClawDiscord()
			telegram["streaming"], discord["streaming"] = object{"mode": mode}, object{"mode": mode}
			h.assistant = newOpenClaw(t, h.model, object{"telegram": telegram, "discord": discord}, openClawDiscordURL(h.gatebot)).program
			trustDiscordPlugin(h.assistant)
			h.run()
		})
	}
}

func TestHermesDeclines(t *testing.T) {
	for name, streaming := range map[string]bool{"off": false, "streaming": true} {
		t.Run(name, func(t *testing.T) {
			h := newHousehold(t)
			settings := hermesTelegram(h.gatebot)
			settings["discord"], settings["streaming"] = hermesDiscord(), object{"enabled": streaming}
			settings["display"] = object{"busy_input_mode": "queue", "busy_ack_enabled": false, "tool_progress": "off"}
			h.assistant = newHermes(t, h.model, settings, slices.Concat(hermesTelegramEnv, hermesDiscordEnv(t, h.gatebot))...)
			h.run()
		})
	}
}

// A household has a chat on each platform, and one real assistant that may decline.
// The gate's model guesses at messages with the word "task".
type household struct {
	t         *testing.T
	telegram  *rig.Telegram
	discord   *rig.Discord
	gatebot   *rig.Gatebot
	model     *llm
	assistant *program
}

func newHousehold(t *testing.T) *household {
	h := &household{t: t, telegram: rig.NewTelegram(t), discord: rig.NewDiscord(t), model: newLLM(t)}
	h.gatebot = rig.Start(t, "[gate]\nsettle = \"0s\"\n"+h.telegram.Config()+h.discord.Config()+
		rig.NewModel(t).Config("30s")+rig.ProxyConfig+"may_decline = true\n")
	h.discord.WaitListening()
	return h
}

func (h *household) run() {
	h.assistant.start()
	h.assistant.await("a gateway session", func() bool { return strings.Contains(h.gatebot.Log(), "the assistant has connected") })
	h.converse(h.telegram, h.seenOnTelegram)
	h.converse(h.discord, h.seenOnDiscord)
}

// seenOnTelegram lists the calls that a chat's members could notice.
func (h *household) seenOnTelegram() (seen []string) {
	for _, c := range h.telegram.Server.Calls("") {
		if c.Params["chat_id"] == fmt.Sprint(h.telegram.Group.ID) && !strings.HasPrefix(c.Method, "get") {
			seen = append(seen, c.Method+" "+c.Params["text"])
		}
	}
	return seen
}

func (h *household) seenOnDiscord() (seen []string) {
	for _, c := range h.discord.Server.Calls("", "/channels/") {
		if c.Method != http.MethodGet {
			seen = append(seen, c.Method+" "+c.Path+" "+c.Body)
		}
	}
	return seen
}

// theWord is the decline in the pieces that a model would write it in.
var theWord = []string{"NO", "TH", "ING", "TO", "ADD"}

func (h *household) converse(chat rig.Platform, seen func() []string) {
	say := func(from rig.Person, text string) string {
		id := chat.Post(rig.Message{From: from, Text: text})
		h.gatebot.Verdict(id)
		time.Sleep(time.Second) // or the assistant may join it to the next
		return id
	}
	// unseen checks that the chat gets nothing between a guess and the log's line on it.
	unseen := func(guess, logged string) {
		h.t.Helper()
		before, lines := len(seen()), strings.Count(h.gatebot.Log(), logged)
		say(rig.Lera, guess)
		h.assistant.await(logged, func() bool { return strings.Count(h.gatebot.Log(), logged) > lines || len(seen()) > before })
		h.rest()
		if calls := seen()[before:]; len(calls) > 0 {
			h.t.Errorf("on %s, %q left %q", chat.Name(), guess, calls)
		}
	}
	shown := func(text string) {
		h.t.Helper()
		h.assistant.await(text, func() bool { return strings.Contains(strings.Join(seen(), "\n"), text) })
		h.rest()
	}
	const declined = `"msg":"declined"`

	say(rig.Boris, "dinner is on Friday")
	h.model.say(theWord...)
	unseen("that was quite a task for Boris", declined)
	h.wantInPrompt("dinner is on Friday", "quite a task for Boris", "nobody addressed you")

	say(rig.Boris, "at the Georgian place")
	h.model.say("Booked", " for Friday")
	say(rig.Lera, rig.Tag+" book it")
	shown("Booked for Friday")
	h.wantInPrompt("dinner is on Friday", "at the Georgian place", "book it")
	if chat.Signs() == 0 {
		h.t.Errorf("on %s, a tag got no typing sign or reaction", chat.Name())
	}

	h.model.say("NO", "TH", "ING", " is open", " on Sunday")
	say(rig.Lera, "a task: find a shop for Sunday")
	shown("NOTHING is open on Sunday")

	// A guess arrives while the model works on a tag.
	h.model.say("Sunny", " all day")
	release, calls, declines := h.model.hold(), len(h.model.prompts()), strings.Count(h.gatebot.Log(), declined)
	say(rig.Lera, rig.Tag+" weather tomorrow")
	h.assistant.await("the model to be called", func() bool { return len(h.model.prompts()) > calls })
	h.model.say(theWord...)
	say(rig.Boris, "another task for Vera")
	h.rest()
	release()
	h.assistant.await("the decline", func() bool { return strings.Count(h.gatebot.Log(), declined) > declines })
	shown("Sunny all day")

	h.model.fail()
	unseen("one more task for Boris", "the assistant failed on a guess")

	for _, call := range seen() {
		if strings.Contains(call, "NOTH") && !strings.Contains(call, "NOTHING is") {
			h.t.Errorf("%s got %q", chat.Name(), call)
		}
	}
	h.t.Logf("%s got:\n%s", chat.Name(), strings.Join(seen(), "\n"))
}

// rest leaves time for the calls that trail a turn, and for a held post to be sent.
func (*household) rest() { time.Sleep(6 * time.Second) }

func (h *household) wantInPrompt(texts ...string) {
	h.t.Helper()
	prompts := h.model.prompts()
	prompt := prompts[len(prompts)-1]
	for _, text := range texts {
		if !strings.Contains(prompt, text) {
			h.t.Errorf("the last prompt lacks %q; it ends:\n%s", text, prompt[max(0, len(prompt)-3000):])
		}
	}
}
