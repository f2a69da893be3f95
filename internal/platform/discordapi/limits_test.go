package discordapi

import (
	"fmt"
	"testing"
	"time"
)

func TestNewSessionsSlowDownBeforeTheAllowanceEnds(t *testing.T) {
	for remaining, want := range map[int]time.Duration{999: 0, 500: 0, 60: time.Minute, 0: time.Hour} {
		if got := (startLimit{Total: 1000, Remaining: remaining, ResetAfter: 3_600_000}).pause(); got != want {
			t.Errorf("with %d left it waits %v, want %v", remaining, got, want)
		}
	}
}

func TestTheCursorForgetsTheQuietestPrivateChat(t *testing.T) {
	c, _ := parseCursor("")
	for i := range maxPrivateChats {
		c.advancePrivate(fmt.Sprint(i), snowflake(i+1))
	}
	c.advancePrivate("0", 1000)
	c.advancePrivate("new", 1001)
	if len(c.Private) != maxPrivateChats || c.Private["1"] != 0 || c.Private["0"] != 1000 {
		t.Errorf("the cursor is %s", c)
	}
}
