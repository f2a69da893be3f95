package pipeline_test

// These tests go past the documented limits.

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gatebot/channels"
)

// flood sends n messages in batches, each changed by set.
func (c *chat) flood(n int, text string, set func(i int, m *channels.Message)) {
	var batch channels.Batch
	for i := range n {
		m := c.message("lera", text)
		set(i, m)
		if batch.Events = append(batch.Events, c.event(m)); len(batch.Events) == 500 || i == n-1 {
			c.inbox <- batch
			batch = channels.Batch{}
		}
	}
	synctest.Wait()
}

func TestATurnHoldsFiveHundredMessages(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		c.flood(501, "@bot", func(int, *channels.Message) {})
		turns := c.finish()
		if len(turns) != 2 || len(turns[0].Messages) != 500 || len(turns[1].Messages) != 1 {
			c.t.Errorf("there were %d turns, the first of %d messages", len(turns), len(turns[0].Messages))
		}
	})
}

func TestAFullBacklogPausesReceivingAndSaysSo(t *testing.T) {
	inChat(t, `owners = ["telegram:5"]`+"\n"+bridged+atOnce, func(c *chat) {
		c.think = time.Minute
		c.say("lera", "@bot first")
		c.flood(20_000, "@bot", func(i int, m *channels.Message) { m.Sender.ID = fmt.Sprint(i % 12_000) })
		c.say("vera", "fact elsewhere", inTopic(7))
		time.Sleep(time.Second)
		if status := c.Status(); status.Backlog != 20_000 || status.Problem == nil || len(c.turnsSoFar()) != 1 {
			c.t.Fatalf("the status is %+v after %d turns", status, len(c.turnsSoFar()))
		}
		if told := c.posted(); len(told) != 1 || !strings.Contains(told[0].Text, "20000 messages are waiting") {
			c.t.Errorf("the owner was told %+v", told)
		}

		time.Sleep(time.Minute)
		if problem := c.Status().Problem; problem != nil || !slices.ContainsFunc(c.turnsSoFar(), func(t turn) bool { return t.Agent == "fast" }) {
			c.t.Errorf("once there was room, receiving did not go on: %v", problem)
		}
	})
}

func TestRunningTurnsAreBoundedAndTheRestWait(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		c.think = time.Minute
		c.flood(100, "task", func(i int, m *channels.Message) { inTopic(i)(m) })
		c.say("vera", "fact for an agent that is free")
		time.Sleep(time.Second)
		if running := len(c.turnsSoFar()); running != 96+1 {
			c.t.Errorf("%d turns are running", running)
		}
		if turns := len(c.finish()); turns != 101 {
			c.t.Errorf("there were %d turns", turns)
		}
	})
}

func TestTheBytesOfRunningTurnsAreBounded(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		c.think = time.Minute
		c.flood(20, "task", func(i int, m *channels.Message) {
			inTopic(i)(m)
			m.Media = []channels.Media{{Kind: channels.Photo, Ref: "photo", Size: 5 << 20}}
		})
		time.Sleep(time.Second)
		if running, all := len(c.turnsSoFar()), len(c.finish()); running != 4 || all != 20 {
			c.t.Errorf("%d turns ran at once, and %d in all", running, all)
		}
	})
}

func TestRequestsAreTheLastToLeaveAFullFeed(t *testing.T) {
	inChat(t, proxied+atOnce, func(c *chat) {
		c.say("lera", "hang") // so that the chatter behind it is still unjudged
		c.flood(10_400, "chatter", func(int, *channels.Message) {})
		for range 10 {
			c.say("boris", "task", inTopic(7))
		}
		time.Sleep(time.Minute)
		items, woken := c.fed(), 0
		for _, item := range items {
			if item.Wake {
				woken++
			}
		}
		if len(items) != 10_000 || woken != 11 {
			c.t.Errorf("the feed has %d items, of which %d wake", len(items), woken)
		}
	})
}
