package e2e_test

import (
	"bytes"
	"database/sql"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/fakesystemone"
	"gatebot/internal/testing/fake/faketelegram"
)

func (w *world) database() string { return filepath.Join(w.gatebot.Dir, "data", "gatebot.db") }

// outlastStore checks that the gate works while its store does not, and that
// the store catches up once it is healed.
func (w *world) outlastStore(heal func()) {
	w.wantVerdict(w.say(boris, "said in the outage"), "drop")
	during := w.say(lera, "a fact")
	w.answerTo(during)
	w.waitHealth(http.StatusServiceUnavailable, "the database cannot be written")
	heal()
	w.waitHealth(http.StatusOK, "")
	w.wantWakes(turn(during))

	w.killAtRest()
	w.gatebot.Start()
	w.wantWakes(turn(during))
	wantEqual(w.T, "stored", w.onDisk("said in the outage"), true)
}

func TestALockedDatabase(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel())
		w.flush()
		db, err := sql.Open("sqlite", w.database()+"?_txlock=immediate&_pragma=busy_timeout(60000)")
		if err != nil {
			w.Fatal(err)
		}
		defer db.Close()
		lock, err := db.Begin()
		if err != nil {
			w.Fatal(err)
		}
		w.outlastStore(func() { _ = lock.Rollback() })
	})
}

func TestACorruptDatabase(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel())
		w.flush()
		w.gatebot.Stop()
		file, err := os.ReadFile(w.database())
		if err != nil {
			w.Fatal(err)
		}
		const pageSize = 4096
		at := bytes.Index(file, []byte("is that all"))
		clear(file[at-at%pageSize:][:pageSize])
		if err := os.WriteFile(w.database(), file, 0o600); err != nil {
			w.Fatal(err)
		}

		w.gatebot.Start()
		w.answerTo(w.say(lera, "a fact"))
		w.gatebot.WaitLog("rebuilt")
		w.waitHealth(http.StatusOK, "")
		w.wantVerdict(w.say(boris, "chatter"), "drop")
	})
}

func TestTelegramOutages(t *testing.T) {
	for name, fault := range map[string]faketelegram.Fault{"429": faketelegram.Flood, "502": faketelegram.BadGateway, "cut": faketelegram.Cut} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "telegram", false)
			for _, method := range []string{"getMe", "getUpdates", "sendMessage"} {
				w.Platform.(*rig.Telegram).Server.Fail(method, 1, fault)
			}
			w.start()
			tag := w.say(lera, rig.Tag+" hello")
			w.wantWakes(turn(tag))
			wantEqual(t, "answers, the probe's included", len(w.Sent()), 2)
		})
	}
}

func TestDiscordOutages(t *testing.T) {
	for name, fault := range map[string]func(*rig.Discord){
		"cut":             func(d *rig.Discord) { d.Server.Cut() },
		"reconnect":       func(d *rig.Discord) { d.Server.AskReconnect() },
		"invalid session": func(d *rig.Discord) { d.Server.InvalidateSessions() },
	} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, func(w *world) {
				discord, ok := w.Platform.(*rig.Discord)
				if !ok {
					w.Skip("a fault of Discord's")
				}
				w.start()
				w.flush()
				fault(discord)
				inGap := w.say(lera, rig.Tag+" hello")
				w.answerTo(inGap)
				w.wantWakes(turn(inGap))
			})
		})
	}
}

func TestOutagesLeaveNoGoroutines(t *testing.T) {
	t.Parallel()
	w, model := newWorld(t, "telegram", false), rig.NewModel(t)
	w.start(model.Config("50ms"))
	w.flush()
	count := regexp.MustCompile(`\ngo_goroutines (\d+)`)
	goroutines := func() int {
		_, metrics := w.gatebot.Get("/metrics")
		n, _ := strconv.Atoi(count.FindStringSubmatch(metrics)[1])
		return n
	}
	before := goroutines()

	model.Fail(fakesystemone.Hang)
	w.agent.Status.Store(http.StatusBadGateway)
	for range 60 {
		w.answerTo(w.Post(rig.Message{From: lera, Topic: w.NewTopic(), Text: rig.Tag + " a fact"}))
		w.wantVerdict(w.say(boris, "chatter"), "forward unavailable")
	}
	// Idle connections take two each.
	rig.Until(t, "the goroutines to end", func() bool { return goroutines() <= before+20 })
}
