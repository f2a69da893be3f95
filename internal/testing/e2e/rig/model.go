package rig

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gatebot/internal/testing/fake/fakesystemone"
)

// A Model is a System One server that goes by one word: a message with "fact"
// is a quick fact, one with "task" is for the team, and the rest is chatter.
type Model struct {
	*fakesystemone.Server

	// Delay is how many nanoseconds it takes over an answer.
	Delay atomic.Int64
	fault atomic.Pointer[http.HandlerFunc]
}

// NewModel starts a model.
func NewModel(t testing.TB) *Model {
	m := &Model{}
	m.Fail(nil)
	m.Server = fakesystemone.New(t, m.judge)
	return m
}

// Config returns the sections of config.toml that make it the gate's model.
func (m *Model) Config(timeout string) string {
	return fmt.Sprintf("\n[decision]\nmodel = \"stub/one\"\ntimeout = %q\n[decision.providers.stub]\nurl = %q\nkey = %q\n", timeout, m.URL, Key)
}

// Fail has a fault answer in the model's place. Nil heals it.
func (m *Model) Fail(fault http.HandlerFunc) { m.fault.Store(&fault) }

// Respond returns a fault that answers with a status and a body.
func Respond(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func (m *Model) judge(r fakesystemone.Request) fakesystemone.Opinion {
	time.Sleep(time.Duration(m.Delay.Load()))
	var state struct{ Message struct{ Text string } }
	_ = json.Unmarshal(r.State, &state) // with no text it is chatter
	opinion := fakesystemone.Opinion{Yes: 0.02, Pick: "not_for_bot", Doubt: 0.02, Fault: *m.fault.Load()}
	switch text := state.Message.Text; {
	case strings.Contains(text, "fact"):
		opinion.Yes, opinion.Pick = 0.95, "quick_fact"
	case strings.Contains(text, "task"):
		opinion.Yes, opinion.Pick = 0.95, "agent_team"
	}
	return opinion
}
