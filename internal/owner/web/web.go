// Package web is the owner's page: each chat with its verdicts, a way to
// correct them, and the settings that need no editor. The files in static are
// served as they are, and hold no data. All data comes from /api/, behind a key.
package web

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"gatebot/internal/pipeline"
	"gatebot/internal/store"
)

//go:embed static
var embedded embed.FS

// Config is what the page needs.
type Config struct {
	// Store is only read. Every change goes through Pipeline.
	Store    *store.Reader
	Pipeline *pipeline.Pipeline
	// LastReload returns the last try at reloading the config, or nil.
	LastReload func() *Reload
	// Key opens the API. With none, nothing does.
	Key string
	// Host is a name that the page is reached by, besides localhost and IP addresses.
	Host string
	// URL is where a browser reaches the page through a reverse proxy, or nil.
	URL *url.URL
	Log *slog.Logger
}

// A Reload is a try at reloading the config.
type Reload struct {
	At time.Time
	// Refusal is nil if the config was taken.
	Refusal error
}

type server struct{ Config }

// Mount adds the page's routes to mux.
func Mount(mux *http.ServeMux, c Config) {
	s := &server{c}
	static, _ := fs.Sub(embedded, "static") // fails only for a malformed name
	files := http.FileServerFS(static)
	mux.Handle("GET /{$}", s.guard(files))
	mux.Handle("GET /static/{file}", s.guard(http.StripPrefix("/static", files)))
	for route, answer := range map[string]func(*http.Request) (any, error){
		"GET /api/chats":        s.chats,
		"GET /api/messages":     s.messages,
		"PUT /api/labels/{seq}": s.label,
		"GET /api/activity":     s.activity,
		"GET /api/thresholds":   s.thresholds,
		"POST /api/try":         s.try,
		"GET /api/senders":      s.senders,
		"GET /api/review":       s.review,
		"PUT /api/thresholds":   s.setThreshold,
		"PUT /api/mode":         s.setMode,
		"DELETE /api/mute":      s.unmute,
	} {
		mux.Handle(route, s.guard(s.requireKey(s.asJSON(answer))))
	}
}

// A refusal is an error that is the caller's doing.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func badRequest(format string, args ...any) error {
	return refusal{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

// maxBody is well above the longest message that a platform allows.
const maxBody = 64 << 10

func (s *server) asJSON(answer func(*http.Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		body, err := answer(r)
		if refused, ok := errors.AsType[refusal](err); ok {
			http.Error(w, refused.text, refused.status)
			return
		}
		if err != nil {
			if r.Context().Err() == nil {
				s.Log.Warn("the page cannot use the database", "route", r.Pattern, "error", err)
			}
			http.Error(w, "cannot use the database: "+err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body) // fails only when the caller has gone
	})
}

func readBody(r *http.Request, into any) error {
	dec := json.NewDecoder(r.Body)
	dec.DisallowUnknownFields()
	if err := dec.Decode(into); err != nil {
		return badRequest("cannot read the request: %v", err)
	}
	return nil
}
