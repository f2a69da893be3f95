package e2e_test

import (
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

// withDecliningAssistant runs a test on each platform, behind a proxy with
// may_decline on. The assistant declines each guess that is no question.
func withDecliningAssistant(t *testing.T, test func(*world)) {
	inWorlds(t, func(w *world) {
		model := w.stubModel()
		w.prepare(model)
		w.gatebot.Configure(w.config(model) + "may_decline = true\n")
		w.main.Answer(func(wake rig.Wake) string {
			if text := wake.Text(); strings.Contains(text, "NOTHINGTOADD") && !strings.Contains(text, "?") {
				return "**NOTHINGTOADD**"
			}
			return "No"
		})
		w.gatebot.Start()
		w.WaitListening()
		test(w)
	}, true)
}

func (w *world) wantRepliesTo(ids ...string) {
	w.Helper()
	w.flush()
	var got []string
	for _, m := range w.Sent()[:len(w.Sent())-1] {
		got = append(got, m.ReplyTo)
	}
	wantEqual(w.T, "the messages replied to", got, ids)
}

func TestAProxiedAssistantDeclinesOnlyGuesses(t *testing.T) {
	withDecliningAssistant(t, func(w *world) {
		release := w.main.Hold()
		w.say(lera, "what a task that was")
		question := w.say(boris, "is the task done?")
		tag := w.say(vera, rig.Tag+" say NOTHINGTOADD")
		w.say(boris, "my task is worse")
		release()
		w.wantRepliesTo(question, tag)
		wantEqual(w.T, "the invited answer", w.answerTo(tag).Text, "**NOTHINGTOADD**")
		wantEqual(w.T, "declines in the log", strings.Count(w.gatebot.Log(), `"msg":"declined"`), 2)
	})
}

func TestADeclineIsSwallowedAfterACrash(t *testing.T) {
	withDecliningAssistant(t, func(w *world) {
		release := w.main.Hold()
		w.Post(rig.Message{From: lera, Topic: w.NewTopic(), Text: "what a task that was"})
		w.main.WaitWakes(1)
		w.gatebot.Kill()
		w.gatebot.Start()
		release()
		w.gatebot.WaitLog(`"msg":"declined"`)
		w.wantRepliesTo()
	})
}
