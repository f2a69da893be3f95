package pipeline_test

import (
	"testing"
	"time"

	"gatebot/channels"
)

const owned = `owners = ["telegram:7"]` + "\n"

// wrong has the owner reply to a message with "/gate wrong" and a word.
func (c *chat) wrong(id, word string) {
	c.say("7", "/gate wrong "+word, func(m *channels.Message) {
		m.Command, m.ReplyTo = &channels.Command{Name: "gate", Args: "wrong " + word}, &channels.Quote{ID: id}
	})
}

func TestCorrectingAHeldMessageSendsItOnce(t *testing.T) {
	inChat(t, owned+bridged+`gate = { settle = "0s", wait = "2m" }`, func(c *chat) {
		held := c.say("lera", "task one")
		time.Sleep(time.Second)
		c.wrong(held, "fast")
		c.wantTurns("fast at 1s: task one")
	})
}

func TestCorrectingAWaitingMessageTakesItFromItsAgent(t *testing.T) {
	inChat(t, owned+bridged+atOnce, func(c *chat) {
		c.think = time.Minute
		c.say("lera", "task one")
		time.Sleep(time.Second)
		c.wrong(c.say("boris", "task two"), "fast")
		c.wantTurns("main at 0s: task one", "fast at 1s: task two")
	})
}

func TestCorrectingAnAnswerActsOnTheStartOfItsRequest(t *testing.T) {
	inChat(t, owned+bridged, func(c *chat) {
		c.say("lera", "task one")
		c.say("lera", "and more")
		time.Sleep(time.Minute)
		answer := c.newestID()
		c.say("boris", "chatter")
		c.wrong(answer, "fast")
		if turns := c.finish(); len(turns) != 2 || turns[1].Agent != "fast" || turns[1].Messages[0].Text != "task one" {
			t.Errorf("turns: %q", turns)
		}
	})
}
