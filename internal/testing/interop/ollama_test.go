//go:build interop

package interop

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

// The model is too small for its words to be worth checking.
func TestOllama(t *testing.T) {
	ollama, url := startOllama(t, "small")
	g := newTelegramGroup(t, fmt.Sprintf("[agents.main]\nkind = \"openai\"\nurl = %q\nmodel = \"small\"\n", url))
	if out, err := g.gatebot.Command("doctor").CombinedOutput(); err != nil || strings.Contains(string(out), "warn") {
		t.Errorf("doctor found fault (%v):\n%s", err, out)
	}

	g.chat(lera, "that Georgian place was lovely")
	g.chat(boris, "haha yes, the khinkali were great")
	for n, text := range []string{"What is the capital of France?", rig.Tag + " and of Italy?"} {
		request := g.request(lera, text)
		ollama.await("the answer to "+text, func() bool { return len(g.platform.Server.Sent()) > n })
		if sent := g.platform.Server.Sent()[n]; sent.ReplyTo != request.ID {
			t.Errorf("%q replies to message %d, want %d", sent.Text, sent.ReplyTo, request.ID)
		}
	}
	if log := g.gatebot.Log(); strings.Contains(log, "failed a turn") {
		t.Errorf("a turn failed:\n%s", log)
	}
	ollama.stop()
	if calls := strings.Count(ollama.printed(), "/v1/chat/completions"); calls != 2 {
		t.Errorf("Ollama was called %d times for two requests", calls)
	}
}

// startOllama serves the installed weights under the given name, and returns the URL of the OpenAI-compatible API.
func startOllama(t *testing.T, model string) (*program, string) {
	requireOffline(t)
	binary, address := installed(t, "ollama/server/bin/ollama"), rig.FreeAddress(t)
	p := newProgram(t, "Ollama", binary, "serve")
	p.env = append(p.env, "OLLAMA_HOST="+address, "OLLAMA_NO_CLOUD=1")
	p.start()
	p.awaitOutput("Listening on", 1)

	recipe := fmt.Sprintf("FROM %s\nPARAMETER num_predict 40\nPARAMETER temperature 0\n", installed(t, "ollama/model"))
	create := exec.Command(binary, "create", model, "--file", p.writeFile("Modelfile", []byte(recipe)))
	create.Env = p.env
	if out, err := create.CombinedOutput(); err != nil {
		t.Fatalf("ollama create: %v\n%s", err, out)
	}
	return p, "http://" + address + "/v1"
}
