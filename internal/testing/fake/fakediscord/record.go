package fakediscord

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Sent is a message that the bot posted.
type Sent struct {
	ID      string
	Channel string // a thread's own id, in a thread
	Text    string // as first posted
	ReplyTo string
	// Pings says that allowed_mentions would have let it notify someone.
	Pings bool
	// Uploaded counts the bytes of its files, which are not kept.
	Uploaded int64
}

// A Call is a REST request, whether or not it succeeded.
type Call struct {
	Method string
	Path   string // after "/api/v10"
	Query  url.Values
	Body   string // the JSON, also of a multipart request

	uploaded int64
}

// Sent lists what the bot has posted, oldest first.
func (s *Server) Sent() []Sent {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sent)
}

// WaitSent waits until the bot has posted n messages in all, and lists them.
func (s *Server) WaitSent(n int) []Sent {
	s.t.Helper()
	s.wait(fmt.Sprint(n, " messages"), func() bool { return len(s.sent) >= n })
	return s.Sent()
}

// WaitText waits for a message from the bot that contains text.
func (s *Server) WaitText(text string) Sent {
	s.t.Helper()
	var i int
	s.wait(fmt.Sprintf("a message with %q", text), func() bool {
		i = slices.IndexFunc(s.sent, func(m Sent) bool { return strings.Contains(m.Text, text) })
		return i >= 0
	})
	return s.Sent()[i]
}

// Calls lists the calls with this method whose path contains path. An empty
// argument matches all: Calls("POST", "/typing"), Calls("", "").
func (s *Server) Calls(method, path string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.matching(method, path)
}

// WaitCalls waits until Calls would list n.
func (s *Server) WaitCalls(method, path string, n int) []Call {
	s.t.Helper()
	s.wait(fmt.Sprint(n, " calls of ", method, " ", path), func() bool { return len(s.matching(method, path)) >= n })
	return s.Calls(method, path)
}

func (s *Server) matching(method, path string) []Call {
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool {
		return method != "" && c.Method != method || !strings.Contains(c.Path, path)
	})
}

// Frames lists the gateway frames with this opcode that the bot has sent.
func (s *Server) Frames(op int) []Frame {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.framesOf(op)
}

// WaitFrames waits until Frames would list n. Each has been acted on by then:
// after WaitFrames(OpIdentify, 2), the bot has its second session.
func (s *Server) WaitFrames(op, n int) []Frame {
	s.t.Helper()
	s.wait(fmt.Sprint(n, " frames of op ", op), func() bool { return len(s.framesOf(op)) >= n })
	return s.Frames(op)
}

func (s *Server) framesOf(op int) []Frame {
	return slices.DeleteFunc(slices.Clone(s.frames), func(f Frame) bool { return f.Op != op })
}

// WaitConnected waits until the bot has a live gateway session. What is said
// before a bot's very first session never reaches it.
func (s *Server) WaitConnected() {
	s.t.Helper()
	s.wait("a gateway session", func() bool {
		for _, n := range s.sessions {
			if n.socket != nil {
				return true
			}
		}
		return false
	})
}
