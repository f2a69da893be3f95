package faketelegram

import (
	"cmp"
	"net/http"
)

// A Fault is a way for a call to fail. With no Status, the connection is cut.
type Fault struct {
	Status      int
	Description string // by default, the name of Status
	RetryAfter  int    // seconds
	// HTML makes the body a web page, as from a load balancer.
	HTML bool
	// AfterEffect lets the call take effect before it fails.
	AfterEffect bool

	movedTo int64
}

// Common faults.
var (
	Cut        = Fault{}
	BadGateway = Fault{Status: http.StatusBadGateway, HTML: true}
	Flood      = Fault{Status: http.StatusTooManyRequests, Description: "Too Many Requests: retry after 1", RetryAfter: 1}
)

type fault struct {
	Fault
	method string
	left   int
}

// Fail makes the next n calls of a method fail. An empty method means any, and
// a negative n means until Heal. A poll that is already waiting is not affected.
func (s *Server) Fail(method string, n int, f Fault) {
	defer s.change()()
	s.faults = append(s.faults, &fault{f, method, n})
}

// Heal removes all faults.
func (s *Server) Heal() {
	defer s.change()()
	s.faults = nil
}

func badRequest(why string) *Fault {
	return &Fault{Status: http.StatusBadRequest, Description: "Bad Request: " + why}
}

func conflict(why string) *Fault {
	return &Fault{Status: http.StatusConflict, Description: "Conflict: " + why}
}

func (f Fault) write(w http.ResponseWriter) {
	if f.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	description := cmp.Or(f.Description, http.StatusText(f.Status))
	if f.HTML {
		w.WriteHeader(f.Status)
		_, _ = w.Write([]byte("<html><body><h1>" + description + "</h1></body></html>"))
		return
	}
	body := object{"ok": false, "error_code": f.Status, "description": description}
	if f.RetryAfter != 0 {
		body["parameters"] = object{"retry_after": f.RetryAfter}
	}
	if f.movedTo != 0 {
		body["parameters"] = object{"migrate_to_chat_id": f.movedTo}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.Status)
	_, _ = w.Write(marshal(body))
}
