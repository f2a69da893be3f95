package rig

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// A Model is a System One server that goes by one word: a message with "fact"
// is a quick fact, one with "task" is for the team, and the rest is chatter.
type Model struct {
	URL string
	// Calls counts the requests.
	Calls atomic.Int64

	fault atomic.Pointer[http.HandlerFunc]
}

// NewModel starts a model.
func NewModel(t testing.TB) *Model {
	m := &Model{}
	m.Fail(nil)
	m.URL = serve(t, m.decide)
	return m
}

// Config returns the sections of config.toml that make it the gate's model.
func (m *Model) Config(timeout string) string {
	return fmt.Sprintf("\n[decision]\nmodel = \"stub/one\"\ntimeout = %q\n[decision.providers.stub]\nurl = %q\nkey = %q\n", timeout, m.URL, Key)
}

// Fail has a fault answer in the model's place. Nil heals it.
func (m *Model) Fail(fault http.HandlerFunc) { m.fault.Store(&fault) }

// Hang is a fault that never answers.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// Respond returns a fault that answers with a status and a body.
func Respond(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func (m *Model) decide(w http.ResponseWriter, r *http.Request) {
	var request struct {
		State struct{ Message json.RawMessage }
	}
	if !read(w, r, &request) {
		return
	}
	m.Calls.Add(1)
	if fault := *m.fault.Load(); fault != nil {
		fault(w, r)
		return
	}
	reply, label := 0.02, "not_for_bot"
	switch text := string(request.State.Message); {
	case strings.Contains(text, "fact"):
		reply, label = 0.95, "quick_fact"
	case strings.Contains(text, "task"):
		reply, label = 0.95, "agent_team"
	}
	probabilities := map[string]float64{"quick_fact": 0.02, "agent_team": 0.02, "not_for_bot": 0.02}
	probabilities[label] = 0.96
	_ = json.NewEncoder(w).Encode(object{"model": "one", "answers": object{
		"reply": object{"type": "noul", "noul": reply},
		"route": object{"type": "choice", "choice": label, "confidence": 0.94, "probabilities": probabilities},
	}})
}

type object = map[string]any
