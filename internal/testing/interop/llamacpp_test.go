//go:build interop

package interop

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
	tg "gatebot/internal/testing/fake/faketelegram"
)

// reasoningGrammar makes a model write as a reasoning model does, with its
// reasoning in small letters and its answer in capitals. The small model was not
// trained to reason, and would not do so by itself.
const reasoningGrammar = `root ::= "<think>\n" [a-z] [a-z ]{15,30} "\n</think>\n\n" [A-Z]{2,8} "."`

// Ollama cuts a long prompt short without saying so, so a refusal for length has
// to come from llama.cpp. Ollama only converts the weights for it.
func TestOllamaWeightsInLlamaCpp(t *testing.T) {
	ollama, _ := startOllama(t, "small")
	weights := convertedWeights(t, ollama, "small")
	ollama.stop()

	address := rig.FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	server := newProgram(t, "llama.cpp", installed(t, "llamacpp/server/bin/llama-server"), "--model", weights, "--offline",
		"--host", host, "--port", port, "--threads", "1", "--parallel", "1", "--ctx-size", "512", "--temp", "0", "--no-warmup",
		"--chat-template", "chatml", "--reasoning-format", "none", "--grammar", reasoningGrammar)
	server.env = append(server.env, "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1")
	server.start()
	server.awaitOutput("listening on", 1)

	api, answers := record(t, address)
	g := newTelegramGroup(t, fmt.Sprintf("[agents.main]\nkind = \"openai\"\nurl = %q\n", api+"/v1"))
	// A bot's message wakes no agent, whatever it says, but is part of the history.
	news := tg.User{ID: 104, FirstName: "News", IsBot: true}
	g.chat(news, strings.Repeat("The road runs on past fields and lakes. ", 100))
	g.request(lera, rig.Tag+" what is the capital of France?")
	server.await("the answer", func() bool { return len(g.platform.Server.Sent()) > 0 })

	for _, want := range []string{"exceeds the available context size", "</think>"} {
		if !strings.Contains(answers.printed(), want) {
			t.Errorf("llama.cpp never answered with %q", want)
		}
	}
	answer := g.platform.Server.Sent()[0].Text
	if t.Logf("the chat got %q", answer); answer != strings.ToUpper(answer) {
		t.Errorf("the chat got %q, want only the capitals that follow the reasoning", answer)
	}
}

// record relays to a server, and keeps its answers as the output of a program that never runs.
func record(t *testing.T, address string) (string, *program) {
	answers := newProgram(t, "llama.cpp's API")
	relay := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	relay.ModifyResponse = func(resp *http.Response) error {
		dump, err := httputil.DumpResponse(resp, true)
		_, _ = answers.Write(dump)
		return err
	}
	front := httptest.NewServer(relay)
	t.Cleanup(front.Close)
	return front.URL, answers
}

// convertedWeights returns the GGUF file that Ollama has made of a model.
func convertedWeights(t *testing.T, ollama *program, model string) string {
	show := exec.Command(ollama.args[0], "show", model, "--modelfile")
	show.Env = ollama.env
	recipe, err := show.Output()
	from := regexp.MustCompile(`(?m)^FROM (.+)$`).FindSubmatch(recipe)
	if err != nil || from == nil {
		t.Fatalf("ollama show: %v\n%s", err, recipe)
	}
	return string(from[1])
}
