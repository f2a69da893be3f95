package rig

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// Gatebot is a `gatebot run` with a folder and a port that outlast its restarts.
type Gatebot struct {
	// URL is the root of its server, and Dir holds config.toml and the folder "data".
	URL, Dir string
	// Env is added to the environment, and Args to the command line.
	Env, Args []string
	// LogFile, if set, gets the log in place of Output.
	LogFile *os.File
	*Output

	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start runs gatebot with a config that lacks only data_dir and listen.
func Start(t testing.TB, config string) *Gatebot {
	t.Helper()
	g := New(t, config)
	g.Start()
	return g
}

// New prepares a gatebot without starting it. When the test ends it is
// stopped, and its log is checked for races, panics and secrets.
func New(t testing.TB, config string) *Gatebot {
	g := &Gatebot{URL: "http://" + FreeAddress(t), Dir: t.TempDir(), Output: &Output{t: t}, t: t}
	g.Configure(config)
	t.Cleanup(func() {
		g.Kill()
		g.check()
	})
	return g
}

// Ports are given out in order, so that no two tests get the same one before either listens on it.
var (
	firstPort  = rand.Int64N(20_000)
	portsGiven atomic.Int64
)

// FreeAddress returns an unused loopback address. Its port is below those that
// the system hands out, so nothing else takes it during a restart.
func FreeAddress(t testing.TB) string {
	for range 100 {
		address := fmt.Sprint("127.0.0.1:", 10_000+(firstPort+portsGiven.Add(1))%20_000)
		if l, err := net.Listen("tcp", address); err == nil {
			_ = l.Close()
			return address
		}
	}
	t.Fatal("no free port")
	return ""
}

// Configure rewrites the config file.
func (g *Gatebot) Configure(config string) {
	g.t.Helper()
	if !strings.Contains(config, "listen =") {
		config = fmt.Sprintf("listen = %q\n%s", strings.TrimPrefix(g.URL, "http://"), config)
	}
	if err := os.WriteFile(filepath.Join(g.Dir, "config.toml"), []byte("data_dir = \"data\"\n"+config), 0o600); err != nil {
		g.t.Fatal(err)
	}
}

// Command returns a gatebot command that uses this config and none of the user's.
func (g *Gatebot) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary(g.t), args...)
	cmd.Dir = g.Dir
	cmd.Env = append([]string{"HOME=" + g.Dir, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}, g.Env...)
	return cmd
}

// Launch starts the daemon and returns at once.
func (g *Gatebot) Launch() {
	g.t.Helper()
	cmd, exited := g.Command(append([]string{"run", "--log-format", "json"}, g.Args...)...), make(chan struct{})
	cmd.Stdout, cmd.Stderr = &g.console, &g.log
	if g.LogFile != nil {
		cmd.Stderr = g.LogFile
	}
	if err := cmd.Start(); err != nil {
		g.t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	g.cmd, g.exited = cmd, exited
}

// Start starts the daemon and waits until it is healthy.
func (g *Gatebot) Start() {
	g.t.Helper()
	g.Launch()
	g.WaitHealthy()
}

// WaitHealthy waits until /healthz says that all is well.
func (g *Gatebot) WaitHealthy() {
	g.t.Helper()
	Until(g.t, "gatebot to start", func() bool {
		if g.hasExited() {
			g.t.Fatal("gatebot did not start")
		}
		status, _ := g.Get("/healthz")
		return status == http.StatusOK
	})
}

// PID returns the daemon's process id.
func (g *Gatebot) PID() int { return g.cmd.Process.Pid }

// Signal sends the daemon a signal.
func (g *Gatebot) Signal(s os.Signal) {
	g.t.Helper()
	if err := g.cmd.Process.Signal(s); err != nil && !errors.Is(err, os.ErrProcessDone) {
		g.t.Fatal(err)
	}
}

// Stop asks the daemon to stop, and fails the test unless it does so cleanly.
func (g *Gatebot) Stop() {
	g.t.Helper()
	g.Signal(syscall.SIGTERM)
	if code := g.Wait(); code != 0 {
		g.t.Fatalf("gatebot stopped with code %d", code)
	}
}

// Kill crashes the daemon.
func (g *Gatebot) Kill() {
	if g.cmd != nil {
		g.Signal(syscall.SIGKILL)
		<-g.exited
	}
}

// Wait waits for the daemon to end, and returns its exit code.
func (g *Gatebot) Wait() int {
	g.t.Helper()
	Until(g.t, "gatebot to end", g.hasExited)
	return g.cmd.ProcessState.ExitCode()
}

func (g *Gatebot) hasExited() bool {
	select {
	case <-g.exited:
		return true
	default:
		return false
	}
}

// Get fetches a path from the daemon. The status is zero if it does not answer.
func (g *Gatebot) Get(path string) (status int, body string) {
	resp, err := http.Get(g.URL + path)
	if err != nil {
		return 0, ""
	}
	defer resp.Body.Close()
	data, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data)
}
