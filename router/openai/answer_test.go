package openai_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gatebot/router"
	"gatebot/router/openai"
)

func TestNoFailurePassesForSilence(t *testing.T) {
	choice := func(fields string) string { return `{"choices":[{` + fields + `}]}` }
	for body, cause := range map[string]string{
		choice(`"finish_reason":"length","message":{"content":"","reasoning_content":"hush"}`): "ran out of tokens",
		choice(`"finish_reason":"length","message":{"content":"<think>hush</think>\n"}`):       "ran out of tokens",
		choice(`"finish_reason":"stop","message":{"content":"<think>hush"}`):                   "reasoning",
		choice(`"finish_reason":"content_filter","message":{"content":null}`):                  "content_filter",
		choice(`"finish_reason":"content_filter"`):                                             "content_filter",
		choice(`"finish_reason":"tool_calls","message":{}`):                                    "tool_calls",
		choice(`"finish_reason":"stop","message":{"tool_calls":[{"id":"hush"}]}`):              "tool_calls",
		choice(`"finish_reason":"error","message":{"content":"API call failed: hush"}`):        "broke off",
		choice(`"message":{"content":null,"refusal":"hush"}`):                                  "refusal",
		choice(`"message":{"content":[{"type":"refusal","refusal":"hush"}]}`):                  "refusal",
		choice(`"message":{"content":[{"type":"audio"}]}`):                                     "neither text nor pictures",
		choice(`"message":{"content":""},"error":{"code":502,"message":"hush"}`):               "502",
		choice(`"finish_reason":"tool_use","message":{}`):                                      "a tool",
		choice(`"finish_reason":"hush","message":{"content":""}`):                              "unknown finish_reason",
		`{"error":{"message":"Rate limit reached for hush. Upgrade at /settings/billing"}}`:    "rate limit",
		choice(`"text":"hush"`): "not a chat completion",
		`{"error":{"message":"hush","code":"insufficient_quota"}}`:              "quota",
		`{"error":"hush is overloaded","choices":[{"message":{"content":""}}]}`: "overloaded",
	} {
		_, got, err := call(t, openai.Config{}, newTurn(), http.StatusOK, body)
		if text := fmt.Sprint(err); got != "" || !strings.Contains(text, cause) || strings.Contains(text, "hush") {
			t.Errorf("%s: got %q, %v; want an error about %q", body, got, err, cause)
		}
	}
}

func TestPicturesInPartsAreKept(t *testing.T) {
	const picture = `{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}`
	_, answer, err := call(t, openai.Config{}, newTurn(), http.StatusOK,
		`{"error":null,"choices":[{"message":{"content":[{"type":"text","text":"Two:"},`+picture+`],"images":[`+picture+`]}}]}`)
	if text, pictures := router.Pictures(answer); text != "Two:" || len(pictures) != 2 || err != nil {
		t.Errorf("got %q, %v", answer, err)
	}
}

func TestManyContentPartsTakeLinearMemory(t *testing.T) {
	const parts = 50_000
	body := `{"choices":[{"message":{"content":[` + strings.Repeat(`{"type":"text","text":"word "},`, parts-1) + `{"type":"text","text":"word "}]}}]}`
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, answer, err := call(t, openai.Config{}, newTurn(), http.StatusOK, body)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; answer != strings.Repeat("word ", parts) || used > 100*uint64(len(body)) {
		t.Errorf("%d bytes allocated for a body of %d; the answer has %d (%v)", used, len(body), len(answer), err)
	}
}

// askWithin asks a server that refuses a request over limit bytes, and returns the requests.
func askWithin(t *testing.T, limit, status int, refusal string, turn router.Turn) (requests, keys []string, err error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests, keys = append(requests, string(body)), append(keys, r.Header.Get("Idempotency-Key"))
		if len(body) > limit {
			w.WriteHeader(status)
			fmt.Fprint(w, refusal)
			return
		}
		fmt.Fprint(w, `{"choices":[{"message":{"content":"Booked."}}]}`)
	}))
	_, err = openai.New(openai.Config{URL: server.URL}).Answer(t.Context(), turn)
	server.Close()
	return requests, keys, err
}

func longTurn() router.Turn {
	turn := newTurn()
	turn.Seen = slices.Repeat([]router.Message{line("Boris", strings.Repeat("word ", 800))}, 49)
	turn.Unseen = []router.Message{line("Boris", "Friday at seven")}
	return turn
}

func TestHistoryHasABudget(t *testing.T) {
	requests, _, err := askWithin(t, 52_000, http.StatusBadRequest, "", longTurn())
	if err != nil || len(requests[0]) < 45_000 || !strings.Contains(requests[0], "Friday at seven") {
		t.Errorf("the request has %d bytes: %v", len(requests[0]), err)
	}
}

func TestARefusalForLengthIsTriedWithLess(t *testing.T) {
	for refusal, status := range map[string]int{
		`{"error":{"code":"context_length_exceeded"}}`:                                400,
		`{"error":{"message":"the request exceeds the available context size"}}`:      400,
		`{"error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}`:  500,
		`{"error":{"message":"This model's maximum context length is 4096 tokens."}}`: 200,
		`{"error":{"message":"Range of input length should be [1, 30720]"}}`:          400,
		`{"error":{"message":"Input tokens exceed the configured limit"}}`:            400,
		`{"error":"inputs must have less than 4096 tokens. Given: 9000"}`:             422,
		`<html>`: 413,
	} {
		requests, keys, err := askWithin(t, 6000, status, refusal, longTurn())
		last := requests[len(requests)-1]
		if err != nil || len(slices.Compact(keys)) != 3 || !strings.Contains(last, "Friday at seven") || !strings.Contains(last, "book it") {
			t.Errorf("%s: %v after the calls %q", refusal, err, keys)
		}
	}
	requests, _, err := askWithin(t, 0, 400, "context length exceeded", longTurn())
	if len(requests) != 4 || strings.Contains(requests[3], "Boris") || !strings.Contains(fmt.Sprint(err), "context length") {
		t.Errorf("a request that never fits: %v after %d calls", err, len(requests))
	}
	if requests, _, _ := askWithin(t, 0, 400, "unknown field", longTurn()); len(requests) != 1 {
		t.Errorf("another refusal was tried %d times", len(requests))
	}
}
