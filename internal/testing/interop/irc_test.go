//go:build interop

package interop

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

const ircRoom = "#family"

// startIRCServer runs ngIRCd on loopback, and returns its port.
func startIRCServer(t *testing.T) (port int) {
	port = freePort(t)
	// It will not run as root, which is who .ci/interop's namespace makes us.
	p := newProgram(t, "ngIRCd", "unshare", "--map-user=1000", "--map-group=1000", "ngircd", "--nodaemon", "--config")
	p.args = append(p.args, p.writeFile("ngircd.conf", fmt.Appendf(nil, `[Global]
Name = irc.test
Info = test
Listen = 127.0.0.1
Ports = %d
MotdPhrase = test
ServerUID = 1000
ServerGID = 1000
[Limits]
MaxPenaltyTime = 0
[Options]
DNS = no
Ident = no
PAM = no
`, port)))
	p.start()
	p.awaitOutput("Now listening", 1)
	return port
}

// An ircClient is a person in ircRoom.
type ircClient struct {
	conn net.Conn

	mu    sync.Mutex
	lines []string
}

func joinIRC(t *testing.T, port int, nick string) *ircClient {
	conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	c := &ircClient{conn: conn}
	go c.listen()
	fmt.Fprintf(conn, "NICK %s\r\nUSER %[1]s 0 * :%[1]s\r\n", nick)
	rig.Until(t, nick+" to join", func() bool { return c.from(nick, "JOIN") != nil })
	return c
}

func (c *ircClient) listen() {
	for lines := bufio.NewScanner(c.conn); lines.Scan(); {
		line := lines.Text()
		if token, ok := strings.CutPrefix(line, "PING "); ok {
			fmt.Fprintf(c.conn, "PONG %s\r\n", token)
		} else if strings.HasPrefix(line, ":irc.test 001 ") { // the welcome
			fmt.Fprintf(c.conn, "JOIN %s\r\n", ircRoom)
		}
		c.mu.Lock()
		c.lines = append(c.lines, line)
		c.mu.Unlock()
	}
}

func (c *ircClient) say(text string) { fmt.Fprintf(c.conn, "PRIVMSG %s :%s\r\n", ircRoom, text) }

// from returns the text of each of a nick's commands of one kind.
func (c *ircClient) from(nick, command string) (texts []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, line := range c.lines {
		head, text, _ := strings.Cut(line, " :")
		if strings.HasPrefix(head, ":"+nick+"!") && strings.Contains(head, " "+command) {
			texts = append(texts, text)
		}
	}
	return texts
}
