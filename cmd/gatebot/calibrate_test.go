package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAppliedThresholdsAreSeenByEval(t *testing.T) {
	d := newDesk(t, "[gate]\nsettle = '0s'\nreply_threshold = 1.0")
	var promised, got struct{ Heard, Muted struct{ Count, Total int } }
	if err := json.Unmarshal([]byte(d.run("calibrate", exampleChat, "--apply", "--json")), &promised); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(d.run("eval", exampleChat, "--json")), &struct{ All any }{&got}); err != nil || got != promised || got.Heard.Count == 0 {
		t.Errorf("got %+v, %v; calibrate promised %+v", got, err, promised)
	}
}

func TestCalibrateAppliesToTheChatsThatItMeasured(t *testing.T) {
	d := newDesk(t, "[chats.'telegram:1']\nreply_threshold = 1.0")
	const ask = "how far is the moon?"
	path := d.save("chat.csv", "chat,text,label\ntelegram:1,"+ask+",yes\ntelegram:1,lol,no\n")
	d.matches(d.run("try", "--chat", "telegram:1", ask), `drop`)
	d.matches(d.run("calibrate", path, "--apply"), `Applied to all chats: .*\nApplied to telegram:1: .* in place of 1 from `)
	d.matches(d.run("try", "--chat", "telegram:1", ask), `forward`)

	if _, stderr, code := d.attempt("calibrate", exampleChat, "--apply", "--chat", "family"); code != 2 || !strings.Contains(stderr, "leave out --chat") {
		t.Errorf("calibrate exited with %d: %s", code, stderr)
	}
}

func TestCalibrateLeavesOutARequestThatNoThresholdPasses(t *testing.T) {
	d := newDesk(t, "")
	got := d.run("calibrate", d.save("chat.csv", "text,media,label\nhow far is the moon?,,yes\n,voice,yes\nlol,,no\n"))
	d.matches(got, `(?s)with these: +heard 100.*Requests left out, as a rule drops them.*: 1\.`)
}

func TestVersionIsAFlagToo(t *testing.T) {
	var out strings.Builder
	execute(t.Context(), []string{"--version"}, nil, &out, &out)
	if flag, command := out.String(), newDesk(t, "").run("version"); flag != command || !strings.HasPrefix(flag, "gatebot ") {
		t.Errorf("--version gives %q, and version %q", flag, command)
	}
}
