package telegram

import (
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
)

const maxParams = 1 << 20

// params holds a call's parameters: strings as they are, and the rest as JSON.
type params map[string]string

func readParams(w http.ResponseWriter, r *http.Request) (params, error) {
	r.Body = http.MaxBytesReader(w, r.Body, maxParams)
	err := r.ParseForm()
	args := params{}
	switch kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind {
	case "multipart/form-data":
		err = r.ParseMultipartForm(maxParams)
	case "application/json":
		err = args.readJSON(r.Body)
	}
	if err != nil && !errors.Is(err, io.EOF) { // an empty body has no parameters
		return nil, err
	}
	for name := range r.Form {
		args[name] = r.Form.Get(name)
	}
	// Only once the body is read does net/http notice a client that hangs up.
	_, err = io.Copy(io.Discard, r.Body)
	return args, err
}

func (p params) readJSON(body io.Reader) error {
	var fields object
	if err := json.NewDecoder(body).Decode(&fields); err != nil {
		return err
	}
	for name, raw := range fields {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		p[name] = value
	}
	return nil
}

// number returns zero for what is absent or no number, as Telegram does. Some
// clients write a timeout as 10.0.
func (p params) number(name string) int64 {
	const exact = 1 << 53
	n, _ := strconv.ParseFloat(p[name], 64)
	if -exact < n && n < exact {
		return int64(n)
	}
	return 0
}
