// Package rig runs the real gatebot binary among local stand-ins for the
// platforms, agents and models. All traffic stays on loopback.
//
//	func TestMain(m *testing.M) { rig.Main(m) }
//
//	chat, agent := rig.NewTelegram(t), rig.NewAgent(t)
//	gatebot := rig.Start(t, `allow = ["*"]`+chat.Config()+agent.Config("main"))
//	id := chat.Post(rig.Message{From: rig.Lera, Text: "@asya_bot weather?"})
//	verdict, turn := gatebot.Verdict(id), agent.WaitWakes(1)[0]
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	// So that go test runs the tests again when the daemon changes.
	_ "gatebot/internal/daemon"
)

var binaryDir string

// Main runs a package's tests, and removes the binary if they built it.
func Main(m *testing.M) {
	m.Run()
	if binaryDir != "" {
		_ = os.RemoveAll(binaryDir)
	}
}

// Binary returns the path of gatebot, built with the race detector if the test is.
// GATEBOT_BINARY names one to test in its place.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("GATEBOT_BINARY"); path != "" {
		return path
	}
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var build = sync.OnceValues(func() (path string, err error) {
	if binaryDir, err = os.MkdirTemp("", "gatebot-binary"); err != nil {
		return "", err
	}
	path = filepath.Join(binaryDir, "gatebot")
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	out, err := exec.Command("go", "build", "-buildvcs=false", fmt.Sprint("-race=", race), "-o", path, "gatebot/cmd/gatebot").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building gatebot: %w\n%s", err, out)
	}
	return path, nil
})

// patience is how long a test waits before it gives up. It measures nothing.
const patience = 90 * time.Second

// Until waits for done to be true, and fails the test if it stays false.
func Until(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("gave up waiting for " + what)
		}
	}
}
