package pipeline_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/router"
)

func TestATurnStartsWhenItsSenderIsQuiet(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		for _, text := range []string{"@bot", "can you", "check the logs?"} {
			c.say("lera", text)
			time.Sleep(time.Second)
		}
		c.wantTurns("main at 4s: @bot | can you | check the logs?")
	})
}

func TestATurnWaitsThreeSettlesAtMost(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		for _, text := range []string{"task", "a", "b", "c", "too late"} {
			c.say("lera", text)
			time.Sleep(1900 * time.Millisecond)
		}
		c.wantTurns("main at 6s: task | a | b | c")
	})
}

func TestWhatPassesWhileAnAgentIsBusyGoesAsOneTurnASender(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		c.think = time.Minute
		for i, sender := range []string{"lera", "boris", "vera", "boris"} {
			c.say(sender, fmt.Sprint("task ", i))
		}
		time.Sleep(time.Second)
		c.say("vera", "fact for the other agent")
		time.Sleep(time.Second)
		c.say("vera", "task elsewhere", inTopic(7))
		c.wantTurns("main at 0s: task 0", "fast at 1s: fact for the other agent", "main at 2s: task elsewhere",
			"main at 1m0s: task 1 | task 3", "main at 2m0s: task 2")
	})
}

func TestAnAlbumWaitsForItsParts(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		for _, caption := range []string{"one", "two @bot", "three"} {
			c.say("lera", caption, func(m *channels.Message) { m.Album = "9" })
			time.Sleep(500 * time.Millisecond)
		}
		c.wantTurns("main at 2s: one | two @bot | three")
	})
}

func TestAPhotoTakesItsThoughtToAnAgentThatCanSeeIt(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		c.say("lera", "fact")
		c.say("lera", "this", with(channels.Media{Kind: channels.Photo}))
		c.wantTurns("main at 2s: fact | this")
	})
}

func TestAFailedRouteIsAvoidedAndThenTriedAgain(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		c.broken = "fast"
		for i := range 3 {
			c.say("lera", fmt.Sprint("fact ", i))
			time.Sleep(20 * time.Second)
		}
		c.wantTurns("fast at 0s: fact 0", "main at 0s: fact 0", "main at 20s: fact 1", "fast at 40s: fact 2", "main at 40s: fact 2")
	})
}

func TestAnInterruptedTurnIsRepeatedUnchanged(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		c.think = time.Minute
		c.say("lera", "task one")
		c.say("lera", "task two")
		c.restart()
		if turns := c.wantTurns("main at 0s: task one", "main at 0s: task one", "main at 1m0s: task two"); turns[0].Key != turns[1].Key {
			c.t.Error("the idempotency key changed")
		}
	})
}

func TestTheHourlyCapOutlivesARestart(t *testing.T) {
	inChat(t, bridged+`gate = { settle = "0s", uninvited_per_hour = 1 }`, func(c *chat) {
		c.say("lera", "task 1")
		c.restart()
		c.say("lera", "task 2", inTopic(7))
		time.Sleep(time.Minute)
		c.say("lera", "task @bot")
		time.Sleep(time.Hour)
		c.say("lera", "task 3")
		c.wantTurns("main at 0s: task 1", "main at 1m0s: task @bot", "main at 1h1m0s: task 3")
	})
}

func TestContextIsShownOnceWhereverItWasKept(t *testing.T) {
	for name, between := range map[string]func(*chat){
		"in memory": func(*chat) {},
		"evicted":   func(*chat) { time.Sleep(time.Hour) },
		"restarted": (*chat).restart,
	} {
		t.Run(name, func(t *testing.T) {
			inChat(t, bridged+atOnce, func(c *chat) { checkContext(c, between) })
		})
	}
	t.Run("crowded out", func(t *testing.T) {
		inChat(t, bridged+atOnce, func(c *chat) {
			checkContext(c, func(c *chat) {
				for topic := range 4 {
					c.say("vera", strings.Repeat(" ", 4<<20), inTopic(topic+1))
				}
				time.Sleep(time.Second)
			})
		})
	})
}

func checkContext(c *chat, between func(*chat)) {
	for _, text := range []string{"before", "task 1", "between", "task 2"} {
		c.say("lera", text)
		between(c)
	}
	texts := func(messages []router.Message) (texts []string) {
		for _, m := range messages {
			texts = append(texts, m.Text)
		}
		return texts
	}
	last := c.finish()[1]
	if got := fmt.Sprint(texts(last.Seen), texts(last.Unseen)); got != "[before task 1 Done.] [between]" {
		c.t.Errorf("seen and unseen: %s", got)
	}
}

func TestAFailedRouteTakesItsQueueAlongInOrder(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		c.think, c.broken = time.Minute, "fast"
		c.say("lera", "fact 1")
		time.Sleep(time.Second)
		c.say("vera", "task 2")
		c.say("boris", "fact 3")
		c.say("lera", "task 4")
		c.wantTurns("fast at 0s: fact 1", "main at 1s: task 2", "main at 1m1s: fact 1 | task 4", "main at 2m1s: fact 3")
	})
}

func TestAnEditReachesAMessageThatStillWaits(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		c.say("lera", "task for 6", editOf(c.say("lera", "task for 4")))
		c.wantTurns("main at 2s: task for 6")
	})
}

func TestEditsDoNotPushOutTheHistory(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		c.say("boris", "Friday at seven")
		id := c.say("vera", "at 0")
		for i := range 100 {
			c.say("vera", fmt.Sprint("at ", i+1), editOf(id))
		}
		c.restart()
		c.say("lera", "task")
		if unseen := c.finish()[0].Unseen; len(unseen) != 2 || unseen[1].Text != "at 100" {
			c.t.Errorf("the context is %+v", unseen)
		}
	})
}

type ear struct{}

func (ear) Transcribe(context.Context, io.Reader, string, string) (string, error) {
	return "buy milk", nil
}

func TestVoiceNotes(t *testing.T) {
	inChat(t, bridged+atOnce+`transcribe.url = "http://127.0.0.1:1"`, func(c *chat) {
		settings := c.Settings()
		settings.Transcriber = ear{}
		c.Reload(settings)
		note := with(channels.Media{Kind: channels.Voice, Ref: "note"})
		c.say("lera", "@bot", note, editOf(c.say("lera", "", note)))
		c.say("boris", "too long", with(channels.Media{Kind: channels.Voice, Ref: "note", Size: 1 << 30}))
		turns := c.wantTurns("main at 0s: @bot", "main at 0s: too long")
		if got, down := turns[0].Messages[0].Transcript, c.Status().Down; got != "buy milk" || down != nil {
			c.t.Errorf("the edited note says %q, and %v is down", got, down)
		}
	})
}
