package rig

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"gatebot/internal/testing/fake/fakediscord"
	"gatebot/internal/testing/fake/faketelegram"
)

// Output is what a gatebot has printed, over all its runs.
type Output struct {
	t            testing.TB
	log, console buffer
}

type buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// Log returns the log, as JSON Lines.
func (o *Output) Log() string { return o.log.String() }

// Console returns the standard output.
func (o *Output) Console() string { return o.console.String() }

// WaitLog waits until the log holds text.
func (o *Output) WaitLog(text string) {
	o.t.Helper()
	Until(o.t, "the log to say "+text, func() bool { return strings.Contains(o.Log(), text) })
}

// A Verdict is a line of the log.
type Verdict struct {
	Msg, Chat, ID, Action, Reason, Agent string
	// Would and Because are the action and reason in shadow mode.
	Would, Because string
}

// String returns the action and the reason: "forward direct".
func (v Verdict) String() string { return v.Action + " " + v.Reason }

// Verdicts lists the verdicts on a message and its edits, or with no id on all.
func (o *Output) Verdicts(id string) (verdicts []Verdict) {
	for line := range strings.Lines(o.Log()) {
		var v Verdict
		if strings.Contains(line, `"id":"`+id) && json.Unmarshal([]byte(line), &v) == nil && v.Msg == "verdict" && (id == "" || v.ID == id) {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

// Verdict waits for the first verdict on a message.
func (o *Output) Verdict(id string) Verdict {
	o.t.Helper()
	Until(o.t, "the verdict on message "+id, func() bool { return o.Verdicts(id) != nil })
	return o.Verdicts(id)[0]
}

func (o *Output) check() {
	log := o.Log()
	for _, bad := range []string{"DATA RACE", "panic:", "fatal error:", faketelegram.Token, fakediscord.Token, Key} {
		if strings.Contains(log, bad) {
			o.t.Errorf("the log holds %q", bad)
		}
	}
	if o.t.Failed() {
		o.t.Logf("the end of gatebot's log:\n%s", log[max(0, len(log)-12_000):])
	}
}
