package pipeline_test

// These tests are about keeping the assistant from butting in: declines, hushes and waiting.

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

const waiting = `gate = { settle = "0s", wait = "2m" }` + "\n"

func replyTo(id string) func(*channels.Message) {
	return func(m *channels.Message) { m.ReplyTo = &channels.Quote{ID: id} }
}

func (c *chat) send(event channels.Event) {
	event.Key, event.Chat, event.Raw = c.nextID(), group, []byte("{}")
	c.inbox <- channels.Batch{Events: []channels.Event{event}}
	synctest.Wait()
}

// stored returns the verdict that the database holds.
func (c *chat) stored(id string) gate.Verdict {
	c.t.Helper()
	must(c.t, c.db.Sync(c.t.Context()))
	records, err := c.db.Latest(c.t.Context(), group.Key())
	must(c.t, err)
	for _, r := range records {
		if r.Event.Message.ID == id {
			return r.Verdict
		}
	}
	c.t.Fatalf("message %s is not stored", id)
	return gate.Verdict{}
}

func TestAGuessThatIsDeclinedOrFailsLeavesNothing(t *testing.T) {
	for outcome, set := range map[gate.Outcome]func(*chat){
		gate.Declined: func(c *chat) { c.answer = "NO_REPLY" },
		gate.Failed:   func(c *chat) { c.broken = "main" },
	} {
		inChat(t, bridged+atOnce, func(c *chat) {
			c.think = time.Minute
			set(c)
			judged, unjudged := c.say("lera", "task"), c.say("vera", "garbage")
			turns := c.wantTurns("main at 0s: task", "main at 1m0s: garbage")
			if !turns[0].Guess || !turns[1].Guess || !turns[0].MayDecline || c.posted() != nil || c.signsShown() != nil {
				c.t.Errorf("%s: the turns were %+v, the posts %v and the signs %v", outcome, turns, c.posted(), c.signsShown())
			}
			if c.stored(judged).Outcome != outcome || c.stored(unjudged).Outcome != outcome {
				c.t.Errorf("%s is not stored", outcome)
			}
		})
	}
}

func TestATurnThatHoldsATagIsNoGuess(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		c.think = time.Second
		c.say("lera", "task")
		c.say("lera", "@bot please")
		if c.wantTurns("main at 2s: task | @bot please")[0].Guess || c.signsShown() == nil {
			c.t.Error("it was a guess, or showed no typing")
		}
	})
}

func TestTheFeedRemembersItsGuessesAcrossARestart(t *testing.T) {
	inChat(t, `agents.main = { kind = "proxy", may_decline = true }`+"\n"+atOnce, func(c *chat) {
		guess, tag := c.say("lera", "task"), c.say("vera", "@bot")
		if unserved := c.Feed("telegram", "main").Requests(group); unserved != nil {
			c.t.Errorf("the assistant is said to have had %v", unserved)
		}
		if items := c.fed(); !items[0].Guess || items[1].Guess {
			c.t.Errorf("the feed is %+v", items)
		}
		c.restart()
		feed := c.Feed("telegram", "main")
		feed.Declined(group, guess)
		feed.Said(channels.Message{Chat: group, ID: "99", Text: "Hello."})
		c.restart()
		var got []string
		for _, r := range c.Feed("telegram", "main").Requests(group) {
			got = append(got, fmt.Sprint(r.ID, " guess:", r.Guess, " declined:", r.Declined, " answered:", r.Answered))
		}
		if want := []string{guess + " guess:true declined:true answered:false", tag + " guess:false declined:false answered:true"}; !slices.Equal(got, want) {
			c.t.Errorf("the requests are %q", got)
		}
	})
}

func TestAHushMutesItsConversationForAnHour(t *testing.T) {
	for name, hush := range map[string]func(c *chat, post string){
		"in words": func(c *chat, _ string) { c.say("vera", "@bot be quiet") },
		"by a thumb": func(c *chat, post string) {
			c.send(channels.Event{UserID: "vera", Reaction: &channels.Reaction{MessageID: post, Emoji: "👎🏽", Sender: channels.Sender{ID: "vera"}}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			inChat(t, bridged+atOnce, func(c *chat) {
				c.say("lera", "task 1")
				time.Sleep(time.Minute)
				hush(c, c.newestID())
				time.Sleep(time.Minute)
				c.restart()
				c.say("lera", "task 2")
				c.say("lera", "task in another topic", inTopic(7))
				time.Sleep(time.Minute)
				c.say("lera", "task @bot")
				time.Sleep(time.Hour)
				c.say("lera", "task 3")
				c.wantTurns("main at 0s: task 1", "main at 2m0s: task in another topic", "main at 3m0s: task @bot", "main at 1h3m0s: task 3")
				if signs := c.signsShown(); !slices.Equal(signs, []string{"👌"}) {
					c.t.Errorf("the receipts are %v", signs)
				}
			})
		})
	}
}

func TestAHeldQuestionWaitsThroughARestartAndDelaysNothing(t *testing.T) {
	inChat(t, bridged+waiting, func(c *chat) {
		c.say("lera", "task 1")
		time.Sleep(time.Minute)
		c.restart()
		c.say("vera", "@bot hello")
		if context := c.wantTurns("main at 1m0s: @bot hello", "main at 2m0s: task 1")[0].Unseen; len(context) > 0 {
			c.t.Errorf("the held question was shown as %v", context)
		}
	})
}

func TestAHeldQuestionThatIsPickedUpWakesNobody(t *testing.T) {
	for name, pickUp := range map[string]func(c *chat, id string){
		"answered": func(c *chat, id string) { c.say("vera", "it is in the second drawer", replyTo(id)) },
		"deleted":  func(c *chat, id string) { c.send(channels.Event{Deleted: []string{id}}) },
	} {
		t.Run(name, func(t *testing.T) {
			inChat(t, bridged+waiting, func(c *chat) {
				id := c.say("lera", "task")
				c.restart()
				pickUp(c, id)
				c.restart()
				if c.wantTurns(); c.stored(id).Reason != gate.ReasonPickedUp || c.Status().Backlog != 0 {
					c.t.Errorf("the verdict is %+v, and the backlog %d", c.stored(id), c.Status().Backlog)
				}
			})
		})
	}
}

func TestTheAskersTagEndsTheWait(t *testing.T) {
	inChat(t, bridged+waiting, func(c *chat) {
		c.say("lera", "task")
		time.Sleep(30 * time.Second)
		c.say("lera", "@bot ^")
		c.wantTurns("main at 30s: task | @bot ^")
	})
}

func TestBehindTheProxyAHeldQuestionComesWhenItIsSettled(t *testing.T) {
	inChat(t, proxied+waiting, func(c *chat) {
		answered := c.say("lera", "task 1")
		c.say("boris", "task 2", inTopic(7))
		c.say("vera", "@bot hello")
		c.wantFed("!@bot hello")
		c.say("vera", "it is in the second drawer", replyTo(answered))
		time.Sleep(3 * time.Minute)
		c.wantFed("!@bot hello", "task 1", "it is in the second drawer", "!task 2")
	})
}
