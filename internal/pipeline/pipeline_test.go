package pipeline_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/internal/proxy"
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
	inChat(t, bridged+`gate.settle = "0s"`, func(c *chat) {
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
	inChat(t, bridged+`gate.settle = "0s"`, func(c *chat) {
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
		c.say("lera", "this", func(m *channels.Message) { m.Media = []channels.Media{{Kind: channels.Photo}} })
		c.wantTurns("main at 2s: fact | this")
	})
}

func TestAFailedRouteIsAvoidedAndThenTriedAgain(t *testing.T) {
	inChat(t, bridged+`gate.settle = "0s"`, func(c *chat) {
		c.broken = "fast"
		for i := range 3 {
			c.say("lera", fmt.Sprint("fact ", i))
			time.Sleep(20 * time.Second)
		}
		c.wantTurns("fast at 0s: fact 0", "main at 0s: fact 0", "main at 20s: fact 1", "fast at 40s: fact 2", "main at 40s: fact 2")
	})
}

func TestAnInterruptedTurnIsRepeatedUnchanged(t *testing.T) {
	inChat(t, bridged+`gate.settle = "0s"`, func(c *chat) {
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
			inChat(t, bridged+`gate.settle = "0s"`, func(c *chat) { checkContext(c, between) })
		})
	}
	t.Run("shelved", func(t *testing.T) {
		inChat(t, bridged+`gate.settle = "0s"`, func(c *chat) {
			for topic := range 26 { // of falling size, so that they leave no room for another
				c.say("vera", strings.Repeat("a", 1<<(22-topic/2)), inTopic(topic+1))
			}
			checkContext(c, func(*chat) {})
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

// fed returns all that waits for the proxied assistant.
func (c *chat) fed() []proxy.Item {
	ctx, cancel := context.WithCancel(c.t.Context())
	cancel()
	return c.Feed("telegram").Next(ctx, 0, 1<<20)
}

func TestADecisionHoldsUpTheFeedOnlyUntilItsDeadline(t *testing.T) {
	inChat(t, proxied, func(c *chat) {
		c.say("lera", "hang")
		c.say("boris", "chatter", inTopic(7))
		if items := c.fed(); items != nil {
			c.t.Fatalf("%v overtook the message before it", items)
		}
		time.Sleep(1600 * time.Millisecond)
		c.restart()
		items := c.fed()
		if len(items) != 2 || !items[0].Wake || items[1].Wake {
			c.t.Fatalf("the feed is %+v", items)
		}
		c.Feed("telegram").Confirm(items[0].Seq)
		c.restart()
		if items = c.fed(); len(items) != 1 || items[0].Event.Message.Text != "chatter" {
			c.t.Errorf("after a confirmation the feed is %+v", items)
		}
	})
}

func TestAFullFeedShedsChatterFirst(t *testing.T) {
	inChat(t, proxied, func(c *chat) {
		c.say("lera", "task")
		for i := range 40 {
			c.inbox <- channels.Batch{Events: []channels.Event{{Key: fmt.Sprint("poll", i), Kind: "poll", Raw: make([]byte, 1<<20)}}}
		}
		c.finish()
		items := c.fed()
		if len(items) > 33 || !items[0].Wake || items[len(items)-1].Event.Key != "poll39" {
			c.t.Errorf("the feed has %d items, from %s to %s", len(items), items[0].Event.Key, items[len(items)-1].Event.Key)
		}
		if down := c.Status().Down; !slices.Contains(down, "agent main") {
			c.t.Errorf("down: %v", down)
		}
	})
}
