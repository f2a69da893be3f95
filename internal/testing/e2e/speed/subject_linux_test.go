package speed_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/faketelegram"
)

// inFlight is how many messages a flood keeps unanswered.
const inFlight = 1000

var requests = []string{
	"what is the weather in Kazan tomorrow?", "сколько ехать от Москвы до Твери на электричке",
	"find three hotels near the old town and compare their prices", "переведи на английский: доброе утро",
}

// A subject is gatebot or the relay, with a Telegram and an agent of its own.
type subject struct {
	telegram *faketelegram.Server
	agentURL string
	pid      int
	sent     int
	// called gets the time of an agent call, if it has room, and answered a value for each post.
	called   chan time.Time
	answered chan struct{}
	// While thinking is locked the agent does not answer.
	thinking sync.RWMutex
}

func newSubject(b *testing.B) *subject {
	s := &subject{telegram: faketelegram.New(b), called: make(chan time.Time, 1), answered: make(chan struct{}, inFlight)}
	s.telegram.Stream(func(faketelegram.Sent) { s.answered <- struct{}{} })
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case s.called <- time.Now():
		default:
		}
		_, _ = io.Copy(io.Discard, r.Body)
		s.thinking.RLock()
		defer s.thinking.RUnlock()
		fmt.Fprint(w, `{"text":"About two hours, and it will be sunny."}`)
	}))
	b.Cleanup(agent.Close)
	s.agentURL = agent.URL
	return s
}

func startRelay(b *testing.B) *subject {
	s := newSubject(b)
	cmd := exec.Command(os.Args[0])
	cmd.Env = []string{"RELAY_BOT_URL=" + s.telegram.URL + "/bot" + faketelegram.Token, "RELAY_AGENT_URL=" + s.agentURL}
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	s.pid = cmd.Process.Pid
	return s
}

// startGatebot runs the shipped model on every message, and passes all.
func startGatebot(b *testing.B) (*subject, *rig.Gatebot) {
	s := newSubject(b)
	g := rig.New(b, fmt.Sprintf(`allow = ["*"]
telegram = { token = %q, api_url = %q }
gate = { settle = "0s", reply_threshold = 0.0, not_for_bot_threshold = 1.0 }
agents.main = { kind = "webhook", url = %q }`, faketelegram.Token, s.telegram.URL, s.agentURL))
	g.LogFile = create(b, "log") // reading each line from a pipe would take time from the stand-ins
	g.Start()
	s.pid = g.PID()
	return s, g
}

func create(b *testing.B, name string) *os.File {
	f, err := os.Create(filepath.Join(b.TempDir(), name))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = f.Close() })
	return f
}

// say writes in each chat in turn. Senders take turns too, so that no two messages share a call.
func (s *subject) say(chats int) {
	s.sent++
	from := faketelegram.Person(int64(1+s.sent%997), "Lera")
	s.telegram.Say(faketelegram.Group(int64(-1-s.sent%chats)), from, requests[s.sent%len(requests)])
}

// flood has n messages answered as fast as they can be, and returns how long that took.
func (s *subject) flood(chats, n int) time.Duration {
	start := time.Now()
	for i := range n + inFlight {
		if i >= inFlight {
			<-s.answered
		}
		if i < n {
			s.say(chats)
		}
	}
	return time.Since(start)
}

// ping returns the time from one update to its agent call.
func (s *subject) ping() time.Duration {
	if len(s.called) > 0 {
		<-s.called
	}
	start := time.Now()
	s.say(1000)
	at := <-s.called
	<-s.answered
	return at.Sub(start)
}

// cpu returns the processor time used so far.
func (s *subject) cpu() time.Duration {
	const tick = 10 * time.Millisecond
	fields := strings.Fields(s.proc("stat"))
	user, _ := strconv.Atoi(fields[13])
	system, _ := strconv.Atoi(fields[14])
	return time.Duration(user+system) * tick
}

// megabytes returns the resident memory now ("VmRSS") or at its peak ("VmHWM").
func (s *subject) megabytes(field string) float64 {
	kilobytes, _ := strconv.Atoi(regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(s.proc("status"))[1])
	return float64(kilobytes) / 1024
}

func (s *subject) proc(name string) string {
	data, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(s.pid), name))
	return string(data)
}
