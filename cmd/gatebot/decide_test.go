package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"gatebot/internal/testing/fake/fakesystemone"
)

const exampleQuestions = "../../examples/inbox-questions.json"

func deskWithModel(t *testing.T) *desk {
	model := fakesystemone.New(t, func(req fakesystemone.Request) fakesystemone.Opinion {
		switch state := string(req.State); {
		case strings.Contains(state, "cruise"):
			return fakesystemone.Opinion{Yes: 0.9, Pick: "other"}
		case strings.Contains(state, "срочно"):
			return fakesystemone.Opinion{Pick: "2"}
		case strings.Contains(state, "huge"):
			return fakesystemone.Status(http.StatusRequestEntityTooLarge)
		}
		return fakesystemone.Opinion{}
	})
	return newDesk(t, fmt.Sprintf("[decision]\nmodel = 'local/m'\nproviders.local.url = %q", model.URL))
}

func TestDecideBatch(t *testing.T) {
	d := deskWithModel(t)
	d.matches(d.run("decide", "-q", exampleQuestions, "../../examples/inbox.jsonl"), "^"+regexp.QuoteMeta(
		"1\tm1\tspam: 0% yes\tdesk: billing (100%)\trush: 0.0 of 2\n"+
			"2\tm2\tspam: 0% yes\tdesk: billing (100%)\trush: 2.0 of 2\n"+
			"3\tm3\tspam: 90% yes\tdesk: other (100%)\trush: 0.0 of 2\n")+"$")
}

func TestDecideGoesOnPastBadLines(t *testing.T) {
	d := deskWithModel(t)
	d.stdin = "\ufeff\"huge\"\r\n\r\n{\"id\": oops}\r\n{\"id\": 9007199254740993}"
	stdout, stderr, code := d.attempt("decide", "-q", exampleQuestions, "--json")
	d.matches(stdout, `^{"line":1,"status":"unavailable","cause":"unsupported-input","detail":".*413.*"}\n`+regexp.QuoteMeta(
		`{"line":3,"status":"error","detail":"not a JSON string, object or array"}`+"\n"+
			`{"line":4,"id":9007199254740993,"status":"ok","model":"m","answers":{`+
			`"desk":{"type":"choice","choice":"billing","probabilities":{"billing":1,"other":0,"support":0}},`+
			`"rush":{"type":"score","score":0,"probabilities":[1,0,0]},`+
			`"spam":{"type":"boolean","probability_true":0}}}`)+"\n$")
	d.matches(fmt.Sprint(code, " ", stderr), "^1 gatebot: 2 of 3 got no answer; line 1: unsupported-input")
}

func TestDecideShowsIDsAsText(t *testing.T) {
	d := deskWithModel(t)
	d.stdin = `{"id": "\u003c\u044f@mail\u003e \"1\""}` + "\n" + `{"id": 7}` + "\n" + `{"id": null}`
	d.matches(d.run("decide", "-q", exampleQuestions), "^1\t<я@mail> \"1\"\tspam.*\n2\t7\tspam.*\n3\tspam.*\n$")
}

func TestDecideInterruptedWhileLoadingIsNoUsageError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	args := deskWithoutModels(t).args("decide", "--model", "onnx/multilingual-minilm", "--state", "hello")
	if code := execute(ctx, args, strings.NewReader(""), io.Discard, io.Discard); code != 1 {
		t.Errorf("exited with %d", code)
	}
}

func TestDecideOneState(t *testing.T) {
	d := deskWithModel(t)
	d.stdin = "You have won\na cruise"
	for _, args := range [][]string{{"--state", d.stdin}, {"--state-file", "-"}, {"--state-file", d.save("mail.txt", d.stdin)}} {
		d.matches(d.run(append(args, "decide", "-q", exampleQuestions)...), "^1\tspam: 90% yes.*\n$")
	}
	d.matches(d.run("decide", "-q", exampleQuestions, "--text"), "^1\tspam: 0% yes.*\n2\tspam: 90% yes.*\n$")
	d.matches(d.run("decide", "--model", "builtin", "--state", "how far is the moon?"), `^1\treply: \d+% yes\troute: \w+ \(\d+%\)\n$`)
}

func TestDecideMistakes(t *testing.T) {
	d := deskWithModel(t)
	for want, args := range map[string][]string{
		"^2 .*q.json: line 1 is not valid JSON": {"-q", d.save("q.json", "{,}")},
		"^2 .*cannot read the questions":        {"-q", d.dir},
		"^2 .*name one with --model":            {"--model", ""},
		"^2 .*no such provider":                 {"--model", "kev/x"},
		"^2 .*not both":                         {"--state", "x", "states.jsonl"},
		"^2 .*30s at most":                      {"--timeout", "1m"},
		"^1 .*cannot read the states":           {"missing.jsonl"},
		"^1 .*the input is empty":               {"-"},
		"^1 .*choose a zero-shot":               {"-q", exampleQuestions, "--model", "builtin", "--state", "x"},
	} {
		_, stderr, code := d.attempt(append([]string{"decide"}, args...)...)
		d.matches(fmt.Sprint(code, " ", stderr), want)
	}
}
