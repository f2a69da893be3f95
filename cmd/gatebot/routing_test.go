package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const specialists = `
[routes]
default = "main"
[agents.main]
kind = "proxy"
[agents.coder]
kind = "proxy"
names = ["Coder"]
match = ['\bPR \d+']
subject = "Code."
`

// subjectServer is a System One server to which everything needs a reply, and
// whatever holds "segfault" is on the coder's subject.
func subjectServer(t *testing.T) (config string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			State struct{ Message struct{ Text string } }
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
		}
		subject := `"choice":"none of these","probabilities":{"coder":0.2,"none of these":0.8}`
		if strings.Contains(request.State.Message.Text, "segfault") {
			subject = `"choice":"coder","probabilities":{"coder":0.9,"none of these":0.1}`
		}
		_, _ = w.Write([]byte(`{"model":"m","answers":{"reply":{"type":"noul","noul":0.9},
			"route":{"type":"choice","choice":"quick_fact","probabilities":{"quick_fact":0.8,"agent_team":0.1,"not_for_bot":0.1}},
			"subject":{"type":"choice",` + subject + `}}}`))
	}))
	t.Cleanup(server.Close)
	return "[decision]\nmodel = 'local/m'\nproviders.local.url = '" + server.URL + "'\n"
}

func TestTrySaysWhatPickedTheAgent(t *testing.T) {
	d := newDesk(t, specialists+subjectServer(t))
	for text, want := range map[string]string{
		"Coder, hello":      "Routed to coder: .*calls coder by name",
		"look at PR 412":    "Routed to coder: .*matches one of coder's patterns",
		"why the segfault?": "Routed to coder: .*on coder's subject at 90%, and a fit takes 50%",
		"will it rain?":     `Forwarded to main: .*no agent's subject fits \(the nearest is coder's, at 20%\)`,
	} {
		d.matches(d.run("try", text), want)
	}
	d.matches(d.run("try", "--json", "why the segfault?"), `"subject":"coder","p_subject":0.9,"picked_by":"subject"`)
}

func TestAModelThatReadsNoSubjectsIsNamedWithTheFix(t *testing.T) {
	d := newDesk(t, specialists)
	stdout, stderr, _ := d.attempt("try", "Jarvis, look at PR 412")
	d.matches(stdout, "Routed to coder")
	d.matches(stderr, "subjects are not used.*builtin.*gatebot models download")
}

func TestEvalScoresRouting(t *testing.T) {
	d := newDesk(t, specialists+subjectServer(t))
	sheet := d.save("routes.csv", "text,agent\na segfault,Coder\nwill it rain?,main\nfix my build,coder\nsegfault the film,main\n")
	d.matches(d.run("eval", sheet),
		`(?s)Agent: right .* 2/4.*wrong specialist .* 1/4.*default instead .* 1/4.*misrouted 2.*coder, not main .*the film.*main, not coder`)
}

func TestTryHoldsAQuestionUntilItIsAnswered(t *testing.T) {
	d := newDesk(t, "[gate]\nwait = '2m'")
	d.stdin = "Lera: how long do you boil an egg?\nBoris: 7 minutes\n"
	d.matches(d.run("try"), `(?s)egg\?\n  drop \(picked-up\).*within the 2 minutes.*Boris`)
}
