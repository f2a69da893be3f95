//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// An llm stands in for an assistant's language model. It speaks OpenAI's chat
// completions, and answers its nth call with answer(n) until told otherwise.
type llm struct {
	url string // ends in /v1

	mu      sync.Mutex
	calls   []string
	held    chan struct{}
	pieces  []string
	failing bool
}

// answer has no punctuation, which some assistants would escape.
func answer(n int) string { return fmt.Sprintf("Answer %d of the model", n) }

func newLLM(t *testing.T) *llm {
	m := &llm{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", m.complete)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.url = server.URL + "/v1"
	return m
}

// prompts returns the text of all messages in each call so far.
func (m *llm) prompts() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.calls)
}

// say sets the answer to the calls from now on. A stream takes a second for each piece.
func (m *llm) say(pieces ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pieces, m.failing = pieces, false
}

// fail has the calls from now on refused.
func (m *llm) fail() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failing = true
}

// hold keeps the model from answering until release is called.
func (m *llm) hold() (release func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	held := make(chan struct{})
	m.held = held
	return func() { close(held) }
}

func (m *llm) complete(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Stream   bool
		Messages []struct{ Content any } // a string, or a list of parts
	}
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var prompt strings.Builder
	for _, message := range call.Messages {
		fmt.Fprintln(&prompt, message.Content)
	}
	m.mu.Lock()
	m.calls = append(m.calls, prompt.String())
	pieces, held, failing := m.pieces, m.held, m.failing
	if pieces == nil {
		pieces = []string{answer(len(m.calls))}
	}
	m.mu.Unlock()
	if failing {
		http.Error(w, `{"error":{"message":"Incorrect API key provided","type":"invalid_request_error"}}`, http.StatusUnauthorized)
		return
	}
	if held != nil {
		select {
		case <-held:
		case <-r.Context().Done():
		}
	}

	const body = `{"id":"c","object":%q,"created":1,"model":"m","choices":[{"index":0,%s}]}`
	message := func(text string) string { return fmt.Sprintf(`{"role":"assistant","content":%q}`, text) }
	if !call.Stream {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, body, "chat.completion", `"finish_reason":"stop","message":`+message(strings.Join(pieces, "")))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	chunk := func(choice string) { fmt.Fprintf(w, "data: "+body+"\n\n", "chat.completion.chunk", choice) }
	for i, piece := range pieces {
		if i > 0 {
			_ = http.NewResponseController(w).Flush()
			time.Sleep(time.Second)
		}
		chunk(`"delta":` + message(piece))
	}
	chunk(`"delta":{},"finish_reason":"stop"`)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
