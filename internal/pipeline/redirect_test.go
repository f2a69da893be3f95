package pipeline_test

// In these tests a message has to go to another agent than the one that it passed for.

import (
	"strings"
	"testing"
	"time"

	"gatebot/channels"
)

const withoutFast = `allow = ["*"]` + "\n"

func TestARequestForARemovedAgentIsNotConfirmedWithOlderEvents(t *testing.T) {
	inChat(t, proxied+atOnce, func(c *chat) {
		c.think = time.Minute
		c.say("lera", "fact @bot")
		c.say("vera", "chatter")
		served := c.wantFed("chatter")[0]
		c.stop()
		c.start(c.load(withoutFast + proxied))
		c.Feed("telegram", "main").Confirm(served.Seq)
		c.wantFed("!fact @bot")
	})
}

func TestAHeldQuestionFollowsTheNewConfig(t *testing.T) {
	inChat(t, proxied+waiting, func(c *chat) {
		c.say("lera", "fact for an agent that goes", inTopic(7))
		c.say("lera", "task in a chat that goes")
		c.stop()
		c.start(c.load(`allow = ["telegram:-1/7"]` + "\n" + proxied))
		c.wantTurns()
		c.wantFed("!fact for an agent that goes")
		if requests := c.Feed("telegram", "main").Requests(channels.Chat{Platform: "telegram", ID: "-1", Topic: "7"}); len(requests) != 1 {
			c.t.Errorf("the proxy knows of %v, so it would post a decline", requests)
		}
	})
}

func TestAHeldThoughtMovesWithItsPhoto(t *testing.T) {
	inChat(t, bridged+`gate.wait = "2m"`, func(c *chat) {
		c.say("lera", "fact")
		c.say("lera", "this", with(channels.Media{Kind: channels.Photo}))
		c.restart()
		c.wantTurns("main at 2m0s: fact | this")
	})
}

func TestAHeldQuestionReachesTheProxyAsEdited(t *testing.T) {
	inChat(t, proxied+waiting, func(c *chat) {
		m := c.message("lera", "task for 6")
		editOf(c.say("lera", "task for 4"))(m)
		c.inbox <- channels.Batch{Events: []channels.Event{{Key: "edit", Kind: "edited_message", Raw: []byte(`{"text":"for 6"}`), Message: m}}}
		time.Sleep(time.Second)
		c.restart()
		c.finish()
		if e := c.wantFed("task for 6", "!task for 6")[1].Event; e.Kind != "edited_message" || !strings.Contains(string(e.Raw), "for 6") {
			c.t.Errorf("the assistant is woken by the %s %s", e.Kind, e.Raw)
		}
	})
}

func TestAFailedGuessGoesToAProxiedDefault(t *testing.T) {
	inChat(t, proxied+atOnce, func(c *chat) {
		c.broken = "fast"
		c.say("lera", "fact")
		c.wantTurns("fast at 0s: fact")
		if again := c.wantFed("fact", "!fact")[1]; again.Resend == nil || c.posted() != nil {
			c.t.Errorf("it is sent again as %+v, and the chat saw %v", again, c.posted())
		}
		c.restart()
		if requests := c.Feed("telegram", "main").Requests(group); len(requests) != 1 {
			c.t.Errorf("the assistant could decline %v", requests)
		}
	})
}

func TestACorrectionAfterAFailoverMakesOneTurn(t *testing.T) {
	inChat(t, `owners = ["telegram:5"]`+"\n"+bridged+atOnce, func(c *chat) {
		c.think, c.broken = time.Minute, "fast"
		id := c.say("lera", "fact")
		time.Sleep(30 * time.Second)
		c.say("vera", "task")
		time.Sleep(40 * time.Second)
		c.say("5", "/gate wrong main", replyTo(id), func(m *channels.Message) { m.Command = &channels.Command{Name: "gate", Args: "wrong main"} })
		c.wantTurns("fast at 0s: fact", "main at 30s: task", "main at 1m30s: fact")
	})
}

func TestARepostedRequestSurvivesAFailover(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		c.think, c.broken = 5*time.Second, "fast"
		original := c.say("lera", "fact about the moon")
		time.Sleep(time.Second)
		c.say("hook", "fact about the moon", func(m *channels.Message) { m.Sender.Relayed = true })
		c.send(channels.Event{Deleted: []string{original}})
		c.wantTurns("fast at 0s: fact about the moon", "main at 5s: fact about the moon")
	})
}
