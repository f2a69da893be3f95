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
	"time"

	"gatebot/internal/httpx"
	"gatebot/internal/store"
)

// Only the process that holds the data folder may write it. A running daemon
// leaves a card there that says how to ask it, so the right to ask is the right
// to read that folder.
const (
	cardName   = "daemon.json"
	forgetPath = "/internal/forget"
)

type card struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

type forgetResult struct {
	Events int64  `json:"events"`
	Error  string `json:"error,omitempty"`
}

// mountForget serves Forget, and returns what takes the card away again.
func (d *Daemon) mountForget() (remove func()) {
	c, path := card{d.url, rand.Text()}, filepath.Join(d.config.DataDir, cardName)
	data, _ := json.Marshal(c) // cannot fail
	if err := os.WriteFile(path, data, 0o600); err != nil {
		d.log.Warn("gatebot forget will work only while the daemon is stopped", "error", err)
	}
	d.mux.HandleFunc("POST "+forgetPath, func(w http.ResponseWriter, r *http.Request) {
		var subject store.Subject
		if !bears(r, c.Token) || json.NewDecoder(r.Body).Decode(&subject) != nil {
			http.Error(w, "use gatebot forget", http.StatusForbidden)
			return
		}
		events, err := d.pipeline.Forget(r.Context(), subject)
		result := forgetResult{Events: events}
		if err != nil {
			result.Error = err.Error()
		}
		_ = json.NewEncoder(w).Encode(result)
	})
	return func() { _ = os.Remove(path) }
}

// Forget erases a chat or a person from a data folder, through the daemon if
// one is running there. It returns how many events that was.
func Forget(ctx context.Context, dataDir string, subject store.Subject, log *slog.Logger) (events int64, err error) {
	if _, err := os.Stat(filepath.Join(dataDir, store.FileName)); err != nil {
		return 0, fmt.Errorf("nothing is stored in this data folder; check --config: %w", err)
	}
	for _, path := range store.DamagedCopies(dataDir, time.Now()) {
		log.Warn("a damaged copy of the database cannot be edited; delete it to forget what it holds", "file", path)
	}
	db, err := store.Open(ctx, dataDir, log)
	if errors.Is(err, store.ErrInUse) {
		return askToForget(ctx, dataDir, subject)
	} else if err != nil {
		return 0, err
	}
	erasure, err := db.PlanErasure(ctx, subject)
	if err == nil {
		events, err = db.Erase(ctx, erasure)
	}
	return events, errors.Join(err, db.Close())
}

func askToForget(ctx context.Context, dataDir string, subject store.Subject) (int64, error) {
	var result forgetResult
	if err := callDaemon(ctx, dataDir, subject, &result); err != nil {
		return 0, fmt.Errorf("cannot reach the running gatebot; stop it and try again: %w", err)
	}
	if result.Error != "" {
		return result.Events, errors.New(result.Error)
	}
	return result.Events, nil
}

func callDaemon(ctx context.Context, dataDir string, subject store.Subject, result *forgetResult) error {
	var c card
	data, err := os.ReadFile(filepath.Join(dataDir, cardName))
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	if err != nil {
		return err
	}
	body, _ := json.Marshal(subject) // cannot fail
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+forgetPath, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+c.Token)
	resp, err := httpx.NewClient(c.URL).Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return json.NewDecoder(resp.Body).Decode(result)
}
