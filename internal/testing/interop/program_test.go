//go:build interop

package interop

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience allows for an assistant that starts on a busy machine.
const patience = 10 * time.Minute

// A program is a client or an assistant. It can be stopped and started again,
// and keeps its home folder and its output meanwhile.
type program struct {
	t    *testing.T
	name string
	home string
	args []string
	env  []string

	cmd    *exec.Cmd
	exited chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// newProgram prepares a command that inherits nothing but PATH, so that it finds
// none of the developer's keys or settings.
func newProgram(t *testing.T, name string, args ...string) *program {
	p := &program{t: t, name: name, home: t.TempDir(), args: args}
	p.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "TMPDIR=" + p.home, "LANG=C.UTF-8", "DO_NOT_TRACK=1"}
	t.Cleanup(func() {
		p.kill()
		if t.Failed() || testing.Verbose() {
			t.Logf("%s printed:\n%s", name, p.printed())
		}
	})
	return p
}

// newClient prepares a bot from the clients folder. Each of env is NAME=value.
func newClient(t *testing.T, script string, env ...string) *program {
	path, err := filepath.Abs(filepath.Join("clients", script))
	if err != nil {
		t.Fatal(err)
	}
	var p *program
	if filepath.Ext(script) == ".py" {
		p = newProgram(t, script, installed(t, "python/bin/python"), "-u", "-B", path)
	} else {
		p = newProgram(t, script, "node", path)
		p.env = append(p.env, "NODE_PATH="+installed(t, "js/node_modules"))
	}
	p.env = append(p.env, env...)
	return p
}

// installed returns the path of something that .ci/interop has installed.
func installed(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(os.Getenv("GATEBOT_INTEROP"), name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("run this test through .ci/interop, which installs what it needs: %v", err)
	}
	return path
}

// writeFile puts a file in the program's home folder, and returns its path.
func (p *program) writeFile(name string, data []byte) string {
	p.t.Helper()
	path := filepath.Join(p.home, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		p.t.Fatal(err)
	}
	return path
}

func (p *program) start() {
	p.t.Helper()
	cmd := exec.Command(p.args[0], p.args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.home, p.env, p, p
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that kill reaches its children
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()
}

// stop asks the program to end, as a service manager would, and waits for it.
func (p *program) stop() {
	p.t.Helper()
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%s ignored SIGTERM", p.name)
	}
	p.kill()
}

// kill ends the program and its children at once.
func (p *program) kill() {
	if p.cmd != nil {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
		<-p.exited
		p.cmd = nil
	}
}

// await waits until done reports true. It fails the test if the program exits first.
func (p *program) await(what string, done func() bool) {
	p.t.Helper()
	timeout := time.After(patience)
	for !done() {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-timeout:
			p.t.Fatalf("gave up waiting for %s", what)
		case <-p.exited:
			if !done() && p.hasExited() {
				p.t.Fatalf("%s exited while the test waited for %s", p.name, what)
			}
		}
	}
}

func (p *program) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// awaitOutput waits until the program has printed text n times, over all its runs.
func (p *program) awaitOutput(text string, n int) {
	p.t.Helper()
	p.await("the output "+text, func() bool { return strings.Count(p.printed(), text) >= n })
}

// lines returns the rest of each printed line that starts with prefix.
func (p *program) lines(prefix string) []string {
	var lines []string
	for line := range strings.Lines(p.printed()) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			lines = append(lines, strings.TrimSpace(rest))
		}
	}
	return lines
}

func (p *program) printed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// Write takes the program's output.
func (p *program) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}
