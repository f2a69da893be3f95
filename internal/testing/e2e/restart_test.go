package e2e_test

// These tests are about outages and restarts.

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
)

func TestAnEmptyBodyForwardsAll(t *testing.T) {
	everywhere(t, func(w *world) {
		model := rig.NewModel(w.T)
		model.Fail(rig.Respond(http.StatusOK, ""))
		w.start(model.Config("30s"))
		var ids []string
		for i := range 20 {
			ids = append(ids, w.say(lera, fmt.Sprint("chatter ", i)))
			w.wantVerdict(ids[i], "forward unavailable")
		}
		wantEqual(w.T, "messages that reached the agent", idsOf(w.flush()), ids)
		wantEqual(w.T, "times that the cause is logged", strings.Count(w.gatebot.Log(), "invalid-response"), 1)

		model.Fail(nil)
		rig.Until(w.T, "the model to be tried again", func() bool {
			time.Sleep(500 * time.Millisecond)
			return w.gatebot.Verdict(w.say(lera, "more chatter")).Action == "drop"
		})
	})
}

func idsOf(wakes []rig.Wake) (ids []string) {
	for _, wake := range wakes {
		ids = append(ids, wake.IDs()...)
	}
	return ids
}

func TestAnOutageIsNoQueueOfTurns(t *testing.T) {
	everywhere(t, func(w *world) {
		model := rig.NewModel(w.T)
		model.Fail(rig.Respond(http.StatusServiceUnavailable, ""))
		w.start(model.Config("30s"))
		release := w.main.Hold()
		w.main.Answer(func(wake rig.Wake) string {
			if strings.Contains(wake.Text(), "chatter") && !strings.Contains(wake.Text(), "remind") {
				return ""
			}
			return "Done."
		})
		var ids []string
		for i := range 201 {
			text := fmt.Sprint("chatter ", i)
			if i == 100 {
				text = rig.Tag + " remind me at 6"
			}
			ids = append(ids, w.say(rig.Person{Number: int64(200 + i%10), Name: "Member"}, text))
		}
		w.gatebot.Verdict(ids[200])
		release()

		w.answerTo(ids[100])
		wakes := w.flush()
		wantEqual(w.T, "messages that reached the agent", slices.Sorted(slices.Values(idsOf(wakes))), slices.Sorted(slices.Values(ids)))
		if !w.proxied && len(wakes) > 4 {
			w.Errorf("that took %d turns", len(wakes))
		}
	})
}

func TestARedeliveryStartsNoTurn(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel())
		tag := w.say(lera, rig.Tag+" what is 2+2?")
		w.answerTo(tag)
		w.killAtRest()
		w.gatebot.Start()
		w.wantVerdict(w.say(boris, "good night"), "drop")
		w.Redeliver(tag)
		w.wantWakes(turn(tag))
	})
}

func TestATagSurvivesARestart(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start()
		w.flush()
		w.gatebot.Stop()
		sent := time.Now().Add(-2 * time.Minute).Truncate(time.Second)
		tag := w.Post(rig.Message{From: lera, Text: rig.Tag + " remind me at 6", Time: sent})
		w.gatebot.Start()
		w.answerTo(tag)
		wantEqual(w.T, "its time", w.wantWakes(turn(tag))[0].Messages[0].Time, sent)
	})
}

func TestADaysBacklogIsContext(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start("[gate]\nsettle = \"15s\"", w.stubModel()) // for the whole backlog to arrive, even on a busy machine
		w.flush()
		w.gatebot.Stop()
		tags := map[rig.Person][]string{}
		for i := range 300 {
			m := rig.Message{
				From: []rig.Person{lera, boris, vera}[i%3], Text: fmt.Sprint("an old fact ", i),
				Time: time.Now().Add(time.Duration(i-1440) * time.Minute),
			}
			if i%40 == 0 && m.From != vera {
				m.Text = rig.Tag + " are you there?"
				tags[m.From] = append(tags[m.From], w.Post(m))
			} else {
				w.Post(m)
			}
		}
		fresh := w.say(vera, "a fresh fact")
		w.gatebot.Start()
		w.wantVerdict(fresh, "forward needs-reply")

		want := [][]string{tags[lera], tags[boris], turn(fresh)}
		if w.proxied {
			wantEqual(w.T, "wakes", len(w.flush()), len(slices.Concat(want...)))
			return
		}
		if context := contextOf(w.wantWakes(want...)[0]); !slices.Contains(context, "Vera: an old fact 299") {
			w.Errorf("the old chatter is not among the context: %q", context)
		}
	})
}
