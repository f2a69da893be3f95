//go:build onnx && linux

package onnxtest

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"gatebot/internal/onnx/encoder"
	"gatebot/internal/onnx/ort"
)

// cpuTime is the processor time that this process has used. Unlike the clock, it
// does not count the machine's other load.
func cpuTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}

func TestDeadlineStopsAnInference(t *testing.T) {
	dir, _ := downloaded(t, nliID)
	session, err := ort.Open(filepath.Join(dir, "model.onnx"), "logits", 1)
	check(t, err)
	defer session.Close()
	long := slices.Repeat([]int64{1000}, 512)
	start := cpuTime()
	want, err := session.Run(t.Context(), long, nil)
	check(t, err)
	whole := cpuTime() - start

	start = cpuTime()
	ctx, cancel := context.WithTimeout(t.Context(), whole/20)
	defer cancel()
	if _, err := session.Run(ctx, long, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	time.Sleep(whole) // work left running would show by now
	stopped := cpuTime() - start
	t.Logf("a whole run took %v of processor time, and a stopped one %v", whole, stopped)
	if stopped > whole/2 {
		t.Error("the inference went on")
	}
	if got, err := session.Run(t.Context(), long, nil); err != nil || !slices.Equal(got, want) {
		t.Errorf("the next run gave %v, %v; want %v", got, err, want)
	}
}

// With telemetry on, the runtime keeps a device id and a queue of events in the
// user's cache folder, and uploads them.
func TestRuntimeLeavesNoTelemetry(t *testing.T) {
	if os.Getenv("GATEBOT_TEST_CHILD") != "" {
		inferAndListSockets(t)
		return
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the runtime called %s", r.Host)
	}))
	defer proxy.Close()
	home := t.TempDir()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	// A bare environment: the runtime also keeps quiet when it sees that it is in CI.
	child.Env = []string{
		"GATEBOT_TEST_CHILD=1", "GATEBOT_TEST_MODELS=" + store.Dir,
		"HOME=" + home, "XDG_CACHE_HOME=" + home, "TMPDIR=" + home, "http_proxy=" + proxy.URL, "https_proxy=" + proxy.URL,
	}
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if files, err := os.ReadDir(home); err != nil || len(files) > 0 {
		t.Errorf("the runtime wrote %v (%v)", files, err)
	}
}

func inferAndListSockets(t *testing.T) {
	dir, _ := downloaded(t, encoderID)
	e, err := encoder.Open(dir, 1)
	check(t, err)
	_, err = e.Embed(t.Context(), "hello")
	check(t, errors.Join(err, e.Close()))
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	check(t, err)
	for _, fd := range descriptors {
		if target, _ := os.Readlink(fd); strings.HasPrefix(target, "socket:") {
			t.Errorf("%s is a socket", fd)
		}
	}
}
