package webhook

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"gatebot/router"
)

func TestABodyWithNoAnswerGetsOneWarning(t *testing.T) {
	for body, fix := range map[string]string{
		`{"message":"Workflow was started"}`: "When Last Node Finishes", "Accepted": "Webhook response",
		`{"answer":"hush"}`: "answer with", `[{"ok":true}]`: "answer with",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
		var log strings.Builder
		agent := New(Config{URL: server.URL, Log: slog.New(slog.NewTextHandler(&log, nil))})
		for range 2 {
			if answer, err := agent.Answer(t.Context(), router.Turn{Messages: []router.Message{{}}}); answer != "" || err != nil {
				t.Errorf("%s: got %q, %v", body, answer, err)
			}
		}
		if got := log.String(); strings.Count(got, fix) != 1 || strings.Contains(got, "hush") {
			t.Errorf("%s: the log has %q", body, got)
		}
		server.Close()
	}
}
