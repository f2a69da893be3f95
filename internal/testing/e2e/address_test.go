package e2e_test

// These cases have broken other chat gates. They are about
// who a message is for. Unless they name a model, they run on the shipped one.

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/fakediscord"
)

func TestEveryoneIsNoTag(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel())
		w.wantVerdict(w.say(lera, "@everyone meeting at 5"), "drop no")
		w.wantWakes()
	})
}

func TestTheBotsOwnTopicIsNoReply(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel())
		topic := w.NewTopic()
		w.wantVerdict(w.Post(rig.Message{From: lera, Topic: topic, Text: "Lunch?"}), "drop no")
		tag := w.Post(rig.Message{From: lera, Topic: topic, Text: rig.Tag + " name a place"})
		answer := w.answerTo(tag)
		wantEqual(w.T, "the answer's topic", answer.Topic, topic)
		reply := w.Post(rig.Message{From: boris, Topic: topic, ReplyTo: answer.ID, Text: "Lunch?"})
		w.wantVerdict(reply, "forward direct")
		w.answerTo(reply)
		w.wantWakes(turn(tag), turn(reply))
	})
}

func TestTalkAboutTheAnswerIsDropped(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start()
		w.main.Answer(func(rig.Wake) string { return "Hold the reset button for ten seconds." })
		tag := w.say(lera, rig.Tag+" how do I reset the router?")
		w.answerTo(tag)
		w.wantVerdict(w.say(boris, "Lera, did that work?"), "drop")
		w.wantVerdict(w.say(lera, "yes"), "drop")
		w.wantWakes(turn(tag))
	})
}

func TestAQuestionMarkIsNoRequest(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start()
		story := w.say(boris, "the neighbour parked across our gate again")
		w.wantVerdict(w.reply(lera, story, "who even does that?"), "drop")
		w.wantWakes()
	})
}

func TestNamesEndAtRussianWordBounds(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start()
		w.wantVerdict(w.say(boris, "Вася, привет"), "drop")
		asked := w.say(lera, "ася, какая погода?")
		w.wantVerdict(asked, "forward direct")
		w.wantWakes(turn(asked))
	})
}

func TestADropShowsNothing(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel())
		w.wantVerdict(w.say(lera, "haha, good night all"), "drop")
		w.wantVerdict(w.Post(rig.Message{From: boris, Photo: []byte("meme")}), "drop no-text")
		w.gatebot.Stop()
		if w.Signs() > 0 || w.Sent() != nil {
			w.Errorf("the chat saw %d signs and the messages %v", w.Signs(), w.Sent())
		}

		if !w.proxied {
			w.gatebot.Start()
			defer w.main.Hold()()
			w.say(lera, rig.Tag+" hello")
			rig.Until(w.T, "the typing sign for a tag", func() bool { return w.Signs() > 0 })
		}
	})
}

func TestOnlyTheBotsOwnRoleIsATag(t *testing.T) {
	everywhere(t, func(w *world) {
		if w.Name() != "discord" {
			w.Skip("only Discord has roles")
		}
		w.start(w.stubModel())
		w.wantVerdict(w.say(lera, fakediscord.TeamRoleTag+" good morning"), "drop")
		tag := w.say(boris, fakediscord.BotRoleTag+" good morning")
		w.wantVerdict(tag, "forward direct")
		w.wantWakes(turn(tag))
	})
}

func TestAFollowUpIsTheAskersAlone(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start()
		w.main.Answer(func(rig.Wake) string { return "В каком городе?" })
		tag := w.say(lera, rig.Tag+" какая завтра погода")
		w.answerTo(tag)
		w.waitStored(`"text":"В каком городе?"`)
		w.wantVerdict(w.say(boris, "я уже дома, кстати"), "drop")
		city := w.say(lera, "Казань")
		w.wantVerdict(city, "forward follow-up")
		w.wantWakes(turn(tag), turn(city))
	})
}

func TestAReplyNeedsNoModel(t *testing.T) {
	everywhere(t, func(w *world) {
		model := rig.NewModel(w.T)
		model.Fail(rig.Respond(http.StatusInternalServerError, ""))
		w.start(model.Config("30s"))
		tag := w.say(lera, rig.Tag+" weather today")
		reply := w.reply(lera, w.answerTo(tag).ID, "and tomorrow?")
		w.wantVerdict(reply, "forward direct")
		w.wantWakes(turn(tag), turn(reply))
	})
}

func TestABareWhyHasItsContext(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel())
		w.say(boris, "lol our flight got moved to Tuesday")
		why := w.say(lera, rig.Tag+" why?")
		wake := w.wantWakes(turn(why))[0]
		wantEqual(w.T, "addressed", wake.Addressed, true)
		wantEqual(w.T, "context", contextOf(wake), []string{"Boris: lol our flight got moved to Tuesday"})
	})
}

func TestAVoiceNoteIsJudgedOnItsTranscript(t *testing.T) {
	everywhere(t, func(w *world) {
		whisper := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if _, _, err := r.FormFile("file"); err == nil {
				fmt.Fprint(out, `{"text":"Ася, добавь молоко"}`)
			}
		}))
		defer whisper.Close()
		w.start(fmt.Sprintf("[transcribe]\nurl = %q", whisper.URL+"/v1"))
		note := w.Post(rig.Message{From: lera, Voice: []byte("OggS")})
		w.wantVerdict(note, "forward direct")
		if wake := w.wantWakes(turn(note))[0]; !strings.Contains(wake.Text(), "добавь молоко") {
			w.Errorf("the agent got %q", wake.Text())
		}

		whisper.Close()
		unheard := w.Post(rig.Message{From: boris, Voice: []byte("OggS2")})
		w.wantVerdict(unheard, "forward unavailable")
		w.wantWakes(turn(note), turn(unheard))
	})
}

func TestAnUntranscribedNoteIsContext(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start()
		note := w.Post(rig.Message{From: lera, Voice: []byte("OggS")})
		w.wantVerdict(note, "drop no-text")
		tag := w.say(boris, rig.Tag+" hello")
		if context := w.wantWakes(turn(tag))[0].Context; len(context) != 1 || context[0].ID != note || context[0].Media != 1 {
			w.Errorf("the context is %+v, want the voice note", context)
		}
	})
}

func TestOnlyAnEditThatAddsTheTagPasses(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel())
		dropped := w.say(lera, "good morning everyone")
		w.wantVerdict(dropped, "drop")
		w.Edit(dropped, rig.Tag+" good morning")
		w.waitSent("the answer", func(rig.Sent) bool { return true })
		answered := w.say(boris, rig.Tag+" wether?")
		w.answerTo(answered)
		w.Edit(answered, rig.Tag+" weather?")
		w.Edit(dropped, rig.Tag+" good morning!")

		wakes := w.flush()
		if len(wakes) != 2 || !strings.Contains(wakes[0].Text(), "good morning") || wakes[1].IDs()[0] != answered {
			w.Errorf("wakes: %+v", wakes)
		}
	})
}

func TestTwoBotsCannotLoop(t *testing.T) {
	for name, bots := range map[string]struct {
		text  string
		wakes int
	}{"drop": {"and then?", 1}, "mention": {rig.Tag + " and then?", 4}} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, func(w *world) {
				model := rig.NewModel(w.T)
				model.Fail(rig.Respond(http.StatusInternalServerError, ""))
				w.start(model.Config("30s"), fmt.Sprintf("[gate]\nsettle = \"0s\"\nbots = %q", name))
				id := w.say(lera, rig.Tag+" tell a story")
				for range bots.wakes {
					id = w.reply(rig.OtherBot, w.answerTo(id).ID, bots.text)
				}
				w.wantVerdict(id, "drop bot")
				wantEqual(w.T, "wakes", len(w.flush()), bots.wakes)
			})
		})
	}
}
