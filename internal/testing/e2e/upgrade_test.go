package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

// The database was left by a crash of the release that wrote format 1, with its
// proxied assistant down and its HTTP agent hanging.
func TestWhatAnEarlierReleaseQueuedIsDelivered(t *testing.T) {
	t.Parallel()
	w, fast := &world{T: t, Platform: rig.NewTelegram(t), proxied: true}, rig.NewAgent(t)
	w.prepare(`retention = "0"`, w.stubModel(), factsToFast, fast.Config("fast"))
	data, err := os.ReadFile("testdata/queued-format1.db")
	if err == nil {
		err = os.Mkdir(filepath.Dir(w.database()), 0o700)
	}
	if err == nil {
		err = os.WriteFile(w.database(), data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	w.gatebot.Start()

	texts := func(wakes []rig.Wake) []string { return []string{wakes[0].Text(), wakes[1].Text()} }
	wakes := w.main.WaitWakes(2)
	wantEqual(t, "the assistant's wakes", texts(wakes), []string{"a task for the assistant", "wrongly dropped"})
	wantEqual(t, "its context", contextOf(wakes[0]), []string{"Boris: dinner is at seven"})
	wantEqual(t, "the agent's turns", texts(fast.WaitWakes(2)), []string{"a fact whose turn is running", "a fact that waits"})
}
