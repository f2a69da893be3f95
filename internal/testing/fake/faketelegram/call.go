package faketelegram

import (
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
)

// A Call is one request from the bot.
type Call struct {
	Method string // as the bot spelt it
	// Params holds strings as they are, and other values as JSON.
	Params map[string]string
	// Uploads holds the size of each file and Names its name, by its field's name.
	Uploads map[string]int64
	Names   map[string]string
}

func (c Call) is(method string) bool {
	return method == "" || strings.EqualFold(c.Method, method)
}

func (c Call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.Params[name], 10, 64)
	return n
}

// Calls lists the calls of a method so far, or all calls if method is empty.
func (s *Server) Calls(method string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.callsOf(method)
}

// WaitCalls waits until a method has been called n times, and lists its calls.
func (s *Server) WaitCalls(method string, n int) []Call {
	s.t.Helper()
	if !s.await(nil, patience, func() bool { return len(s.callsOf(method)) >= n }) {
		s.t.Fatalf("the bot called %s %d times, want %d", method, len(s.Calls(method)), n)
	}
	return s.Calls(method)
}

func (s *Server) callsOf(method string) []Call {
	var calls []Call
	for _, c := range s.calls {
		if c.is(method) {
			calls = append(calls, c)
		}
	}
	return calls
}

// record notes a call, and returns the fault that it is to meet, if any.
func (s *Server) record(c Call) *Fault {
	defer s.change()()
	if s.stream == nil {
		s.calls = append(s.calls, c)
	}
	for _, f := range s.faults {
		if f.left != 0 && c.is(f.method) {
			f.left--
			return &f.Fault
		}
	}
	return nil
}

func readCall(r *http.Request, method string) (Call, error) {
	c := Call{Method: method, Params: map[string]string{}}
	if err := r.ParseForm(); err != nil {
		return c, err
	}
	for name := range r.Form {
		c.Params[name] = r.Form.Get(name)
	}
	var err error
	switch kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind {
	case "application/json":
		err = c.readJSON(r.Body)
	case "multipart/form-data":
		err = c.readMultipart(r)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	// Only once the body is read does net/http notice a client that hangs up.
	_, _ = io.Copy(io.Discard, r.Body)
	return c, err
}

func (c *Call) readJSON(body io.Reader) error {
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(body).Decode(&fields); err != nil {
		return err
	}
	for name, raw := range fields {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		c.Params[name] = value
	}
	return nil
}

func (c *Call) readMultipart(r *http.Request) error {
	parts, err := r.MultipartReader()
	if err != nil {
		return err
	}
	c.Uploads, c.Names = map[string]int64{}, map[string]string{}
	for {
		part, err := parts.NextPart()
		if err != nil {
			return err
		}
		if part.FileName() != "" {
			c.Names[part.FormName()] = part.FileName()
			c.Uploads[part.FormName()], err = io.Copy(io.Discard, part)
		} else {
			var value []byte
			value, err = io.ReadAll(part)
			c.Params[part.FormName()] = string(value)
		}
		if err != nil {
			return err
		}
	}
}
