package systemone

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"gatebot/decision"
)

// jevcompat returns a command of github.com/mandu5/jevcompat, whose mock is a
// server that this project did not write. .ci/jevcompat installs it.
func jevcompat(t *testing.T, args ...string) *exec.Cmd {
	path := os.Getenv("GATEBOT_JEVCOMPAT")
	if path == "" {
		t.Skip("run .ci/jevcompat")
	}
	return exec.CommandContext(t.Context(), path, args...)
}

// startMock returns the mock's URL.
func startMock(t *testing.T, args ...string) string {
	cmd := jevcompat(t, append([]string{"mock", "--host", "127.0.0.1", "--port", "0"}, args...)...)
	banner, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(banner); lines.Scan(); {
		if url := regexp.MustCompile(`http://\S+`).FindString(lines.Text()); url != "" {
			return url
		}
	}
	t.Fatal("the mock did not start")
	return ""
}

// demanding uses the freedoms that the mock's faults take away.
func demanding() decision.Request {
	req := everyType()
	req.State = json.RawMessage(`["Сервер лежит", {"for": "an hour"}]`)
	req.Questions[1].Options = append(req.Questions[1].Options, decision.Option{Label: "Ёлка", Description: []string{"Праздник"}})
	req.Questions = append(req.Questions, decision.Question{
		ID: "один вопрос", Type: decision.Boolean, Options: []decision.Option{{Label: "true", Description: "It is urgent"}},
	})
	many, levels := decision.Question{ID: "many", Type: decision.Choice}, decision.Question{ID: "levels", Type: decision.Score}
	for i := range 65 {
		many.Options = append(many.Options, decision.Option{Label: strings.Repeat("a", i+1), Description: "A run"})
	}
	levels.Options = many.Options[:6]
	req.Questions = append(req.Questions, many, levels)
	return req
}

func askMock(t *testing.T, c Config, req decision.Request) (decision.Result, decision.Cause) {
	result, err := decision.Guard(New(c), decision.GuardOptions{Remote: true}).Decide(t.Context(), req)
	if u, ok := errors.AsType[*decision.Unavailable](err); ok {
		return result, u.Cause
	} else if err != nil {
		t.Fatal(err)
	}
	return result, ""
}

func TestJevcompatAnswersAreReadRight(t *testing.T) {
	url, req := startMock(t, "--key", secret), demanding()
	got, cause := askMock(t, Config{URL: url, Key: secret}, req)
	if cause != "" || got.Usage.InputTokens == 0 {
		t.Fatalf("got %+v, %s", got, cause)
	}

	// The mock is deterministic, so a second call shows what it said.
	body, _ := encodeRequest(req)
	again, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, bytes.NewReader(body))
	again.Header = http.Header{"Authorization": {"Bearer " + secret}, "Content-Type": {"application/json"}}
	resp, err := http.DefaultClient.Do(again)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	var raw struct{ Answers map[string]map[string]any }
	if err := json.NewDecoder(resp.Body).Decode(&raw); err != nil {
		t.Fatal(err)
	}
	if p := got.Answers["reply"].ProbabilityTrue; p != raw.Answers["reply"]["noul"] {
		t.Errorf("reply is %v, and the mock said %v", p, raw.Answers["reply"])
	}
	for i, o := range req.Questions[1].Options {
		if p := got.Answers["desk"].Probabilities[i]; p != raw.Answers["desk"]["probabilities"].(map[string]any)[o.Label] {
			t.Errorf("%s is %v, and the mock said %v", o.Label, p, raw.Answers["desk"])
		}
	}
	var expected float64
	for level, p := range got.Answers["levels"].Probabilities {
		expected += float64(level) * p
	}
	if score := got.Answers["levels"].Score; math.Abs(score-expected) > 0.01 {
		t.Errorf("the score is %v, and its levels give %v", score, expected)
	}
}

func TestJevcompatRefusals(t *testing.T) {
	url, req := startMock(t, "--key", secret), everyType()
	req.Model = "no-such-model"
	for key, want := range map[string]decision.Cause{"": decision.Authentication, "wrong": decision.Authentication, secret: decision.UnsupportedInput} {
		if _, cause := askMock(t, Config{URL: url, Key: key}, req); cause != want {
			t.Errorf("with the key %q the cause is %q, want %q", key, cause, want)
		}
	}
}

// harmful lists the faults that must end in no decision. The rest must not cost one.
var harmful = map[decision.Cause]string{
	decision.Transport:      "wrong-route reject-jev-latest",
	decision.Authentication: "auth-x-api-key",
	decision.UnsupportedInput: "reject-array-state strict-ids string-only-text noul-two-sided noul-needs-instructions " +
		"no-null-description cap-64 cap-5-levels",
	decision.InvalidResponse: "xssi-200 first-question-only nfd-keys extra-answer boolean-type nan noul-range " +
		"choice-key-case score-keys-1-based",
}

func TestJevcompatFaults(t *testing.T) {
	list, err := jevcompat(t, "mock", "--list-faults").Output()
	if err != nil || len(list) == 0 {
		t.Fatalf("no faults are listed: %v", err)
	}
	want := map[string]decision.Cause{}
	for cause, faults := range harmful {
		for fault := range strings.FieldsSeq(faults) {
			want[fault] = cause
		}
	}
	for line := range strings.Lines(string(list)) {
		fault := strings.Fields(line)[0]
		t.Run(fault, func(t *testing.T) {
			key, args := "", []string{"--fault", fault}
			if fault != "auth-rejects-header" { // which shows that no key means no header
				key, args = secret, append(args, "--key", secret)
			}
			url := startMock(t, args...)
			if _, cause := askMock(t, Config{URL: url, Key: key}, demanding()); cause != want[fault] {
				t.Errorf("the cause is %q, want %q", cause, want[fault])
			}
		})
	}
}
