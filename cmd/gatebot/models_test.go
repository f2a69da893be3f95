package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"gatebot/internal/onnx/ort"
)

// deskWithoutModels names a runtime that is not there, so that nothing is ever fetched.
func deskWithoutModels(t *testing.T) *desk {
	dir := t.TempDir()
	return newDesk(t, fmt.Sprintf("[decision.onnx]\ndir = %q\nruntime = %q", dir, filepath.Join(dir, "absent.so")))
}

func TestModelsList(t *testing.T) {
	d := deskWithoutModels(t)
	d.matches(d.run("models", "list"), `gate-minilm .* not downloaded, recommended\n`)
	var recommended []string
	for line := range strings.Lines(d.run("models", "list", "--json")) {
		var m map[string]any
		if err := json.Unmarshal([]byte(line), &m); err != nil || m["downloaded"] != false {
			t.Fatalf("%s: %v", line, err)
		}
		if m["recommended"] == true {
			recommended = append(recommended, fmt.Sprint(m["id"]))
		}
	}
	if len(recommended) != 1 {
		t.Errorf("recommended: %v", recommended)
	}
}

// fixOr is what an error should advise, unless this build has no cgo.
func fixOr(fix string) string {
	if !ort.Supported {
		return "CGO_ENABLED=1"
	}
	return fix
}

func TestModelsMistakes(t *testing.T) {
	d := deskWithoutModels(t)
	for _, c := range []struct {
		command string
		code    int
		want    string
	}{
		{"models fetch", 2, "unknown command"},
		{"models download", 2, "name one model"},
		{"models download minilm", 2, "use gate-minilm"},
		{"models download runtime --runtime-from apt", 2, "pip, npm, release"},
		{"models download multilingual-minilm", 1, fixOr("correct decision.onnx.runtime")},
		{"models probe minilm", 2, "use gate-minilm"},
		{"models probe onnx/mdeberta-v3-nli", 1, fixOr("`gatebot models download mdeberta-v3-nli`")},
		{"models probe ./no-such-folder", 1, fixOr("no folder .*no-such-folder")},
		{"try --model onnx/minilm hello", 2, "use gate-minilm"},
	} {
		stdout, stderr, code := d.attempt(strings.Fields(c.command)...)
		if d.matches(stderr, c.want); code != c.code || stdout != "" {
			t.Errorf("%s: exited with %d, and wrote %q", c.command, code, stdout)
		}
	}
}

func TestAMissingModelFailsOpen(t *testing.T) {
	d := deskWithoutModels(t)
	stdout, stderr, _ := d.attempt("try", "--json", "--model", "onnx/multilingual-minilm", "lol")
	d.matches(stdout, `"action":"forward","reason":"unavailable"`)
	d.matches(stderr, fixOr("`gatebot models download multilingual-minilm`"))
}
