package main

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// The public sets are not in the repository, so this takes only its own data.
func TestVariationsStayOutOfTheReportAndInTheirFold(t *testing.T) {
	*own = "../data"
	rng := rand.New(rand.NewPCG(1, 0))
	chats, err := readWritten(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	singles, err := readSingles(rng)
	if err != nil || len(chats) == 0 || len(singles) == 0 {
		t.Fatalf("read %d lines of chat and %d single messages: %v", len(chats), len(singles), err)
	}
	groups := map[string]bool{}
	for _, it := range append(singles, chats...) {
		groups[it.Group] = true
	}
	reported := 0
	for _, it := range mix(chats, singles, nil, rng) {
		if !groups[it.Group] {
			t.Fatalf("%q is in no source's group", it.Scene.Message.Text)
		}
		if strings.HasPrefix(it.set, "invented") {
			reported++
		}
	}
	if reported != len(chats) {
		t.Errorf("the report would count %d messages, want %d", reported, len(chats))
	}
}
