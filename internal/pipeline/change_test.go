package pipeline_test

// These tests change the set-up under a pipeline that has work waiting.

import (
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/internal/store"
	"gatebot/router"
)

func (c *chat) reloadWithMainAlone(allow string) {
	settings := c.Settings()
	settings.Config, settings.Router = c.load(`allow = ["`+allow+`"]`+"\n"+bridged), router.New(map[string]router.Agent{"main": c})
	c.Reload(settings)
}

func TestAChatThatIsNoLongerAllowedGetsNoMoreTurns(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		c.say("lera", "task")
		c.reloadWithMainAlone("telegram:-2")
		c.wantTurns()
	})
}

func TestARemovedAgentLeavesItsWorkToTheDefault(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		c.say("lera", "fact")
		c.reloadWithMainAlone("*")
		c.wantTurns("main at 2s: fact")
		if down := c.Status().Down; down != nil {
			c.t.Errorf("%v is down", down)
		}
	})
}

func TestABridgeTakesOverFromTheProxy(t *testing.T) {
	inChat(t, proxied, func(c *chat) {
		c.say("lera", "task")
		c.stop()
		c.start(c.load(baseConfig + bridged))
		c.wantTurns("main at 2s: task")
		c.stop()
		c.start(c.load(baseConfig + proxied))
		if items := c.fed(); items != nil {
			c.t.Errorf("the feed is %+v", items)
		}
	})
}

func TestAnotherBotsMessageIDsAreNoRedeliveries(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		first := func(m *channels.Message) { m.ID = "first" }
		c.say("lera", "task for the old bot", first)
		c.stop()
		c.botID = "2"
		c.start(c.Settings().Config)
		c.say("lera", "task for the new bot", first)
		c.wantTurns("main at 0s: task for the old bot", "main at 0s: task for the new bot")
	})
}

func TestAnAnswerIsRememberedThroughAnOverflow(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		db := c.openDatabase()
		defer db.Close()
		c.think = 5 * time.Second
		c.say("lera", "task")
		_, err := db.Exec("CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, 'disk full'); END")
		must(c.t, err)
		for range 34 {
			c.inbox <- channels.Batch{Events: []channels.Event{{Key: c.nextID(), Kind: "poll", Raw: make([]byte, 1<<20)}}}
		}
		time.Sleep(6 * time.Second)
		_, err = db.Exec("DROP TRIGGER full")
		must(c.t, err)
		c.restart()
		c.wantTurns("main at 0s: task")
	})
}

func TestTheProxyTakesOverPendingTurns(t *testing.T) {
	inChat(t, bridged+atOnce, func(c *chat) {
		c.think = time.Minute
		c.say("lera", "task running")
		c.say("vera", "task waiting")
		c.stop()
		c.start(c.load(baseConfig + proxied))
		c.wantFed("!task running", "!task waiting")
		c.restart()
		c.wantFed("!task running", "!task waiting")
	})
}

func TestQueuedEventsFollowTheNewConfig(t *testing.T) {
	inChat(t, proxied+atOnce, func(c *chat) {
		c.say("lera", "chatter")
		c.say("lera", "task 1")
		c.say("lera", "task 2", inTopic(7))
		c.say("lera", "task 3", inTopic(8))
		c.send(channels.Event{Kind: "poll"})
		allowing := func(chats string) string { return strings.Replace(baseConfig, `"*"`, chats, 1) }
		c.stop()
		c.start(c.load(baseConfig + `agents.main = { kind = "proxy", deliver = "filter" }`))
		c.wantFed("!task 1", "!task 2", "!task 3")
		c.stop()
		c.start(c.load(allowing(`"telegram:-1/7", "telegram:-1/8"`) + proxied))
		c.wantFed("!task 2", "!task 3")

		settings := c.Settings()
		settings.Config = c.load(allowing(`"telegram:-1/8"`) + proxied)
		c.Reload(settings)
		if items := c.wantFed("!task 3"); len(items) != 1 {
			c.t.Errorf("the feed is %+v", items)
		}
	})
}

func TestAClockThatWasPutBackStallsNothing(t *testing.T) {
	inChat(t, bridged, func(c *chat) {
		c.say("lera", "task that waits for its turn")
		c.say("vera", "@bot an album that waits for the gate", func(m *channels.Message) { m.Album = "9" })
		c.stop()
		db := c.openDatabase()
		_, err := db.Exec("UPDATE events SET arrived = arrived + ?", 2*time.Hour)
		must(c.t, errors.Join(err, db.Close()))
		c.start(c.Settings().Config)
		c.wantTurns("main at 2s: task that waits for its turn", "main at 2s: @bot an album that waits for the gate")
	})
}

func (c *chat) openDatabase() *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(c.Settings().Config.DataDir, store.FileName)+"?_pragma=busy_timeout(60000)")
	must(c.t, err)
	return db
}
