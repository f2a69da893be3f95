package providers

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/testing/fake/fakesystemone"
)

func configOf(t *testing.T, text string) *config.Config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func quietRegistry(t *testing.T) *Registry {
	r := New(slog.New(slog.DiscardHandler))
	t.Cleanup(r.Close)
	return r
}

// verdictUnder builds a gate from the config's text and judges one message.
func verdictUnder(t *testing.T, r *Registry, text string) gate.Verdict {
	t.Helper()
	cfg := configOf(t, text)
	g, err := r.Gate(t.Context(), cfg, Options{Wait: true})
	if err != nil {
		t.Fatal(err)
	}
	m := channels.Message{Text: "how many km is 12 miles?"}
	return g.Judge(t.Context(), gate.Input{Messages: []channels.Message{m}, Policy: cfg.Policy(m.Chat)})
}

func usingServer(url string) string {
	return "decision.timeout = '30s'\ndecision.model = 'kev/org/kev-4b'\ndecision.providers.kev.url = '" + url + "'\n"
}

func TestBuiltinIsTheDefault(t *testing.T) {
	if v := verdictUnder(t, quietRegistry(t), ""); v.Scores == nil || v.Scores.Model != "builtin" {
		t.Errorf("got %+v", v)
	}
}

func TestLocalServerGetsNoAmbientKey(t *testing.T) {
	t.Setenv("TYPESAFE_API_KEY", "ambient")
	server := fakesystemone.New(t, fakesystemone.Always(fakesystemone.Opinion{Yes: 0.01}))
	for _, name := range []string{"kev", "typesafe"} {
		if v := verdictUnder(t, quietRegistry(t), strings.NewReplacer("'kev", "'"+name, ".kev", "."+name).Replace(usingServer(server.URL))); v.Reason != gate.ReasonNoReplyNeeded {
			t.Errorf("got %+v", v)
		}
	}
	for _, req := range server.Requests() {
		if req.Header.Get("Authorization") != "" || req.Model != "org/kev-4b" {
			t.Errorf("the server got %+v", req)
		}
	}
}

func TestMissingKeyFailsOpen(t *testing.T) {
	t.Setenv("KEV_KEY", "")
	server := fakesystemone.New(t, fakesystemone.Always(fakesystemone.Opinion{}))
	v := verdictUnder(t, quietRegistry(t), usingServer(server.URL)+"decision.providers.kev.key = '${KEV_KEY}'")
	if v.Action != gate.Forward || v.Cause != decision.CredentialsUnavailable || !strings.Contains(v.Detail, "KEV_KEY") {
		t.Errorf("got %+v", v)
	}

	t.Setenv("TYPESAFE_API_KEY", "")
	s, err := quietRegistry(t).source(configOf(t, ""), "typesafe/jev-latest")
	if r, ok := s.provider.(refuser); err != nil || !ok || !strings.Contains(r.why.Detail, "TYPESAFE_API_KEY") {
		t.Errorf("got %+v, %v", s.provider, err)
	}
}

func TestCircuitOutlivesReloadButNotANewKey(t *testing.T) {
	server := fakesystemone.New(t, func(req fakesystemone.Request) fakesystemone.Opinion {
		if req.Header.Get("Authorization") != "Bearer right" {
			return fakesystemone.Status(http.StatusUnauthorized)
		}
		return fakesystemone.Opinion{Yes: 1}
	})
	r := quietRegistry(t)
	for _, step := range []struct {
		key  string
		want decision.Cause
	}{{"wrong", decision.Authentication}, {"wrong", decision.CircuitOpen}, {"right", ""}} {
		v := verdictUnder(t, r, usingServer(server.URL)+"decision.providers.kev.key = '"+step.key+"'")
		if v.Cause != step.want || !v.Passed() {
			t.Errorf("%+v: got %+v", step, v)
		}
	}
}

func TestFallbackIsLoadedToo(t *testing.T) {
	server := fakesystemone.New(t, fakesystemone.Always(fakesystemone.Status(http.StatusBadGateway)))
	v := verdictUnder(t, quietRegistry(t), usingServer(server.URL)+"decision.fallback = 'builtin'")
	if v.Scores == nil || v.Scores.Model != "builtin" {
		t.Errorf("got %+v", v)
	}
}

func TestRubricThatCannotBeAnsweredStopsStartUp(t *testing.T) {
	cfg := configOf(t, "decision.rubric.reply = 'Is it about cats?'")
	_, err := quietRegistry(t).Gate(t.Context(), cfg, Options{})
	if err == nil || !strings.Contains(err.Error(), "builtin cannot answer [decision.rubric]") {
		t.Errorf("got %v", err)
	}
}

// A slowModel takes a minute to load, and then says yes.
type slowModel struct {
	err           error
	loads, closes int
}

func (m *slowModel) source() source {
	return source{key: m, load: func(ctx context.Context) (loaded, error) {
		m.loads++
		select {
		case <-time.After(time.Minute):
		case <-ctx.Done():
			return loaded{}, ctx.Err()
		}
		return loaded{provider: m, fits: func(decision.Request) bool { return false }, close: func() error { m.closes++; return nil }}, m.err
	}}
}

func (m *slowModel) Decide(context.Context, decision.Request) (decision.Result, error) {
	return decision.Result{Model: "slow", Answers: map[string]decision.Answer{"q": {Type: decision.Boolean, ProbabilityTrue: 1}}}, nil
}

func expectCause(t *testing.T, m gate.Model, want decision.Cause) {
	t.Helper()
	_, err := m.Provider.Decide(t.Context(), decision.Request{
		Purpose: "test", Rubric: "1", Questions: []decision.Question{{ID: "q", Type: decision.Boolean}},
	})
	if u, _ := errors.AsType[*decision.Unavailable](err); (err == nil) != (want == "") || u != nil && u.Cause != want {
		t.Errorf("got %v, want the cause %q", err, want)
	}
}

func TestSlowModelLoadsOnceInTheBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, slow := quietRegistry(t), &slowModel{}
		first, _ := r.open(t.Context(), "slow", slow.source(), false)
		expectCause(t, first, decision.Loading)
		fitsEarly := first.Fits(decision.Request{})

		second, _ := r.open(t.Context(), "slow", slow.source(), true)
		expectCause(t, first, "")
		expectCause(t, second, "")
		if !fitsEarly || first.Fits(decision.Request{}) {
			t.Error("Fits is not the model's own once, and only once, it is loaded")
		}

		r.Close()
		expectCause(t, first, decision.Transport)
		if slow.loads != 1 || slow.closes != 1 {
			t.Errorf("loaded %d times and closed %d", slow.loads, slow.closes)
		}
	})
}

func TestReloadFreesOnlyWhatIsNoLongerNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, kept := quietRegistry(t), &slowModel{}
		dropped, _ := r.open(t.Context(), "dropped", new(slowModel).source(), true)
		_, _ = r.open(t.Context(), "kept", kept.source(), true)
		if _, err := r.Gate(t.Context(), configOf(t, ""), Options{}); err != nil {
			t.Fatal(err)
		}
		again, _ := r.open(t.Context(), "kept", kept.source(), true)

		time.Sleep(decision.MaxTimeout)
		expectCause(t, dropped, "")
		time.Sleep(grace)
		expectCause(t, dropped, decision.Transport)
		expectCause(t, again, "")
	})
}

func TestFailedLoadIsLoggedAndTriedAgainOnReload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		r, slow := New(slog.New(slog.NewTextHandler(&log, nil))), &slowModel{err: errors.New("download it first")}
		defer r.Close()
		m, err := r.open(t.Context(), "slow", slow.source(), true)
		if err != nil || !strings.Contains(log.String(), "download it first") {
			t.Fatalf("got %v and the log %q", err, &log)
		}
		expectCause(t, m, decision.Transport)

		slow.err = nil
		m, _ = r.open(t.Context(), "slow", slow.source(), true)
		expectCause(t, m, "")
	})
}

func TestPanicWhileLoadingFailsOpen(t *testing.T) {
	broken := source{key: "broken", load: func(context.Context) (loaded, error) { panic("corrupt") }}
	m, _ := quietRegistry(t).open(t.Context(), "broken", broken, true)
	expectCause(t, m, decision.Panic)
}

func TestWaitingAndLoadingCanBeCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := quietRegistry(t), time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := r.open(ctx, "slow", new(slowModel).source(), true)
		r.Close()
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}
