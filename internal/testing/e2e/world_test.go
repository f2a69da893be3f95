// Package e2e_test runs the real binary against local platforms, agents and models.
package e2e_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gatebot/internal/store"
	"gatebot/internal/testing/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var lera, boris, vera = rig.Lera, rig.Boris, rig.Vera

// A world is a group chat, a gatebot, and the default agent "main" behind it.
type world struct {
	*testing.T
	rig.Platform
	proxied bool

	gatebot *rig.Gatebot
	main    *rig.Responder
	// agent is main, if that is bridged.
	agent *rig.Agent
}

// onPlatforms runs a test on each platform, through the bridge.
func onPlatforms(t *testing.T, test func(*world)) { inWorlds(t, test, false) }

// everywhere runs a test on each platform, through the bridge and the proxy.
func everywhere(t *testing.T, test func(*world)) { inWorlds(t, test, false, true) }

func inWorlds(t *testing.T, test func(*world), proxied ...bool) {
	t.Parallel()
	for _, proxied := range proxied {
		way := map[bool]string{false: "bridge", true: "proxy"}[proxied]
		for _, name := range []string{"telegram", "discord"} {
			t.Run(name+"/"+way, func(t *testing.T) {
				t.Parallel()
				test(newWorld(t, name, proxied))
			})
		}
	}
}

func newWorld(t *testing.T, platform string, proxied bool) *world {
	if platform == "discord" {
		return &world{T: t, Platform: rig.NewDiscord(t), proxied: proxied}
	}
	return &world{T: t, Platform: rig.NewTelegram(t), proxied: proxied}
}

// start runs gatebot with more config, which may begin with top-level keys.
func (w *world) start(config ...string) {
	w.Helper()
	w.prepare(config...)
	w.gatebot.Start()
	w.WaitListening()
}

func (w *world) prepare(config ...string) {
	if !w.proxied {
		w.agent = rig.NewAgent(w.T)
		w.main = &w.agent.Responder
	}
	w.gatebot = rig.New(w.T, w.config(config...))
	if w.proxied {
		w.main = &rig.NewAssistant(w.T, w.Platform, w.gatebot).Responder
	}
}

func (w *world) config(more ...string) string {
	config := strings.Join(more, "\n") + w.Config()
	if !strings.Contains(config, "allow =") {
		config = "allow = [\"*\"]\n" + config
	}
	if !strings.Contains(config, "[gate]") {
		config += "[gate]\nsettle = \"0s\"\n"
	}
	if w.proxied {
		return config + rig.ProxyConfig
	}
	return config + w.agent.Config("main")
}

// stubModel is the config for a model that passes only the words "fact" and "task".
func (w *world) stubModel() string { return rig.NewModel(w.T).Config("30s") }

func (w *world) owner(p rig.Person) string { return fmt.Sprintf("owners = [%q]", w.KeyOf(p)) }

func (w *world) say(from rig.Person, text string) string {
	return w.Post(rig.Message{From: from, Text: text})
}

func (w *world) reply(from rig.Person, to, text string) string {
	return w.Post(rig.Message{From: from, ReplyTo: to, Text: text})
}

// wantVerdict waits for a verdict that begins with want, as "drop" or "forward direct".
func (w *world) wantVerdict(id, want string) {
	w.Helper()
	if got := w.gatebot.Verdict(id).String(); !strings.HasPrefix(got, want) {
		w.Fatalf("message %s: %s, want %s", id, got, want)
	}
}

// answerTo waits for the bot's reply to a message.
func (w *world) answerTo(id string) rig.Sent {
	w.Helper()
	return w.waitSent("the answer to "+id, func(m rig.Sent) bool { return m.ReplyTo == id })
}

func (w *world) waitSent(what string, fits func(rig.Sent) bool) rig.Sent {
	w.Helper()
	rig.Until(w.T, what, func() bool { return slices.ContainsFunc(w.Sent(), fits) })
	return w.Sent()[slices.IndexFunc(w.Sent(), fits)]
}

// flush waits until all that was said has had its effect, and returns main's
// wakes. Its own tag goes behind the rest, as turns keep their order.
func (w *world) flush() []rig.Wake {
	w.Helper()
	const probe = "is that all"
	id := w.say(rig.Person{Number: 199, Name: "Probe"}, rig.Tag+" "+probe)
	w.answerTo(id)
	return slices.DeleteFunc(w.main.Wakes(), func(wake rig.Wake) bool { return strings.Contains(wake.Text(), probe) })
}

// killAtRest crashes gatebot once the disk says that nothing is in flight. The
// chat sees an answer a moment before that, and a crash then may repeat it.
func (w *world) killAtRest() {
	w.Helper()
	db, err := store.OpenReadOnly(w.Context(), w.database())
	if err != nil {
		w.Fatal(err)
	}
	rig.Until(w.T, "nothing to be in flight", func() bool {
		records, recordsErr := db.Unfinished(w.Context())
		deliveries, deliveriesErr := db.Deliveries(w.Context())
		return recordsErr == nil && deliveriesErr == nil && len(records)+len(deliveries) == 0
	})
	_ = db.Close() // first, so that the crash leaves the database as it would be left
	w.gatebot.Kill()
}

// wantWakes checks every wake of main. A proxied assistant joins turns itself,
// so it is to get the same messages one by one.
func (w *world) wantWakes(turns ...[]string) []rig.Wake {
	w.Helper()
	if w.proxied {
		turns = slices.Collect(slices.Chunk(slices.Concat(turns...), 1))
	}
	wakes := w.flush()
	var got [][]string
	for _, wake := range wakes {
		got = append(got, wake.IDs())
	}
	if diff := cmp.Diff(turns, got, cmpopts.EquateEmpty()); diff != "" {
		w.Fatalf("wakes (-want +got):\n%s", diff)
	}
	return wakes
}

func turn(ids ...string) []string { return ids }

// contextOf returns a wake's context as "Author: text".
func contextOf(wake rig.Wake) (lines []string) {
	for _, m := range wake.Context {
		lines = append(lines, m.Author+": "+m.Text)
	}
	return lines
}

func wantEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// waitStored waits until the database holds a message. The chat sees the bot's
// answer a moment before the gate does.
func (w *world) waitStored(text string) {
	w.Helper()
	rig.Until(w.T, text+" to be stored", func() bool { return w.onDisk(text) })
}

// onDisk reports whether any file in the data folder holds the text.
func (w *world) onDisk(text string) bool {
	paths, _ := filepath.Glob(filepath.Join(w.gatebot.Dir, "data", "*"))
	return slices.ContainsFunc(paths, func(path string) bool {
		data, _ := os.ReadFile(path)
		return bytes.Contains(data, []byte(text))
	})
}
