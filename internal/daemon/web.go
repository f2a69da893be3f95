package daemon

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gatebot/internal/owner/web"
)

// linkName is the file in the data folder that holds the page's login link. Its
// key is used again at the next start, so that browsers stay logged in.
const linkName = "login-link"

// A browser sends no fragment, so the key reaches no reverse proxy's log.
var linkKey = regexp.MustCompile(`#key=([A-Z2-7]{26,})\s*$`)

// mountWeb serves the owner's page, and says how to open it.
func (d *Daemon) mountWeb() {
	path, key := filepath.Join(d.config.DataDir, linkName), rand.Text()
	old, _ := os.ReadFile(path) // with none to read, the new key stands
	if m := linkKey.FindSubmatch(old); m != nil {
		key = string(m[1])
	}
	page := web.Config{Store: d.store.Spare, Pipeline: d.pipeline, LastReload: d.reloads.last.Load, Key: key, Log: d.log}
	page.Host, _, _ = net.SplitHostPort(d.config.Listen) // the config has checked both
	if d.config.PageURL != "" {
		page.URL, _ = url.Parse(d.config.PageURL)
	}
	web.Mount(d.mux, page)

	link := strings.TrimSuffix(cmp.Or(d.config.PageURL, d.url), "/") + "/#key=" + key
	if err := os.WriteFile(path, []byte(link+"\n"), 0o600); err != nil {
		d.log.Warn("cannot save the page's login link, so it will change at the next start", "error", err)
	}
	if d.consoleIsJournal() {
		link = "the link in " + path
	}
	fmt.Fprintln(d.console, "To see and correct the verdicts, open", link)
}

// consoleIsJournal reports whether systemd keeps what is printed, which makes it a log.
func (d *Daemon) consoleIsJournal() bool {
	f, ok := d.console.(*os.File)
	if !ok || os.Getenv("JOURNAL_STREAM") == "" {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeSocket != 0
}
