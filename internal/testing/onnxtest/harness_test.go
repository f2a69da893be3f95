//go:build onnx

package onnxtest

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/model/providers"
	"gatebot/internal/model/scene"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
	"gatebot/internal/onnx/catalog"
)

const (
	tunedID   = "gate-minilm"
	encoderID = "multilingual-minilm"
	nliID     = "mdeberta-v3-nli"
)

var store = catalog.NewStore(os.Getenv("GATEBOT_TEST_MODELS"), "")

// modelIDs lists the models under test. Not every mirror has the NLI model.
func modelIDs() []string {
	if os.Getenv("GATEBOT_TEST_WITHOUT_NLI") != "" {
		return []string{tunedID, encoderID}
	}
	return []string{tunedID, encoderID, nliID}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// downloaded returns a model's folder and the path of the runtime, which it loads.
func downloaded(t testing.TB, id string) (dir, library string) {
	t.Helper()
	if !slices.Contains(modelIDs(), id) {
		t.Skip(id + " could not be downloaded")
	}
	m, err := store.Model(id)
	check(t, err)
	runtime, err := store.Check(m)
	check(t, err)
	return m.Dir, runtime.Path
}

// openGate builds the gate as the daemon does, with one thread.
func openGate(t testing.TB, id string) (*gate.Gate, *config.Config) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	settings := "[decision]\nmodel = 'onnx/" + id + "'\ntimeout = '30s'\n[decision.onnx]\nthreads = 1\ndir = '" + store.Dir + "'\n"
	check(t, os.WriteFile(path, []byte(settings), 0o600))
	cfg, err := config.Load(path)
	check(t, err)
	cfg, err = cfg.Offline(nil, nil)
	check(t, err)
	models := providers.New(slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})))
	t.Cleanup(models.Close)
	g, err := models.Gate(t.Context(), cfg, providers.Options{Wait: true, AlwaysAsk: true})
	check(t, err)
	return g, cfg
}

// judged replays an English and a Russian chat, and returns the first n steps of
// each that the model answered.
func judged(t testing.TB, g *gate.Gate, cfg *config.Config, n int) (steps []replay.Step) {
	t.Helper()
	for i, name := range []string{"en-1", "ru-1"} {
		records := transcript.ReadFile("../../model/data/chats/"+name+".jsonl", transcript.Assistant{})
		for step, err := range replay.New(g, func(c channels.Chat) gate.Policy { return cfg.Policy(c) }).Run(t.Context(), records) {
			check(t, err)
			if step.Verdict.Scores != nil && len(step.Input.Messages) == 1 {
				steps = append(steps, step)
			}
			if len(steps) == (i+1)*n {
				break
			}
		}
	}
	if len(steps) != 2*n {
		t.Fatalf("the model answered %d messages, want %d", len(steps), 2*n)
	}
	return steps
}

// sceneOf is the state that the gate builds for a step.
func sceneOf(step replay.Step) *scene.Scene {
	var earlier []*channels.Message
	for _, e := range step.Input.History {
		earlier = append(earlier, &e.Message)
	}
	return scene.New(step.Input.Messages[0], earlier, step.Input.Policy.Names)
}

// python starts a script of reference/, and returns a function that sends it one
// line of JSON and reads one back.
func python[Answer any](t testing.TB, script string, args ...string) func(request any) Answer {
	t.Helper()
	cmd := pythonCommand(t, script, args...)
	in, err := cmd.StdinPipe()
	check(t, err)
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = in.Close()
		_ = cmd.Wait()
	})
	requests, answers := json.NewEncoder(in), json.NewDecoder(out)
	return func(request any) (answer Answer) {
		t.Helper()
		check(t, requests.Encode(request))
		check(t, answers.Decode(&answer))
		return answer
	}
}

func pythonCommand(t testing.TB, script string, args ...string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("GATEBOT_TEST_PYTHON"), "python3"), append([]string{"reference/" + script}, args...)...)
	cmd.Env = append(os.Environ(), "ORT_DISABLE_TELEMETRY=1", "HF_HUB_DISABLE_TELEMETRY=1", "HF_HUB_DISABLE_PROGRESS_BARS=1",
		"TOKENIZERS_PARALLELISM=false", "OMP_NUM_THREADS=1", "PYTHONUTF8=1")
	cmd.Stderr = t.Output()
	return cmd
}

// published returns the publisher's own copy of a model, for PyTorch to load.
func published(t testing.TB, id string) string {
	t.Helper()
	root := os.Getenv("GATEBOT_TEST_PUBLISHED")
	if root == "" {
		t.Skip("this needs PyTorch; run .ci/onnx torch, or .ci/onnx bench")
	}
	return filepath.Join(root, id)
}
