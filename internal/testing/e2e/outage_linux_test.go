package e2e_test

import (
	"testing"

	"golang.org/x/sys/unix"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/faketelegram"
)

// A limit on file size refuses writes as a full disk does, and needs no root.
func TestAFullDisk(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel())
		w.flush()
		limit := func(bytes uint64) {
			if err := unix.Prlimit(w.gatebot.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
				w.Fatal(err)
			}
		}
		limit(1)
		w.outlastStore(func() { limit(unix.RLIM_INFINITY) })
	})
}

func TestManyChatsFitInFewOpenFiles(t *testing.T) {
	t.Parallel()
	const chats = 400
	tg := rig.NewTelegram(t)
	w := &world{T: t, Platform: tg}
	w.start()
	if err := unix.Prlimit(w.gatebot.PID(), unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 256, Max: 256}, nil); err != nil {
		t.Fatal(err)
	}
	release := w.main.Hold()
	for i := range int64(chats) {
		tg.Server.Say(faketelegram.Group(-1-i), faketelegram.Person(1, "Lera"), rig.Tag+" hello")
	}
	rig.Until(t, "every verdict, and the typing signs", func() bool { return len(w.gatebot.Verdicts("")) == chats && w.Signs() >= 96 })
	release()
	rig.Until(t, "every answer", func() bool { return len(w.Sent()) == chats })
	wantEqual(t, "turns", len(w.main.Wakes()), chats)
}
