package store

import (
	"fmt"
	"path/filepath"
	"testing"

	"gatebot/gate"
	"gatebot/internal/config"
)

func TestFormat1IsReadWithoutOverrides(t *testing.T) {
	path := filepath.Join(t.TempDir(), FileName)
	copyFile(t, "testdata/format1.db", path)
	r, err := OpenReadOnly(t.Context(), path)
	must(t, err)
	defer r.Close()
	_, err = r.Overridden(t.Context(), &config.Config{})
	must(t, err)
	_, err = r.Routes(t.Context())
	must(t, err)
	var labels []gate.Label
	for l, err := range r.Labels(t.Context()) {
		must(t, err)
		labels = append(labels, l.Label)
	}
	if len(labels) != 1 || labels[0] != gate.AgentTeam {
		t.Errorf("labels: %v", labels)
	}
}

func TestOnlyTheNewestCorrectionsAreExamples(t *testing.T) {
	l := &chatLog{Store: open(t, t.TempDir())}
	must(t, l.SetLabel(t.Context(), l.add(guess).Seq, gate.QuickFact, "home"))
	for range maxExamples + 2 {
		must(t, l.SetLabel(t.Context(), l.add(guess).Seq, gate.QuickFact, "coder"))
	}
	examples, err := l.Examples(t.Context())
	if coder := examples["coder"]; err != nil || len(coder) != maxExamples || coder[0] != fmt.Sprint("text ", l.seq) || len(examples["home"]) != 1 {
		t.Errorf("got %q, %v", examples, err)
	}
}
