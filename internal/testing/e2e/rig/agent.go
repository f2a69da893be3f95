package rig

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

// Key is the key of every stand-in agent and model.
const Key = "sk-test-never-logged"

// An Agent is an HTTP agent of either kind.
type Agent struct {
	Responder
	URL string
	// Status, if set, is the error that it answers with.
	Status atomic.Int32
}

// NewAgent starts an agent.
func NewAgent(t testing.TB) *Agent {
	a := &Agent{Responder: Responder{t: t}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /hook", a.webhook)
	mux.HandleFunc("POST /v1/chat/completions", a.completion)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch status := int(a.Status.Load()); {
		case r.Header.Get("Authorization") != "Bearer "+Key:
			w.WriteHeader(http.StatusUnauthorized)
		case status != 0:
			w.WriteHeader(status)
		default:
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	a.URL = server.URL
	return a
}

// Config returns its section of config.toml as a webhook.
func (a *Agent) Config(name string) string {
	return fmt.Sprintf("\n[agents.%s]\nkind = \"webhook\"\nurl = %q\nkey = %q\n", name, a.URL+"/hook", Key)
}

// OpenAIConfig returns its section as an openai agent. A Wake's one message is
// then the whole prompt.
func (a *Agent) OpenAIConfig(name string) string {
	return fmt.Sprintf("\n[agents.%s]\nkind = \"openai\"\nurl = %q\nkey = %q\n", name, a.URL+"/v1", Key)
}

type turnMessage struct {
	ID, Text, Transcript string
	Time                 time.Time
	Sender               struct{ Name string }
	Media                []struct{ Data []byte }
}

func (a *Agent) webhook(w http.ResponseWriter, r *http.Request) {
	var turn struct {
		ID                string
		Addressed         bool
		Messages, Context []turnMessage
	}
	if read(w, r, &turn) {
		wake := Wake{Key: turn.ID, Addressed: turn.Addressed, Messages: heard(turn.Messages), Context: heard(turn.Context)}
		_ = json.NewEncoder(w).Encode(map[string]string{"text": a.think(r.Context(), wake)})
	}
}

func heard(messages []turnMessage) (list []Heard) {
	for _, m := range messages {
		h := Heard{ID: m.ID, Author: m.Sender.Name, Text: m.Text + m.Transcript, Time: m.Time, Media: len(m.Media)}
		if h.Media > 0 {
			h.Data = m.Media[0].Data
		}
		list = append(list, h)
	}
	return list
}

func (a *Agent) completion(w http.ResponseWriter, r *http.Request) {
	var request struct{ Messages []struct{ Content any } }
	if read(w, r, &request) {
		wake := Wake{Key: r.Header.Get("Idempotency-Key"), Messages: []Heard{{Text: fmt.Sprint(request.Messages)}}}
		answer, _ := json.Marshal(a.think(r.Context(), wake))
		fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant","content":%s}}]}`, answer)
	}
}

// read takes the whole body, since only then does a request's context end with its connection.
func read(w http.ResponseWriter, r *http.Request, into any) bool {
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, into) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return false
	}
	return true
}
