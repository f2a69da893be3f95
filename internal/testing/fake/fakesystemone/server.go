// Package fakesystemone is a local System One server for tests.
package fakesystemone

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// A Request is one call as the server got it.
type Request struct {
	Header    http.Header `json:"-"`
	Model     string
	State     json.RawMessage
	Questions map[string]struct {
		Type     string
		Criteria json.RawMessage
	}
}

// An Opinion is what the server thinks of one state.
type Opinion struct {
	// Yes answers every boolean.
	Yes float64
	// Pick is the label or level that gets the probability. A question
	// without it gets its first in alphabetical order.
	Pick string
	// Doubt is what each other option gets, at the expense of Pick.
	Doubt float64
	// Fault, if set, answers in the server's place.
	Fault http.HandlerFunc
}

// A Server answers as its judge says.
type Server struct {
	// URL is the whole endpoint.
	URL string

	judge    func(Request) Opinion
	mu       sync.Mutex
	requests []Request
}

// New starts a server that stops with the test. judge may be called concurrently.
func New(t testing.TB, judge func(Request) Opinion) *Server {
	s := &Server{judge: judge}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/systemone", s.serve)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1/systemone"
	return s
}

// Always returns a judge that never changes its mind.
func Always(o Opinion) func(Request) Opinion { return func(Request) Opinion { return o } }

// Status returns an opinion that is an HTTP error.
func Status(code int) Opinion {
	return Opinion{Fault: func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }}
}

// Hang is a Fault that lasts until the caller gives up.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// Requests returns the calls so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	req := Request{Header: r.Header}
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, req)
	s.mu.Unlock()

	o := s.judge(req)
	if o.Fault != nil {
		o.Fault(w, r)
		return
	}
	answers := map[string]any{}
	for id, q := range req.Questions {
		answers[id] = o.answer(q.Type, q.Criteria)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"model": req.Model, "answers": answers}) // the caller may be gone
}

func (o Opinion) answer(kind string, criteria json.RawMessage) map[string]any {
	if kind == "noul" {
		return map[string]any{"type": kind, "noul": o.Yes}
	}
	var levels []any
	options := map[string]any{}
	if json.Unmarshal(criteria, &options) != nil && json.Unmarshal(criteria, &levels) == nil {
		for i := range levels {
			options[strconv.Itoa(i)] = nil
		}
	}
	pick := o.Pick
	if _, offered := options[pick]; !offered {
		pick = slices.Min(slices.Collect(maps.Keys(options)))
	}
	for label := range options {
		options[label] = o.Doubt
	}
	options[pick] = 1 - o.Doubt*float64(len(options)-1)
	answer := map[string]any{"type": kind, "probabilities": options, kind: pick}
	if kind == "score" {
		answer[kind] = json.Number(pick)
	}
	return answer
}
