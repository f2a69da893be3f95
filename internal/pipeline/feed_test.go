package pipeline_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/internal/proxy"
)

// fed returns all that waits for the proxied assistant.
func (c *chat) fed() []proxy.Item {
	if c.Settings().Config.Proxied() == nil {
		return nil
	}
	ctx, cancel := context.WithCancel(c.t.Context())
	cancel()
	return c.Feed("telegram", "main").Next(ctx, 0, 1<<20)
}

// wantFed checks the texts of the messages in the feed. Those that wake begin with "!".
func (c *chat) wantFed(want ...string) []proxy.Item {
	c.t.Helper()
	var got []string
	items := c.fed()
	for _, item := range items {
		if m := item.Event.Message; m != nil && item.Wake {
			got = append(got, "!"+m.Text)
		} else if m != nil {
			got = append(got, m.Text)
		}
	}
	if !slices.Equal(got, want) {
		c.t.Fatalf("the feed is %q, want %q", got, want)
	}
	return items
}

func TestASlowDecisionHoldsUpOnlyItsOwnConversation(t *testing.T) {
	inChat(t, proxied, func(c *chat) {
		c.say("lera", "hang")
		c.say("vera", "@bot after it")
		c.say("boris", "@bot elsewhere", inTopic(7))
		if items := c.wantFed("!@bot elsewhere"); items[0].Overtook != 2 {
			c.t.Errorf("it overtook %d events", items[0].Overtook)
		}
		time.Sleep(1600 * time.Millisecond)
		c.restart()
		items := c.wantFed("!@bot elsewhere", "!hang", "!@bot after it")
		c.Feed("telegram", "main").Confirm(items[0].Seq)
		c.restart()
		c.wantFed("!hang", "!@bot after it")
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

func TestAThoughtIsNotSplitBetweenAnAgentAndTheProxy(t *testing.T) {
	inChat(t, proxied, func(c *chat) {
		c.say("lera", "fact @bot")
		c.say("lera", "this", with(channels.Media{Kind: channels.Photo}))
		c.wantTurns("fast at 2s: fact @bot | this")
		if items := c.fed(); len(items) != 1 || items[0].Wake {
			c.t.Errorf("the feed is %+v", items)
		}
	})
}

func TestTheFeedExpiresAcrossARestart(t *testing.T) {
	inChat(t, proxied+`retention = "1h"`, func(c *chat) {
		c.say("lera", "task")
		time.Sleep(50 * time.Minute)
		c.restart()
		time.Sleep(20 * time.Minute)
		if items := c.fed(); items != nil {
			c.t.Errorf("the feed is %+v", items)
		}
	})
}
