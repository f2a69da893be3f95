package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
)

const apiConfig = `api.key = "` + rig.Key + `"` + "\n"

// postMessage calls the verdict API. The status is zero if it does not answer.
func postMessage(url, body string) (status int, answer string) {
	req, err := http.NewRequest(http.MethodPost, url+"/v1/messages", strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	req.Header.Set("Authorization", "Bearer "+rig.Key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	data, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data)
}

func TestTheAPINeedsNoBotAndAgreesWithReplay(t *testing.T) {
	t.Parallel()
	gatebot := rig.Start(t, apiConfig+rig.NewModel(t).Config("30s"))
	lines := []string{
		`{"chat":"whatsapp/family","id":"1","sender":"Boris","text":"dinner is on Friday"}`,
		`{"chat":"whatsapp/family","id":"2","sender":"Lera","text":"a task: book it"}`,
	}
	if err := os.WriteFile(filepath.Join(gatebot.Dir, "chat.jsonl"), []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	replayed, err := gatebot.Command("replay", "chat.jsonl", "--json").Output()
	if err != nil {
		t.Fatal(err)
	}
	var answer string
	for i, want := range strings.SplitN(string(replayed), "\n", 3)[:2] {
		if _, answer = postMessage(gatebot.URL, lines[i]); !strings.HasPrefix(answer, strings.TrimSuffix(want, "}")) {
			t.Errorf("the API answers %s, but replay has %s", answer, want)
		}
	}

	gatebot.Kill()
	gatebot.Start()
	_, again := postMessage(gatebot.URL, lines[1])
	wantEqual(t, "the answer after a crash", again, answer)
	wantEqual(t, "it has the chatter", strings.Contains(again, "dinner is on Friday"), true)

	report, err := gatebot.Command("doctor").CombinedOutput()
	if err != nil || !strings.Contains(string(report), "/v1/messages takes the key") {
		t.Errorf("doctor ended with %v:\n%s", err, report)
	}
	if out, err := gatebot.Command("forget", "--person", "api:Boris").CombinedOutput(); err != nil {
		t.Errorf("forget ended with %v: %s", err, out)
	}
	_, again = postMessage(gatebot.URL, lines[1])
	wantEqual(t, "it has the forgotten chatter", strings.Contains(again, "dinner is on Friday"), false)
	wantEqual(t, "verdicts", len(gatebot.Verdicts("")), 2)
	if gatebot.Stop(); strings.Contains(gatebot.Log(), "assistant") {
		t.Error("the log speaks of an assistant")
	}
}

// BenchmarkAPI times calls that builtin judges and the store commits, in turn
// with calls to an empty HTTP handler and with plain writes to the same disk.
func BenchmarkAPI(b *testing.B) {
	gatebot := rig.Start(b, apiConfig+`gate.settle = "0s"`)
	empty := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer empty.Close()
	file, err := os.Create(filepath.Join(gatebot.Dir, "fsync"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	texts := []string{"we are home at seven", "haha that was a good one", "ok, see you there", "how long do you boil an egg?", "I took the car"}

	times := map[string][]time.Duration{}
	timed := func(name string, do func()) {
		start := time.Now()
		do()
		times[name] = append(times[name], time.Since(start))
	}
	for i := 0; b.Loop(); i++ {
		body := fmt.Sprintf(`{"chat":"room-%d","id":"%d","sender":"person-%d","text":%q}`, i%7, i, i%3, texts[i%len(texts)])
		timed("empty", func() { postMessage(empty.URL, body) })
		timed("api", func() {
			if status, answer := postMessage(gatebot.URL, body); status != http.StatusOK || !strings.Contains(answer, `"model":"builtin"`) {
				b.Fatalf("got %d %s", status, answer)
			}
		})
		timed("fsync", func() {
			if _, err := file.WriteString(body); err != nil || file.Sync() != nil {
				b.Fatal("cannot write")
			}
		})
	}
	b.ReportMetric(0, "ns/op")
	for name, times := range times {
		for _, p := range []int{50, 99} {
			b.ReportMetric(rig.Percentile(times, p), fmt.Sprintf("%s-p%d-ms", name, p))
		}
	}
}
