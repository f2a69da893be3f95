package doctor

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"gatebot/internal/store"
)

func (d *doctor) dataFolder(ctx context.Context, r *report) {
	dir := d.cfg.DataDir
	if err := canWriteUnder(dir); err != nil {
		r.fail(dir+" cannot be written: "+err.Error(), "set data_dir (or GATEBOT_DATA_DIR) to a folder that this user may write")
		return
	}
	path := filepath.Join(dir, store.FileName)
	info, err := os.Stat(path)
	if err != nil {
		r.ok("%s can be written, and holds nothing yet", dir)
		return
	}
	db, err := store.OpenReadOnly(ctx, path)
	if err != nil {
		r.fail(err.Error(), "check that this user owns the file; gatebot run upgrades an old database and rebuilds a damaged one")
		return
	}
	_ = db.Close() // it was only read
	r.ok("%s can be written, and its database has %.1f MB", dir, float64(info.Size())/1e6)
	if folder, err := os.Stat(dir); err == nil && sharedWith(folder, 0o011) && sharedWith(info, 0o044) {
		r.warn("other users of this machine can read the stored chat", "chmod 700 "+dir)
	}
}

// canWriteUnder tries dir or, if that is still to be made, the nearest folder above it.
func canWriteUnder(dir string) error {
	f, err := os.CreateTemp(dir, ".gatebot-doctor")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return canWriteUnder(parent)
	}
	if err == nil {
		_, err = f.WriteString("a full disk refuses this")
		_, _ = f.Close(), os.Remove(f.Name())
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err // without the name of our own file
	}
	return err
}

// listen also passes on what a running gatebot knows, such as that another
// program is polling Telegram, which cannot be tested without taking messages.
func (d *doctor) listen(ctx context.Context, r *report) {
	listener, err := net.Listen("tcp", d.cfg.Listen)
	if err == nil {
		_ = listener.Close()
		r.ok("%s is free; gatebot is not running", d.cfg.Listen)
		return
	}
	var health struct {
		OK      *bool
		Problem string
		Down    []string
	}
	if addressInUse(err) {
		_, _ = call(ctx, http.MethodGet, d.ownURL()+"/healthz", bearer(d.cfg.Secret), &health)
	}
	switch {
	case health.OK == nil:
		r.fail(err.Error(), "set listen (or GATEBOT_LISTEN) to a free address of this machine")
	case *health.OK:
		r.ok("gatebot is running at %s, and is healthy", d.cfg.Listen)
	default:
		r.fail("gatebot is running, and is not healthy: "+health.Problem, "")
	}
	for _, name := range health.Down {
		r.warn("the running gatebot finds that "+name+" is down", "see its log")
	}
}

// addressInUse tells a port that is taken from an address that is another machine's.
func addressInUse(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	if !ok {
		return false
	}
	addr, ok := op.Addr.(*net.TCPAddr)
	if !ok {
		return false
	}
	anyPort, err := net.ListenTCP("tcp", &net.TCPAddr{IP: addr.IP, Zone: addr.Zone})
	return err == nil && anyPort.Close() == nil
}

// ownURL is where this machine reaches gatebot's server.
func (d *doctor) ownURL() string {
	host, port, _ := net.SplitHostPort(d.cfg.Listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
