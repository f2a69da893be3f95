//go:build interop

package interop

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
)

func TestOpenClawDeclines(t *testing.T) {
	h := newHousehold(t)
	streaming := object{"mode": "partial"}
	telegram, discord := openClawTelegram(h.gatebot), openClawDiscord()
	telegram["streaming"], discord["streaming"] = streaming, streaming
	claw := newOpenClaw(t, h.model, object{"telegram": telegram, "discord": discord}, openClawDiscordURL(h.gatebot))
	trustDiscordPlugin(claw.program)
	h.start(claw.program)
	h.converse("partial")
	for _, mode := range []string{"off", "progress"} { // the last is its default on Telegram
		streaming["mode"] = mode
		claw.reload()
		h.converse(mode)
	}
	h.failModel()
}

func TestHermesDeclines(t *testing.T) {
	for name, streaming := range map[string]bool{"off": false, "streaming": true} {
		t.Run(name, func(t *testing.T) {
			h := newHousehold(t)
			settings := hermesTelegram(h.gatebot)
			settings["discord"], settings["streaming"] = hermesDiscord(), object{"enabled": streaming}
			settings["display"] = object{"busy_input_mode": "queue", "busy_ack_enabled": false, "tool_progress": "off"}
			h.start(newHermes(t, h.model, settings, slices.Concat(hermesTelegramEnv, hermesDiscordEnv(t, h.gatebot))...))
			h.converse(name)
			h.failModel()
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

func (h *household) start(assistant *program) {
	h.assistant = assistant
	assistant.start()
	starts := 1
	assistant.await("a gateway session", func() bool {
		// On a busy machine OpenClaw's first migrations time out, and it exits.
		if assistant.hasExited() && starts < 4 {
			assistant.kill()
			assistant.start()
			starts++
		}
		return h.logged("the assistant has connected") > 0
	})
}

// chats returns the two chats, as seen from now on.
func (h *household) chats() []householdChat {
	since := func(seen func() []string) func() []string {
		before := len(seen())
		return func() []string { return seen()[before:] }
	}
	return []householdChat{{h, h.telegram, since(h.seenOnTelegram)}, {h, h.discord, since(h.seenOnDiscord)}}
}

func (h *household) converse(mode string) {
	for _, c := range h.chats() {
		c.converse()
		h.t.Logf("in mode %s, %s got:\n%s", mode, c.Name(), strings.Join(c.seen(), "\n"))
	}
}

// failModel comes last, as an assistant then leaves its model alone for a while.
func (h *household) failModel() {
	h.model.fail()
	for _, c := range h.chats() {
		c.wantUnseen("one more task for Boris", "the assistant failed on a guess")
	}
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

const declined = `"msg":"declined"`

// A householdChat is one of the two.
type householdChat struct {
	*household
	rig.Platform
	seen func() []string
}

func (c householdChat) converse() {
	// OpenClaw shows its model nothing from before a session's first turn.
	c.model.say("Hello", " there")
	c.say(rig.Lera, rig.Tag+" hello")
	c.awaitShown("Hello there")

	// Each run has its own chatter, so that no earlier one can stand in for it.
	before, after := "dinner is at place "+rand.Text(), "the code is "+rand.Text()
	c.say(rig.Boris, before)
	c.model.say(theWord...)
	c.wantUnseen("that was quite a task for Boris", declined)
	c.wantInPrompt(before, "quite a task for Boris", "nobody addressed you")

	signs := c.Signs()
	c.say(rig.Boris, after)
	c.model.say("Booked", " for Friday")
	c.say(rig.Lera, rig.Tag+" book it")
	c.awaitShown("Booked for Friday")
	c.wantInPrompt(before, after, "book it")
	if c.Signs() == signs {
		c.t.Errorf("on %s, a tag got no typing sign or reaction", c.Name())
	}

	c.model.say("NO", "TH", "ING", " is open", " on Sunday")
	c.say(rig.Lera, "a task: find a shop for Sunday")
	c.awaitShown("NOTHING is open on Sunday")

	// A guess arrives while the model works on a tag.
	c.model.say("Sunny", " all day")
	release, calls, declines := c.model.hold(), len(c.model.prompts()), c.logged(declined)
	c.say(rig.Lera, rig.Tag+" weather tomorrow")
	c.assistant.await("the model to be called", func() bool { return len(c.model.prompts()) > calls })
	c.model.say(theWord...)
	c.say(rig.Boris, "another task for Vera")
	c.rest()
	release()
	c.assistant.await("the decline", func() bool { return c.logged(declined) > declines })
	c.awaitShown("Sunny all day")

	for _, call := range c.seen() {
		if strings.Contains(call, "NOTH") && !strings.Contains(call, "NOTHING is") || strings.Contains(call, "Interrupting") {
			c.t.Errorf("%s got %q", c.Name(), call)
		}
	}
}

func (c householdChat) say(from rig.Person, text string) {
	c.gatebot.Verdict(c.Post(rig.Message{From: from, Text: text}))
	time.Sleep(time.Second) // or the assistant may join it to the next
}

// wantUnseen checks that the chat gets nothing for a guess, whose end the log tells with line.
func (c householdChat) wantUnseen(guess, line string) {
	c.t.Helper()
	before, lines := len(c.seen()), c.logged(line)
	c.say(rig.Lera, guess)
	c.assistant.await(line, func() bool { return c.logged(line) > lines || len(c.seen()) > before })
	c.rest()
	if calls := c.seen()[before:]; len(calls) > 0 {
		c.t.Errorf("on %s, %q left %q", c.Name(), guess, calls)
	}
}

func (c householdChat) awaitShown(text string) {
	c.t.Helper()
	c.assistant.await(text, func() bool { return strings.Contains(strings.Join(c.seen(), "\n"), text) })
	c.rest()
}

func (h *household) logged(line string) int { return strings.Count(h.gatebot.Log(), line) }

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
