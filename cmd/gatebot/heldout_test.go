package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatebot/gate"
	"gatebot/internal/offline/measure"
	"gatebot/internal/offline/replay"
)

// TestRulesOnHeldOutChats gives the figures of docs/rules.md. Each chat is one
// case, and its id starts with its kind. It shows no text, so that nobody tunes on it.
func TestRulesOnHeldOutChats(t *testing.T) {
	if os.Getenv("GATEBOT_TEST_HELDOUT") == "" {
		t.Skip("set GATEBOT_TEST_HELDOUT=1 to measure the rules")
	}
	passes := func(chat []replay.Line) bool { return chat[len(chat)-1].Action != gate.Drop }
	hushes := func(chat []replay.Line) bool { return chat[len(chat)-1].Reason == gate.ReasonHush }
	pickedUp := func(chat []replay.Line) bool { return chat[0].Reason == gate.ReasonPickedUp }
	// Every question is held, so that the figure is the rule's and not the model's.
	const holdAll = "[gate]\nwait = '2m'\nreply_threshold = 0\nnot_for_bot_threshold = 1"
	for _, c := range []struct {
		files, config, kind, counted string
		hit                          func([]replay.Line) bool
		least, most                  float64
	}{
		{"names-*", "", "to-", "heard", passes, 0.98, 1},
		{"names-*", "", "about-", "passed", passes, 0, 0.2},
		{"hush-*", "", "hush-", "caught", hushes, 0.8, 1},
		{"hush-*", "", "alike-", "taken for a hush", hushes, 0, 0.03},
		{"wait", holdAll, "picked-", "given way to", pickedUp, 0.7, 1},
		{"wait", holdAll, "open-", "lost", pickedUp, 0, 0.1},
	} {
		var all measure.Share
		paths, _ := filepath.Glob("../../internal/model/data/heldout/" + c.files + ".jsonl")
		for _, path := range paths {
			var share measure.Share
			for id, chat := range replayByChat(newDesk(t, c.config), path) {
				if strings.HasPrefix(id, c.kind) {
					if share.Total++; c.hit(chat) {
						share.Count++
					}
				}
			}
			t.Logf("%-14s  %-7s %s: %v", filepath.Base(path), c.kind, c.counted, share)
			all.Count, all.Total = all.Count+share.Count, all.Total+share.Total
		}
		if rate := all.Rate(); !(rate >= c.least && rate <= c.most) {
			t.Errorf("%s %s: %v, and should be %.0f%% to %.0f%%", c.kind, c.counted, all, 100*c.least, 100*c.most)
		}
	}
}

func replayByChat(d *desk, path string) map[string][]replay.Line {
	chats := map[string][]replay.Line{}
	for text := range strings.Lines(d.run("replay", path, "--json", "--name", "Marvin,Марвин", "--handle", "marvin_bot")) {
		var line replay.Line
		if err := json.Unmarshal([]byte(text), &line); err != nil {
			d.Fatal(err)
		}
		chats[line.Chat] = append(chats[line.Chat], line)
	}
	return chats
}
