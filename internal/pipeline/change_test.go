package pipeline_test

// These tests change the set-up under a pipeline that has work waiting.

import (
	"database/sql"
	"path/filepath"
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
		db, err := sql.Open("sqlite", filepath.Join(c.Settings().Config.DataDir, store.FileName)+"?_pragma=busy_timeout(60000)")
		must(c.t, err)
		defer db.Close()
		c.think = 5 * time.Second
		c.say("lera", "task")
		_, err = db.Exec("CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, 'disk full'); END")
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
