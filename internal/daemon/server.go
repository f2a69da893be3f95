package daemon

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"
)

func (d *Daemon) listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", d.config.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; set listen (or GATEBOT_LISTEN) to a free address", err)
	}
	addr := *listener.Addr().(*net.TCPAddr)
	d.exposed = !addr.IP.IsLoopback()
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	d.url = "http://" + addr.String()
	return listener, nil
}

func (d *Daemon) serve(listener net.Listener) *http.Server {
	server := &http.Server{
		Handler: d.mux,
		// Bodies have no deadline, as uploads and long polls take their time.
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(d.log.Handler(), slog.LevelWarn),
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			d.log.Error("the HTTP server has stopped", "error", err)
		}
	}()
	return server
}

func (d *Daemon) mountStatus() {
	metrics := d.metrics.Handler(d.pipeline.Status)
	d.mux.HandleFunc("GET /healthz", d.health)
	d.mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if !d.trusts(r) {
			http.Error(w, "send the config's secret as a bearer token", http.StatusUnauthorized)
			return
		}
		metrics.ServeHTTP(w, r)
	})
}

// health tells anyone whether all is well, since probes seldom carry a secret,
// but tells only the trusted why not.
func (d *Daemon) health(w http.ResponseWriter, r *http.Request) {
	status := d.pipeline.Status()
	body := struct {
		OK      bool     `json:"ok"`
		Problem string   `json:"problem,omitempty"`
		Down    []string `json:"down,omitempty"`
	}{OK: status.Problem == nil}
	w.Header().Set("Content-Type", "application/json")
	if !body.OK {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	if d.trusts(r) {
		if body.Down = status.Down; !body.OK {
			body.Problem = status.Problem.Error()
		}
	}
	_ = json.NewEncoder(w).Encode(body)
}

// trusts reports whether the caller can only be on this machine, or has the secret.
func (d *Daemon) trusts(r *http.Request) bool { return !d.exposed || bears(r, d.config.Secret) }

func bears(r *http.Request, secret string) bool {
	token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return ok && secret != "" && subtle.ConstantTimeCompare([]byte(token), []byte(secret)) == 1
}
