package router_test

import (
	"context"
	"strings"
	"testing"

	"gatebot/router"
)

type agent func() string

func (a agent) Answer(context.Context, router.Turn) (string, error) { return a(), nil }

func ask(t *testing.T, name string, a agent) (string, error) {
	return router.New(map[string]router.Agent{"main": a}).Answer(t.Context(), router.Turn{Agent: name})
}

func TestSilence(t *testing.T) {
	for answer, want := range map[string]string{
		"": "", " \n\u200b": "", "NO_REPLY": "", "**no_reply**.": "", "No response from OpenClaw.": "",
		"NO_REPLY is a token": "NO_REPLY is a token", " ok\n": "ok", "...": "...",
	} {
		if got, err := ask(t, "main", func() string { return answer }); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", answer, got, err, want)
		}
	}
}

func TestAMissingAgentAndAPanicAreErrors(t *testing.T) {
	if _, err := ask(t, "gone", nil); err == nil || !strings.Contains(err.Error(), "gone") {
		t.Errorf("a missing agent: %v", err)
	}
	if _, err := ask(t, "main", func() string { panic("chat text") }); err == nil || strings.Contains(err.Error(), "chat text") {
		t.Errorf("a panic: %v", err)
	}
}
