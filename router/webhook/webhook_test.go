package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"gatebot/router"
)

func TestTheRequestIsAsDocumentedAndSigned(t *testing.T) {
	doc, err := os.ReadFile("../../docs/agents.md")
	if err != nil {
		t.Fatal(err)
	}
	var want any
	if err := json.Unmarshal(regexp.MustCompile("(?s)```json\n(.*?)```").FindSubmatch(doc)[1], &want); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var got any
		_ = json.Unmarshal(body, &got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the body (-documented +sent):\n%s", diff)
		}
		mac := hmac.New(sha256.New, []byte("hush"))
		mac.Write(body)
		if signature := r.Header.Get("X-Gatebot-Signature"); signature != fmt.Sprintf("sha256=%x", mac.Sum(nil)) {
			t.Errorf("the signature is %q", signature)
		}
		fmt.Fprint(w, `{"text":"Booked."}`)
	}))
	defer server.Close()

	at := time.Date(2026, 3, 2, 9, 21, 45, 0, time.UTC)
	answer, err := New(Config{URL: server.URL, Secret: "hush"}).Answer(t.Context(), router.Turn{
		Key: "N4QF7HZK2W5XRBTC3LMD6YVJAE", Agent: "main", Chat: router.Chat{Key: "telegram:-1001234567890", Platform: "telegram", Title: "Family"},
		Guess: true, Reason: "needs-reply", Label: "agent_team",
		Messages: []router.Message{{ID: "42", Time: at, Sender: router.Sender{ID: "101", Name: "Lera"}, Text: "book a table for four", Agent: "main"}},
		Unseen:   []router.Message{{ID: "41", Time: at.Add(-time.Minute), Sender: router.Sender{ID: "102", Name: "Boris"}, Text: "Friday at seven works"}},
	})
	if answer != "Booked." || err != nil {
		t.Errorf("got %q, %v", answer, err)
	}
}

func TestASlowWebhookNamesItsTimeout(t *testing.T) {
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer server.Close()
	defer close(release)
	_, err := New(Config{URL: server.URL + "/hush", Timeout: time.Millisecond}).Answer(t.Context(), router.Turn{Messages: []router.Message{{}}})
	if text := fmt.Sprint(err); !strings.Contains(text, "raise the agent's timeout") || strings.Contains(text, "hush") {
		t.Error(err)
	}
}

var answers = map[string]string{
	"": "", "{}": "", "[]": "", `{"text":"","error":null}`: "", `{"text":null}`: "",
	`{"error":"boom"}`: "error", `[{"output":"a"},{"output":"b"}]`: "a\n\nb",
	"plain text": "plain text", "42": "42", "[a link](x)": "[a link](x)", `"quoted"`: "quoted",
	`{"text":"a"}`: "a", "\ufeff{\"reply\":\"b\"}\r\n": "b", `[{"output":"c"}]`: "c",
	`{"text":1}`: "error", `{"text":"cut`: "error", "<!DOCTYPE html>": "error", "\xff": "error",
}

func TestAnswers(t *testing.T) {
	for body, want := range answers {
		got, err := readAnswer([]byte(body))
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%q: got %q, %v; want %q", body, got, err, want)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	for body := range answers {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if answer, _ := readAnswer(body); !utf8.ValidString(answer) {
			t.Errorf("%q is not UTF-8", answer)
		}
	})
}
