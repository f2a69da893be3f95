package e2e_test

// These tests are about what makes one turn, and what is posted.

import (
	"slices"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

// settling is the default, which the other tests turn off to be quick.
const settling = "[gate]\nsettle = \"2s\""

func TestSilenceIsNotPosted(t *testing.T) {
	onPlatforms(t, func(w *world) {
		w.start()
		silences := []string{"", " \n", "NO_REPLY", "No response from OpenClaw."}
		w.main.Answer(func(rig.Wake) string { return append(silences, "Done.")[len(w.main.Wakes())-1] })
		for i := range silences {
			w.say(lera, rig.Tag+" anything?")
			w.main.WaitWakes(i + 1)
		}
		w.flush()
		wantEqual(w.T, "messages posted", len(w.Sent()), 1)
	})
}

func TestTwoAskersGetAnAnswerEach(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(settling)
		w.main.Answer(func(wake rig.Wake) string { return "For " + wake.Messages[0].Author })
		first, second := w.say(lera, "ася, what time is it in Tokyo?"), w.say(boris, "ася, 12 miles in km?")
		wantEqual(w.T, "the first answer", w.answerTo(first).Text, "For Lera")
		wantEqual(w.T, "the second answer", w.answerTo(second).Text, "For Boris")
		w.wantWakes(turn(first), turn(second))
	})
}

func TestATurnCarriesItsTopicsChatter(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel())
		topic, want := w.NewTopic(), []string{"Lera: dinner on Friday?", "Boris: yes, at seven", "Vera: the Georgian place"}
		if !w.proxied { // which keeps topics apart by itself
			w.say(vera, "the cat is sick again")
		}
		for i, from := range []rig.Person{lera, boris, vera} {
			w.Post(rig.Message{From: from, Topic: topic, Text: strings.TrimPrefix(want[i], from.Name+": ")})
		}
		tag := w.Post(rig.Message{From: lera, Topic: topic, Text: rig.Tag + " book it"})
		w.answerTo(tag)
		wantEqual(w.T, "context", contextOf(w.wantWakes(turn(tag))[0]), want)
	})
}

func TestFragmentsAreOneTurn(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(settling)
		w.wantWakes(turn(w.say(lera, "ася"), w.say(lera, "can you"), w.say(lera, "check the logs?")))
	})
}

func TestAPhotoJoinsItsQuestion(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(settling)
		wakes := w.wantWakes(turn(w.say(lera, rig.Tag), w.Post(rig.Message{From: lera, Photo: []byte("a beetle")}), w.say(lera, "what is this?")))
		if !w.proxied {
			wantEqual(w.T, "addressed", wakes[0].Addressed, true)
			wantEqual(w.T, "the photo", string(wakes[0].Messages[1].Data), "a beetle")
		}
	})
}

func TestASplitPastePassesWhole(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(settling)
		ids := turn(w.say(lera, rig.Tag+" sum this up: "+strings.Repeat("lorem ", 300)))
		for _, word := range []string{"ipsum ", "dolor ", "amet "} {
			ids = append(ids, w.say(lera, strings.Repeat(word, 300)))
		}
		w.wantWakes(ids)
	})
}

func TestAnAlbumIsJudgedOnce(t *testing.T) {
	everywhere(t, func(w *world) {
		if w.Name() != "telegram" {
			w.Skip("on Discord an album is one message")
		}
		w.start()
		var ids []string
		for _, caption := range []string{"front", rig.Tag + " what plant is this?", ""} {
			ids = append(ids, w.Post(rig.Message{From: lera, Album: "7", Photo: []byte("leaf " + caption), Text: caption}))
		}
		var got []rig.Heard
		for _, wake := range w.wantWakes(ids) {
			got = append(got, wake.Messages...)
		}
		if got[0].Text != "front" || slices.ContainsFunc(got, func(m rig.Heard) bool { return m.Media != 1 }) {
			w.Errorf("the agent got %+v", got)
		}
		wantEqual(w.T, "verdicts, the probe's included", len(w.gatebot.Verdicts("")), 2)
	})
}
