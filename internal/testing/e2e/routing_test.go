package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/fakesystemone"
	"gatebot/internal/testing/fake/faketelegram"
)

const factsToFast = "[routes]\ndefault = \"main\"\nquick_fact = \"fast\""

func TestTheShippedModelDropsChatterAndRoutesRequests(t *testing.T) {
	onPlatforms(t, func(w *world) {
		fast, team := rig.NewAgent(w.T), rig.NewAgent(w.T)
		fast.Answer(func(rig.Wake) string { return "**Canberra**, @everyone" })
		w.start(factsToFast, `agent_team = "team"`, fast.OpenAIConfig("fast"), team.Config("team"))

		w.wantVerdict(w.say(boris, "hahaha look at the cat"), "drop")
		fact := w.say(lera, "what is the capital of Australia?")
		if answer := w.answerTo(fact); !strings.Contains(answer.Text, "Canberra") || answer.Pings {
			w.Errorf("the answer is %+v", answer)
		}
		task := w.say(vera, "составь подробный план поездки в Грузию на две недели и сравни цены на отели")
		w.answerTo(task)

		if prompt := fast.Wakes()[0].Text(); !strings.Contains(prompt, "Boris") || !strings.Contains(prompt, "look at the cat") {
			w.Errorf("the prompt lacks the chatter:\n%s", prompt)
		}
		wantEqual(w.T, "the team's messages", idsOf(team.Wakes()), turn(task))
		if context := strings.Join(contextOf(team.Wakes()[0]), "\n"); !strings.Contains(context, "capital of Australia") {
			w.Errorf("the team was not told of the other agent's exchange:\n%s", context)
		}
		wantEqual(w.T, "main's wakes", len(w.flushRouted()), 0)
	})
}

// flushRouted is flush for a chat with routes, where only a bare tag is sure to go to main.
func (w *world) flushRouted() []rig.Wake {
	w.Helper()
	w.answerTo(w.say(rig.Person{Number: 199, Name: "Probe"}, rig.Tag))
	wakes := w.main.Wakes()
	return wakes[:len(wakes)-1]
}

func TestExactlyOneAgentIsWoken(t *testing.T) {
	everywhere(t, func(w *world) {
		fast := rig.NewAgent(w.T)
		w.start(w.stubModel(), factsToFast, fast.Config("fast"))
		var toFast, toMain []string
		for _, text := range []string{"a fact", rig.Tag + " a fact"} {
			toFast = append(toFast, w.say(lera, text))
			w.answerTo(toFast[len(toFast)-1])
		}
		for _, text := range []string{"a task", rig.Tag + " a task"} {
			toMain = append(toMain, w.say(boris, text))
			w.answerTo(toMain[len(toMain)-1])
		}
		// A reply stays with the agent that it answers, whatever it says.
		toFast = append(toFast, w.reply(vera, w.answerTo(toFast[0]).ID, "now a task"))
		w.answerTo(toFast[2])
		toMain = append(toMain, w.reply(vera, w.answerTo(toMain[0]).ID, "now a fact"))
		w.answerTo(toMain[2])

		w.wantWakes(turn(toMain[0]), turn(toMain[1]), turn(toMain[2]))
		wantEqual(w.T, "fast's messages", idsOf(fast.Wakes()), toFast)
	})
}

func TestEveryModelFaultForwards(t *testing.T) {
	for name, fault := range map[string]http.HandlerFunc{
		"hangs":   fakesystemone.Hang,
		"401":     rig.Respond(http.StatusUnauthorized, `{"detail":"bad key `+rig.Key+`"}`),
		"429":     rig.Respond(http.StatusTooManyRequests, ""),
		"garbage": rig.Respond(http.StatusOK, "<html>\x00"),
		"partial": rig.Respond(http.StatusOK, `{"answers":{"reply":{"type":"noul"}}}`),
		"cut":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, func(w *world) {
				model := rig.NewModel(w.T)
				model.Fail(fault)
				w.start(model.Config("300ms"))
				var ids []string
				for i := range 5 { // enough to open the circuit
					ids = append(ids, w.say(lera, fmt.Sprint("chatter ", i)))
					w.wantVerdict(ids[i], "forward unavailable")
				}
				wantEqual(w.T, "messages that reached the agent", idsOf(w.flush()), ids)
			})
		})
	}
}

func TestAFailedRouteGoesToTheDefaultAgent(t *testing.T) {
	onPlatforms(t, func(w *world) {
		fast := rig.NewAgent(w.T)
		fast.Status.Store(http.StatusBadGateway)
		w.start(w.stubModel(), factsToFast, fast.Config("fast"))
		first := w.say(lera, "a fact")
		wantEqual(w.T, "the answer", w.answerTo(first).Text, "Done.")
		second := w.say(lera, "another fact")
		w.wantVerdict(second, "forward needs-reply")
		w.wantWakes(turn(first), turn(second))
	})
}

func TestTheAskerAndTheOwnerHearOfAFailedAgent(t *testing.T) {
	onPlatforms(t, func(w *world) {
		w.start(w.owner(vera), w.stubModel())
		w.agent.Status.Store(http.StatusInternalServerError)
		w.say(boris, "a fact") // a guess, so nobody is known to be waiting
		for text, apology := range map[string]string{" hello": "Sorry", " привет": "Извините"} {
			if got := w.answerTo(w.say(lera, rig.Tag+text)).Text; !strings.HasPrefix(got, apology) {
				w.Errorf("the asker was told %q", got)
			}
		}
		w.waitSent("the notice", func(m rig.Sent) bool { return m.Private && strings.Contains(m.Text, "agent main is down") })
		w.agent.Status.Store(0)
		w.flush()
		w.waitSent("the notice", func(m rig.Sent) bool { return m.Private && strings.Contains(m.Text, "recovered") })
		wantEqual(w.T, "messages: two apologies, two notices and an answer", len(w.Sent()), 5)
	})
}

func TestShadowModeOnlyRecords(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel(), "[gate]\nmode = \"shadow\"\nsettle = \"0s\"")
		v := w.gatebot.Verdict(w.say(lera, "a fact"))
		wantEqual(w.T, "the verdict", []string{v.String(), v.Would, v.Because}, []string{"drop mention-only", "forward", "needs-reply"})
		w.wantWakes()
	})
}

func TestAnUnlistedChatIsNamedOnceAndNotStored(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(fmt.Sprintf("allow = [%q]", w.Key()))
		for range 2 {
			w.Post(rig.Message{From: lera, Private: true, Text: "a stranger's secret"})
		}
		w.wantWakes()
		wantEqual(w.T, "warnings", strings.Count(w.gatebot.Log(), "not allowed"), 1)
		wantEqual(w.T, "stored", w.onDisk("stranger's secret"), false)
	})
}

func TestASupergroupKeepsItsPlaceAndHistory(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	tg := w.Platform.(*rig.Telegram)
	w.start(fmt.Sprintf("allow = [%q]", w.Key()), w.stubModel(), fmt.Sprintf("[chats.%q]\nnever = [\"boring\"]", w.Key()))
	w.wantVerdict(w.say(boris, "before the move"), "drop")
	tg.Group = tg.Server.Migrate(tg.Group, faketelegram.Person(boris.Number, boris.Name), -1009)
	tg.Server.WaitConfirmed()
	w.gatebot.Stop()
	w.gatebot.Start()

	w.say(lera, "a boring fact")
	tag := w.say(lera, rig.Tag+" hello")
	wantEqual(t, "context", contextOf(w.wantWakes(turn(tag))[0]), []string{"Boris: before the move", "Lera: a boring fact"})
}
