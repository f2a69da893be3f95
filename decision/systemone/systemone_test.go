package systemone

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gatebot/decision"
)

const secret = "s3cret"

func everyType() decision.Request {
	return decision.Request{
		Model: "jev-latest", Purpose: "test", Rubric: "1",
		State: json.RawMessage(`{"z": "<b>12 миль</b> & more", "a": 1}`),
		Questions: []decision.Question{
			{ID: "reply", Type: decision.Boolean, Instructions: "Reply?", Options: []decision.Option{
				{Label: "true", Description: "It asks"}, {Label: "false", Description: "Chatter"},
			}},
			{ID: "desk", Type: decision.Choice, Instructions: "Who?", Options: []decision.Option{
				{Label: "team", Description: "Work > 1 step"}, {Label: "fact"},
			}},
			{ID: "rush", Type: decision.Score, Instructions: "How urgent?", Options: []decision.Option{
				{Description: "Can wait"}, {Description: "Now"},
			}},
		},
	}
}

const soundAnswer = `{"model":"jev-1.13.0","usage":{"input_tokens":310,"output_tokens":40.0,"cost":0.1},"latency_ms":9,"answers":{
	"rush":{"type":"score","score":0.2,"legend":{"0":"Can wait","1":"Now"},"probabilities":{"1":0.2,"0":0.8}},
	"desk":{"type":"choice","choice":"fact","confidence":0.85,"probabilities":{"fact":0.9,"team":0.1}},
	"reply":{"type":"noul","noul":0}}}`

// call asks a server that has the secret in its key and its URL.
func call(ctx context.Context, t *testing.T, handler http.HandlerFunc) (decision.Result, *decision.Unavailable) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	client := New(Config{URL: server.URL + "/" + secret + "?key=" + secret, Key: secret})
	result, err := decision.Guard(client, decision.GuardOptions{Remote: true}).Decide(ctx, everyType())
	u, ok := errors.AsType[*decision.Unavailable](err)
	if err != nil && (!ok || strings.Contains(err.Error(), secret)) {
		t.Fatalf("the error is no outcome, or holds the secret: %v", err)
	}
	return result, u
}

func answering(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func TestRoundTrip(t *testing.T) {
	got, failure := call(t.Context(), t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		want := `{"model":"jev-latest","state":{"z":"<b>12 миль</b> & more","a":1},"questions":{` +
			`"reply":{"type":"noul","instructions":"Reply?","criteria":{"true":"It asks","false":"Chatter"}},` +
			`"desk":{"type":"choice","instructions":"Who?","criteria":{"team":"Work > 1 step","fact":null}},` +
			`"rush":{"type":"score","instructions":"How urgent?","criteria":["Can wait","Now"]}}}` + "\n"
		if diff := cmp.Diff(want, string(body)); diff != "" {
			t.Errorf("request (-want +got):\n%s", diff)
		}
		if r.Header.Get("Authorization") != "Bearer "+secret || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("headers: %v", r.Header)
		}
		answering(soundAnswer)(w, r)
	})
	want := decision.Result{Model: "jev-1.13.0", Usage: decision.Usage{InputTokens: 310, OutputTokens: 40}, Answers: map[string]decision.Answer{
		"reply": {Type: decision.Boolean},
		"desk":  {Type: decision.Choice, Choice: "fact", Probabilities: []float64{0.1, 0.9}, Confidence: new(0.85)},
		"rush":  {Type: decision.Score, Score: 0.2, Probabilities: []float64{0.8, 0.2}},
	}}
	if diff := cmp.Diff(want, got); failure != nil || diff != "" {
		t.Errorf("%v\n%s", failure, diff)
	}
}

func TestNullsThatServersRefuseAreNotSent(t *testing.T) {
	got, err := encodeRequest(decision.Request{Model: "m", Questions: []decision.Question{
		{ID: "a", Type: decision.Boolean},
		{ID: "b", Type: decision.Score, Options: []decision.Option{{Label: "low"}, {Description: json.RawMessage("null")}}},
	}})
	want := `{"model":"m","state":"","questions":{"a":{"type":"noul"},"b":{"type":"score","criteria":["low","1"]}}}` + "\n"
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestMalformedAnswers(t *testing.T) {
	swap := func(from, to string) string { return strings.Replace(soundAnswer, from, to, 1) }
	for name, body := range map[string]string{
		"empty":            "",
		"page":             "<html>" + secret,
		"error with a 200": `{"error":"` + secret + `"}`,
		"cut short":        soundAnswer[:100],
		"too large":        soundAnswer + strings.Repeat(" ", maxResponse),
		"no noul":          swap(`,"noul":0`, ``),
		"null noul":        swap(`"noul":0`, `"noul":null`),
		"noul in quotes":   swap(`"noul":0`, `"noul":"`+secret+`"`),
		"percent":          swap(`"noul":0`, `"noul":97`),
		"other type":       swap(`"type":"noul"`, `"type":"score"`),
		"other id":         swap(`"reply"`, `"`+secret+`"`),
		"extra answer":     swap(`"reply"`, `"more":{},"reply"`),
		"no score":         swap(`"score":0.2,`, ``),
		"levels from one":  swap(`"0":0.8`, `"2":0.8`),
		"null probability": swap(`"team":0.1`, `"team":null`),
		"extra option":     swap(`"team":0.1`, `"team":0.1,"`+secret+`":0`),
		"other choice":     swap(`"choice":"fact"`, `"choice":"`+secret+`"`),
	} {
		t.Run(name, func(t *testing.T) {
			if _, u := call(t.Context(), t, answering(body)); u == nil || u.Cause != decision.InvalidResponse {
				t.Errorf("got %v", u)
			}
		})
	}
}

func TestStatuses(t *testing.T) {
	for cause, statuses := range map[decision.Cause][]int{
		decision.UnsupportedInput: {400, 413, 422},
		decision.Authentication:   {401, 403},
		decision.RateLimited:      {429},
		decision.Transport:        {302, 307, 402, 404, 500, 503, 529},
	} {
		for _, status := range statuses {
			calls := 0
			_, u := call(t.Context(), t, func(w http.ResponseWriter, _ *http.Request) {
				calls++
				w.Header().Set("Location", "/elsewhere")
				http.Error(w, secret, status)
			})
			if u == nil || u.Cause != cause || calls != 1 {
				t.Errorf("%d: got %v after %d calls, want %s after one", status, u, calls, cause)
			}
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for _, c := range []struct {
		ms, plain string
		want      time.Duration
	}{
		{"", "", 0},
		{"", "7", 7 * time.Second},
		{"1500", "7", 1500 * time.Millisecond},
		{"soon", "0.5", 500 * time.Millisecond},
		{"NaN", "-1", 0},
		{"", "1e300", longestPause},
		{"", "Sun, 06 Nov 1994 08:49:37 GMT", 0},
		{"", "Fri, 01 Jan 2100 00:00:00 GMT", longestPause},
	} {
		_, u := call(t.Context(), t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After-Ms", c.ms)
			w.Header().Set("Retry-After", c.plain)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		if u.RetryAfter != c.want {
			t.Errorf("%+v: got %v", c, u.RetryAfter)
		}
	}
}

func TestBrokenConnections(t *testing.T) {
	_, u := call(t.Context(), t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if u == nil || u.Cause != decision.Transport {
		t.Errorf("a dropped connection: %v", u)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, u = call(ctx, t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	if u == nil || u.Cause != decision.Deadline {
		t.Errorf("a body that never comes: %v", u)
	}
}

func TestLocalServerGetsNoProxy(t *testing.T) {
	for url, want := range map[string]bool{
		"http://127.0.0.1:8009/v1/systemone": false, "http://LOCALHOST/": false, "http://[::1]/": false, "http://0.0.0.0:8000/": false,
		"https://models.example/v1/systemone": true,
	} {
		if got := New(Config{URL: url}).http.Transport.(*http.Transport).Proxy != nil; got != want {
			t.Errorf("%s: uses the environment's proxy: %v", url, got)
		}
	}
}

func FuzzDecodeResult(f *testing.F) {
	f.Add(soundAnswer)
	questions := everyType().Questions
	f.Fuzz(func(t *testing.T, body string) {
		result, err := decodeResult([]byte(body), questions)
		if err == nil && (len(result.Answers) != 3 || len(result.Answers["desk"].Probabilities) != 2) {
			t.Errorf("accepted %+v", result)
		}
	})
}
