//go:build interop

package interop

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

// A pluginChat is an IRC room with two people and real OpenClaw, whose plugin asks gatebot.
type pluginChat struct {
	*program
	gatebot     *rig.Gatebot
	llm         *llm
	lera, boris *ircClient
}

// TestOpenClawPlugin has many steps, since OpenClaw is slow to start.
func TestOpenClawPlugin(t *testing.T) {
	c := newPluginChat(t)

	t.Log("chatter wakes nobody, and is the context of an untagged request")
	c.say(c.boris, "dinner is on Friday", "drop no-reply-needed")
	c.say(c.boris, "at the Georgian place", "drop no-reply-needed")
	c.say(c.lera, "a task: book it", "forward needs-reply")
	c.wantTurn(1, "dinner is on Friday", "at the Georgian place", "a task: book it", "NOTHINGTOADD")

	t.Log("a declined guess is reported, and posts nothing")
	c.llm.say("NOTHINGTOADD")
	c.say(c.boris, "a task that is not yours", "forward needs-reply")
	c.await("the decline", func() bool { return strings.Contains(c.gatebot.Log(), `"msg":"declined"`) })

	t.Log("so does one that comes during an invited turn, whose own answer is posted")
	c.llm.say()
	release := c.llm.hold()
	c.say(c.lera, "claw: hello", "forward direct")
	c.await("the model's call", func() bool { return len(c.llm.prompts()) == 3 })
	c.llm.say("NOTHINGTOADD")
	c.say(c.boris, "another task for Lera", "forward needs-reply")
	release()
	c.await("the decline", func() bool { return strings.Count(c.gatebot.Log(), `"msg":"declined"`) == 2 })
	c.llm.say()

	t.Log("a held message holds up no other, and is answered unless a person does that")
	c.gatebot.Stop()
	c.gatebot.Configure(pluginConfig(t, `wait = "20s"`))
	c.gatebot.Start()
	c.lera.say("a fact: when does the pool open?")
	c.await("the hold", func() bool { return strings.Contains(c.gatebot.Log(), "held for a person") })
	c.say(c.boris, "lera, it opens at nine", "drop no-reply-needed", "drop picked-up")
	// OpenClaw posts a late answer on IRC through a second connection, and hears it as a person's.
	c.say(c.lera, "a task: find a hotel", "forward needs-reply", "drop no-reply-needed")
	c.await("the late answer", func() bool { return c.lera.from("claw_", "PRIVMSG") != nil })
	if late := c.lera.from("claw_", "PRIVMSG"); len(late) != 1 || !strings.HasPrefix(late[0], answer(5)) {
		t.Errorf("the late answer is %q", late)
	}
	c.wantPrompt(5, "it opens at nine", "a task: find a hotel")

	t.Log("gatebot knows of the answer, so the assistant can be hushed")
	c.say(c.boris, "claw, be quiet", "drop hush")
	c.say(c.lera, "a task while hushed", "drop mention-only")

	t.Log("with gatebot stopped, every message gets through")
	c.gatebot.Stop()
	c.boris.say("lovely weather")
	c.wantTurn(6, "lovely weather")
	c.lera.say("claw: still there?")
	c.wantTurn(7, "still there?")

	want := []string{answer(1), answer(3), answer(6), answer(7)}
	if got := c.lera.from("claw", "PRIVMSG"); !slices.Equal(got, want) {
		t.Errorf("the assistant posted %q, want %q", got, want)
	}
}

func pluginConfig(t *testing.T, gate string) string {
	return fmt.Sprintf("api.key = %q\nassistant.names = [\"claw\"]\n[gate]\nsettle = \"0s\"\n%s\n%s", rig.Key, gate, rig.NewModel(t).Config("30s"))
}

func newPluginChat(t *testing.T) *pluginChat {
	plugin := os.Getenv("GATEBOT_PLUGIN")
	if plugin == "" {
		t.Skip("run this test through .ci/plugin openclaw, which installs the IRC channel")
	}
	requireOffline(t)
	port := startIRCServer(t)
	c := &pluginChat{gatebot: rig.Start(t, pluginConfig(t, "")), llm: newLLM(t), lera: joinIRC(t, port, "lera"), boris: joinIRC(t, port, "boris")}
	c.program = newOpenClaw(t, c.llm, object{"irc": object{
		"enabled": true, "host": "127.0.0.1", "port": port, "tls": false, "nick": "claw", "channels": []string{ircRoom},
		"groupPolicy": "allowlist", "groups": object{ircRoom: object{"requireMention": false, "allowFrom": []string{"*"}}},
	}}).program
	if err := os.CopyFS(filepath.Join(c.home, "state", "state"), os.DirFS(installed(t, "openclaw_irc/state"))); err != nil {
		t.Fatal(err)
	}

	// As docs/api.md has it.
	c.openClaw("plugins", "install", plugin, "--force", "--accept-capabilities")
	c.openClaw("config", "set", "plugins.entries.gatebot.config", fmt.Sprintf(`{"url":%q,"key":%q,"timeoutMs":60000}`, c.gatebot.URL, rig.Key))
	c.start()
	c.await("OpenClaw to join", func() bool { return c.lera.from("claw", "JOIN") != nil })
	return c
}

// openClaw runs one of OpenClaw's commands.
func (c *pluginChat) openClaw(args ...string) {
	c.t.Helper()
	cmd := exec.Command(c.args[0], append([]string{c.args[1]}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.home, c.env, c, c
	if err := cmd.Run(); err != nil {
		c.t.Fatalf("openclaw %s: %v", args[0], err)
	}
}

// say posts a message, and waits for the verdicts that follow from it.
func (c *pluginChat) say(who *ircClient, text string, want ...string) {
	c.t.Helper()
	before := len(c.gatebot.Verdicts(""))
	who.say(text)
	c.await("the verdict on "+text, func() bool { return len(c.gatebot.Verdicts("")) >= before+len(want) })
	for _, v := range c.gatebot.Verdicts("")[before:] {
		if !slices.Contains(want, v.String()) || v.Chat != "api:irc/"+ircRoom {
			c.t.Fatalf("%q got %q in %s, want %q", text, v, v.Chat, want)
		}
	}
}

// wantTurn waits for the model's nth answer to reach the room, and checks its prompt.
func (c *pluginChat) wantTurn(n int, texts ...string) {
	c.t.Helper()
	c.await(answer(n), func() bool { return slices.Contains(c.lera.from("claw", "PRIVMSG"), answer(n)) })
	c.wantPrompt(n, texts...)
}

// wantPrompt checks that the model has had n calls, and that the last holds each of texts.
func (c *pluginChat) wantPrompt(n int, texts ...string) {
	c.t.Helper()
	prompts := c.llm.prompts()
	if len(prompts) != n {
		c.t.Fatalf("the model has had %d calls, want %d", len(prompts), n)
	}
	for _, text := range texts {
		if prompt := prompts[n-1]; !strings.Contains(prompt, text) {
			c.t.Errorf("call %d lacks %q; it ends:\n%s", n, text, prompt[max(0, len(prompt)-3000):])
		}
	}
}
