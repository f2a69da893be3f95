package daemon

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"

	"gatebot/internal/config"
	"gatebot/internal/httpx"
	"gatebot/internal/store"
)

// Only the process that holds the data folder may write it, so other commands
// ask the daemon. It leaves its address and a token in that folder, and the
// right to ask is the right to read them.
const (
	addressFile = "daemon.json"

	forgetPath   = "/internal/forget"
	overridePath = "/internal/override"
	reloadPath   = "/internal/reload"
)

type address struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// A reply is the daemon's answer to any command.
type reply struct {
	Events int64  `json:"events"`
	Error  string `json:"error,omitempty"`
}

// errUnreachable is for a daemon that was not asked, as against one that refused.
var errUnreachable = errors.New("cannot reach a running gatebot")

// mountCommands serves the other commands, and returns what removes the address again.
func (d *Daemon) mountCommands() (remove func()) {
	own, path := address{d.url, rand.Text()}, filepath.Join(d.config.DataDir, addressFile)
	data, _ := json.Marshal(own) // cannot fail
	if err := os.WriteFile(path, data, 0o600); err != nil {
		d.log.Warn("gatebot forget, reload and calibrate --apply cannot reach this daemon", "error", err)
	}
	d.mux.Handle("POST "+forgetPath, command(own.Token, d.pipeline.Forget))
	d.mux.Handle("POST "+overridePath, command(own.Token, func(ctx context.Context, overrides []config.Override) (int64, error) {
		return 0, d.pipeline.Override(ctx, overrides...)
	}))
	d.mux.Handle("POST "+reloadPath, command(own.Token, func(ctx context.Context, _ struct{}) (int64, error) {
		return 0, d.reload(ctx)
	}))
	return func() { _ = os.Remove(path) }
}

func command[Request any](token string, run func(context.Context, Request) (events int64, err error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if !bears(r, token) || json.NewDecoder(r.Body).Decode(&request) != nil {
			http.Error(w, "this is for gatebot's own commands", http.StatusForbidden)
			return
		}
		events, err := run(r.Context(), request)
		answer := reply{Events: events}
		if err != nil {
			answer.Error = err.Error()
		}
		_ = json.NewEncoder(w).Encode(answer)
	}
}

// ask has the daemon that runs in a data folder carry out a command.
func ask(ctx context.Context, dataDir, path string, request any) (events int64, err error) {
	var answer reply
	if err := post(ctx, dataDir, path, request, &answer); err != nil {
		return 0, fmt.Errorf("%w with the data folder %s: %w", errUnreachable, dataDir, err)
	}
	if answer.Error != "" {
		return answer.Events, errors.New(answer.Error)
	}
	return answer.Events, nil
}

func post(ctx context.Context, dataDir, path string, request any, answer *reply) error {
	var daemon address
	data, err := os.ReadFile(filepath.Join(dataDir, addressFile))
	if err == nil {
		err = json.Unmarshal(data, &daemon)
	}
	if err != nil {
		return err
	}
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, daemon.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+daemon.Token)
	resp, err := httpx.NewClient(daemon.URL).Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %s; if it is an older version, restart it", httpx.Status(resp.StatusCode))
	}
	return json.NewDecoder(resp.Body).Decode(answer)
}

// Override stores the owner's settings in a data folder, through the daemon if
// one is running there.
func Override(ctx context.Context, dataDir string, overrides []config.Override, log *slog.Logger) error {
	db, err := store.Open(ctx, dataDir, log)
	if errors.Is(err, store.ErrInUse) {
		_, err = ask(ctx, dataDir, overridePath, overrides)
		return err
	} else if err != nil {
		return err
	}
	for _, o := range overrides {
		db.SaveOverride(o)
	}
	return db.Close()
}
