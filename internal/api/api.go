// Package api serves the verdict API, through which an assistant on any
// platform asks the gate about each message. openapi.yaml describes it.
package api

import (
	"crypto/subtle"
	_ "embed" // for the OpenAPI file
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"gatebot/channels"
	"gatebot/internal/pipeline"
)

//go:embed openapi.yaml
var openAPI []byte

type server struct{ pipeline *pipeline.Pipeline }

// Mount serves the API of a pipeline that has the channel of pipeline.NewCallers.
func Mount(mux *http.ServeMux, p *pipeline.Pipeline) {
	s := server{p}
	mux.Handle("POST /v1/messages", s.guard(s.message))
	mux.Handle("POST /v1/declines", s.guard(s.decline))
	mux.HandleFunc("GET /v1/openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI)
	})
}

// guard admits a call that has the key in force, and answers its error.
func (s server) guard(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		key := s.pipeline.Settings().Config.APIKey
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if key == "" || !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(key)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			respond(w, http.StatusUnauthorized, problem{`send the config's api.key as "Authorization: Bearer <key>"`})
		} else if err := handle(w, r); err != nil {
			respond(w, statusOf(err), problem{err.Error()})
		}
	}
}

func (s server) message(w http.ResponseWriter, r *http.Request) error {
	line, err := readMessage(w, r, s.pipeline.Settings().Config.Names)
	if err != nil {
		return err
	}
	if line.Message.Sender.Role == channels.Assistant {
		s.pipeline.Said(r.Context(), line.Agent, line.Message)
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	// RFC 7240's word for "tell me if this takes long".
	async := strings.Contains(strings.ToLower(r.Header.Get("Prefer")), "respond-async")
	answer, err := s.pipeline.Ask(r.Context(), line.Message, !async)
	switch until := answer.Verdict.HeldUntil; {
	case err != nil:
		return err
	case until.IsZero():
		respond(w, http.StatusOK, newVerdict(line, answer))
	default:
		respond(w, http.StatusAccepted, held{line.chatAsSent, line.Message.ID, until.UTC()})
	}
	return nil
}

func (s server) decline(w http.ResponseWriter, r *http.Request) error {
	chat, id, err := readDecline(w, r)
	if err == nil {
		err = s.pipeline.Decline(r.Context(), chat, id)
	}
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.As(err, new(badBody)):
		return http.StatusBadRequest
	case errors.Is(err, pipeline.ErrUnknownMessage):
		return http.StatusNotFound
	case errors.Is(err, pipeline.ErrNotPassed), errors.Is(err, pipeline.ErrOwnMessage):
		return http.StatusConflict
	}
	return http.StatusServiceUnavailable
}

func respond(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller may have gone
}
