package doctor

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"runtime"
	"strings"
)

// SubjectConfig is the subject of findings on the config itself.
const SubjectConfig = "config"

// Mistakes returns a finding for each line of an error from package config.
func Mistakes(err error) []Finding {
	r := &report{subject: SubjectConfig}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		r.fail(line, "")
	}
	return r.findings
}

func (d *doctor) config(_ context.Context, r *report) {
	if err := d.cfg.CheckRun(); err != nil {
		r.findings = Mistakes(err)
	} else {
		r.ok("read from %s", cmp.Or(d.cfg.Path, "the environment, as there is no config.toml"))
	}
	onlyAPI := d.cfg.APIKey != "" && d.cfg.Telegram.Token == "" && d.cfg.Discord.Token == ""
	if d.cfg.AllowsNone() && !onlyAPI {
		r.warn("no chat is allowed, so every message is dropped",
			"run gatebot, write in the chat, and add the id from the log to allow (or GATEBOT_ALLOW)")
	}
	if confirm := d.cfg.Decision.Confirm; confirm != "" && len(d.cfg.Models()) == 1 {
		r.warn("decision.confirm names the model that judges, "+confirm+", so no second one is asked", "name another model, or remove confirm")
	}
	if d.tokenIsExposed() {
		r.warn("every user of this machine can read the token or key in it", "chmod o-r "+d.cfg.Path)
	}
}

func (d *doctor) tokenIsExposed() bool {
	info, err := os.Stat(d.cfg.Path)
	if err != nil || !info.Mode().IsRegular() || !sharedWith(info, 0o004) {
		return false
	}
	text, _ := os.ReadFile(d.cfg.Path)
	holds := func(token string) bool { return token != "" && bytes.Contains(text, []byte(token)) }
	return holds(d.cfg.Telegram.Token) || holds(d.cfg.Discord.Token) || holds(d.cfg.APIKey)
}

// sharedWith reports whether a file has any of the permission bits, which Windows only pretends to have.
func sharedWith(info os.FileInfo, bits os.FileMode) bool {
	return runtime.GOOS != "windows" && info.Mode()&bits != 0
}
