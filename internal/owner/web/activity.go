package web

import (
	"net/http"
	"strconv"
	"time"
)

const maxStretches = 100

// activity takes its start from the browser, which knows where the owner's days begin.
func (s *server) activity(r *http.Request) (any, error) {
	query := r.URL.Query()
	from, fromErr := time.Parse(time.RFC3339, query.Get("from"))
	hours, hoursErr := strconv.Atoi(query.Get("hours"))
	n, nErr := strconv.Atoi(query.Get("n"))
	switch {
	case fromErr != nil || from.Year() < 2000 || from.Year() > 2200:
		return nil, badRequest("from must be a time such as 2026-03-02T00:00:00Z")
	case hoursErr != nil || hours < 1 || hours > 24*31:
		return nil, badRequest("hours must be the length of one stretch, from 1 to 744")
	case nErr != nil || n < 1 || n > maxStretches:
		return nil, badRequest("n must be the number of stretches, from 1 to %d", maxStretches)
	}
	return s.Store.Tallies(r.Context(), query.Get("chat"), from, time.Duration(hours)*time.Hour, n)
}
