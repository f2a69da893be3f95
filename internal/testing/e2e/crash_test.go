package e2e_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
)

var (
	kills = flag.Int("kills", 8, "how often the crash tests kill each gatebot")
	seed  = flag.Uint64("seed", 1, "the seed of its traffic and timing")
)

func TestCrashesLoseNothing(t *testing.T) {
	everywhere(t, func(w *world) {
		random := rand.New(rand.NewPCG(*seed, 0))
		w.start(w.stubModel())
		w.main.Answer(func(wake rig.Wake) string { return "re " + wake.Text() })
		w.flush()

		// Each topic has one speaker, so that all its messages have one order.
		topics := []string{"", w.NewTopic(), w.NewTopic()}
		want := make([][]string, len(topics))
		traffic := func(lines int) {
			for range lines {
				i, word := random.IntN(len(topics)), []string{"chatter", "a fact", rig.Tag}[random.IntN(3)]
				id := w.Post(rig.Message{From: []rig.Person{lera, boris, vera}[i], Topic: topics[i], Text: fmt.Sprint(word, " ", random.Uint32())})
				if word != "chatter" {
					want[i] = append(want[i], id)
				}
				time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond)
			}
		}
		w.crashAmid(random, traffic)
		all := slices.Concat(want...)
		rig.Until(w.T, "every message to reach the agent", func() bool {
			got := idsOf(w.main.Wakes())
			return !slices.ContainsFunc(all, func(id string) bool { return !slices.Contains(got, id) })
		})

		wakes, repeats := withoutRepeats(w, w.flush())
		got := idsOf(wakes)
		wantEqual(w.T, "how many messages passed", len(got), len(all))
		for i := range topics {
			inTopic := slices.DeleteFunc(slices.Clone(got), func(id string) bool { return !slices.Contains(want[i], id) })
			wantEqual(w.T, "the order in a topic", inTopic, want[i])
		}
		if !w.proxied { // a proxied assistant posts its own answers
			repeats += checkAnswers(w, wakes)
		}
		if limit := *kills * len(topics); repeats > limit {
			w.Errorf("%d repeats, and the limit is %d", repeats, limit)
		}
		w.Logf("%d kills: %d messages passed, %d calls or posts were repeated", *kills, len(all), repeats)
	})
}

// crashAmid kills and restarts gatebot again and again, with traffic while it is up and down.
func (w *world) crashAmid(random *rand.Rand, traffic func(lines int)) {
	for range *kills {
		traffic(1 + random.IntN(10))
		w.gatebot.Kill()
		traffic(random.IntN(3))
		w.gatebot.Launch()
		if random.IntN(4) > 0 { // the rest die while they start
			w.gatebot.WaitHealthy()
			w.WaitListening()
		}
	}
}

func TestCrashesLoseNothingThatIsHeldOrForAnotherAssistant(t *testing.T) {
	everywhere(t, func(w *world) {
		random := rand.New(rand.NewPCG(*seed, 0))
		w.prepare(`routes.default = "main"`, w.stubModel(), "[gate]\nsettle = \"0s\"\nwait = \"1s\"", "[agents.coder]\nkind = \"proxy\"\nmatch = ['code']")
		coder := &rig.NewNamedAssistant(w.T, w.Platform, w.gatebot, "coder").Responder
		w.gatebot.Start()
		w.WaitListening()
		w.flush()

		// Each asker has a topic of their own, so nobody picks a question up.
		topics, want := []string{"", w.NewTopic(), w.NewTopic()}, map[*rig.Responder][]string{}
		w.crashAmid(random, func(lines int) {
			for range lines {
				i, agent, text := random.IntN(len(topics)), w.main, []string{"a fact", rig.Tag}[random.IntN(2)]
				if random.IntN(2) == 0 {
					agent, text = coder, text+" code"
				}
				want[agent] = append(want[agent], w.Post(rig.Message{From: []rig.Person{lera, boris, vera}[i], Topic: topics[i], Text: fmt.Sprint(text, " ", random.Uint32())}))
				time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond)
			}
		})
		for agent, ids := range want {
			rig.Until(w.T, "every message to reach its agent", func() bool {
				got := idsOf(agent.Wakes())
				return !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(got, id) })
			})
		}
		for agent, other := range map[*rig.Responder]*rig.Responder{w.main: coder, coder: w.main} {
			if i := slices.IndexFunc(idsOf(agent.Wakes()), func(id string) bool { return slices.Contains(want[other], id) }); i >= 0 {
				w.Errorf("message %s woke both agents", idsOf(agent.Wakes())[i])
			}
		}
		w.Logf("%d kills: %d messages passed", *kills, len(want[w.main])+len(want[coder]))
	})
}

// withoutRepeats drops each wake that repeats a turn, which must be unchanged.
func withoutRepeats(w *world, wakes []rig.Wake) (first []rig.Wake, repeats int) {
	byKey := map[string][]string{}
	for _, wake := range wakes {
		key := wake.Key
		if w.proxied {
			key = wake.IDs()[0]
		}
		if ids, seen := byKey[key]; seen {
			wantEqual(w.T, "a repeated turn's messages", wake.IDs(), ids)
			repeats++
			continue
		}
		byKey[key], first = wake.IDs(), append(first, wake)
	}
	return first, repeats
}

// checkAnswers waits for each turn's answer, and counts those posted again.
func checkAnswers(w *world, wakes []rig.Wake) (repeats int) {
	for _, wake := range wakes {
		number := wake.Text()[strings.LastIndex(wake.Text(), " "):]
		answers := func(m rig.Sent) bool { return strings.HasSuffix(m.Text, number) }
		w.waitSent("the answer to"+number, answers)
		repeats += len(slices.DeleteFunc(w.Sent(), func(m rig.Sent) bool { return !answers(m) })) - 1
	}
	if w.Name() == "discord" && repeats > 0 {
		w.Errorf("%d answers were posted twice, which Discord's nonce prevents", repeats)
	}
	return repeats
}
