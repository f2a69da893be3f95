package pipeline_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gatebot/channels"
	"gatebot/internal/platform/botapi"
	"gatebot/internal/store"
)

func (c *chat) forget(person string) {
	_, err := c.Forget(c.t.Context(), store.Subject{Person: "telegram:" + person})
	must(c.t, err)
}

func TestForgetReachesWhatStillWaits(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		c.say("lera", "task that waits for its turn")
		c.say("boris", "task")
		c.say("lera", "an album that waits for the gate", func(m *channels.Message) { m.Album = "9" })
		c.forget("lera")
		if unseen := c.wantTurns("main at 2s: task")[0].Unseen; len(unseen) > 0 || c.Status().Backlog != 0 {
			c.t.Errorf("the context is %+v, and the backlog %d", unseen, c.Status().Backlog)
		}
	})
}

func TestForgetKeepsOthersMessagesButNotTheirQuotes(t *testing.T) {
	const (
		chatJSON = `"chat":{"id":-1,"type":"supergroup"}`
		hers     = `{"message_id":1,"from":{"id":7},` + chatJSON + `,"text":"a secret"}`
	)
	inChat(t, proxied+`gate.max_age = "0"`, func(c *chat) {
		for _, update := range []string{
			`{"update_id":1,"message":` + hers + `}`,
			`{"update_id":2,"message":{"message_id":2,"from":{"id":8},` + chatJSON + `,"pinned_message":` + hers + `}}`,
			`{"update_id":3,"message":{"message_id":3,"from":{"id":8},` + chatJSON + `,"text":"task","reply_to_message":` + hers + `}}`,
		} {
			event, _, err := botapi.ParseUpdate([]byte(update), channels.Identity{ID: "1"})
			must(c.t, err)
			c.inbox <- channels.Batch{Events: []channels.Event{event}}
		}
		time.Sleep(time.Second)
		c.forget("7")
		for range 2 { // in memory, and then from the store
			synctest.Wait()
			items := c.fed()
			if len(items) != 1 || !items[0].Wake || strings.Contains(string(items[0].Event.Raw), "secret") || !strings.Contains(string(items[0].Event.Raw), "task") {
				c.t.Fatalf("the feed is %+v", items)
			}
			c.restart()
		}
	})
}

func TestAForgottenTurnIsNotHandedOn(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		c.think, c.broken = time.Minute, "fast"
		c.say("lera", "fact of hers")
		time.Sleep(time.Second)
		c.forget("lera")
		c.wantTurns("fast at 0s: fact of hers")
	})
}

func TestAForgetThatFailsStillKeepsTheWordsFromAgents(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		c.say("lera", "task of hers")
		c.say("boris", "task")
		time.Sleep(time.Second)
		db := c.openDatabase()
		defer db.Close()
		_, err := db.Exec("CREATE TRIGGER stuck BEFORE DELETE ON events BEGIN SELECT RAISE(FAIL, 'locked'); END")
		must(c.t, err)
		if _, err := c.Forget(c.t.Context(), store.Subject{Person: "telegram:lera"}); err == nil {
			c.t.Error("it did not fail")
		}
		time.Sleep(5 * time.Second)
		_, err = db.Exec("DROP TRIGGER stuck")
		must(c.t, err)
		if context := c.wantTurns("main at 2s: task")[0].Unseen; len(context) > 0 {
			c.t.Errorf("the context is %+v", context)
		}
	})
}

func TestADeletedMessageReachesNoAgent(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		request, remark := c.say("lera", "task of hers"), c.say("vera", "a secret")
		c.say("boris", "task", func(m *channels.Message) { m.ReplyTo = &channels.Quote{ID: remark, Text: "a secret"} })
		time.Sleep(time.Second)
		c.send(channels.Event{Deleted: []string{request, remark}})
		c.restart()
		if turn := c.wantTurns("main at 2s: task")[0]; len(turn.Unseen) > 0 || turn.Messages[0].ReplyTo.Text != "" {
			c.t.Errorf("the agent was shown %+v and %+v", turn.Unseen, turn.Messages[0].ReplyTo)
		}
	})
}

func TestForgetHoldsWhileNothingCanBeStored(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		db := c.openDatabase()
		defer db.Close()
		_, err := db.Exec("CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, 'disk full'); END")
		must(c.t, err)
		c.say("lera", "task of hers")
		if _, err := c.Forget(c.t.Context(), store.Subject{Person: "telegram:lera"}); err == nil {
			c.t.Error("it did not fail")
		}
		time.Sleep(5 * time.Second)
		_, err = db.Exec("DROP TRIGGER full")
		must(c.t, err)
		c.wantTurns()
	})
}

func TestAStreamedAnswerIsHeardInAChatThatWasForgotten(t *testing.T) {
	inChat(t, proxied+atOnce, func(c *chat) {
		_, err := c.Forget(c.t.Context(), store.Subject{Chat: group.Key()})
		must(c.t, err)
		c.say("lera", "task @bot")
		feed := c.Feed("telegram", "main")
		feed.Said(channels.Message{Chat: group, ID: "post", Time: time.Now(), Text: "Wh"})
		feed.Said(channels.Message{Chat: group, ID: "post", Time: time.Now(), Edited: time.Now(), Text: "Which day do you want?"})
		c.say("lera", "friday")
		c.wantFed("!task @bot", "!friday")
	})
}

func TestAPreviewOfADeletedMessageIsNotDelivered(t *testing.T) {
	inChat(t, proxied, func(c *chat) {
		id := c.say("lera", "a secret")
		c.inbox <- channels.Batch{Events: []channels.Event{{Key: "preview", Chat: group, Raw: []byte(`{"id":"` + id + `","content":"a secret"}`)}}}
		time.Sleep(time.Second)
		c.send(channels.Event{Kind: "delete", Deleted: []string{id}})
		for range 2 { // in memory, and then from the store
			if items := c.fed(); len(items) != 1 || items[0].Event.Kind != "delete" {
				c.t.Fatalf("the feed is %+v", items)
			}
			c.restart()
		}
	})
}
