package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// MaxFields bounds the body of a call whose fields are read.
const MaxFields = 1 << 20

var errUpload = errors.New("the call holds a file, or is too large to read")

// Fields holds a call's parameters. Those from a query or a form are JSON strings.
type Fields map[string]json.RawMessage

// ReadFields reads a call's query and its body, be that JSON, a form or multipart
// data. It fails for an upload. Either way the call can still be relayed.
func ReadFields(r *http.Request) (Fields, error) {
	if r.ContentLength > MaxFields {
		return nil, errUpload
	}
	body, err := Peek(&r.Body, MaxFields+1)
	if err != nil {
		return nil, err
	}
	if len(body) > MaxFields {
		return nil, errUpload
	}
	f := Fields{}
	switch kind, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind {
	case "application/json":
		var sent Fields
		err = json.NewDecoder(bytes.NewReader(body)).Decode(&sent)
		maps.Copy(f, sent)
	case "application/x-www-form-urlencoded":
		f.readForm(string(body))
	case "multipart/form-data":
		err = f.readParts(multipart.NewReader(bytes.NewReader(body), params["boundary"]))
	}
	if err != nil && !errors.Is(err, io.EOF) { // an empty body has no fields
		return nil, err
	}
	f.readForm(r.URL.RawQuery)
	return f, nil
}

func (f Fields) readForm(form string) {
	// Go refuses a bare semicolon, which the platforms take as text.
	values, _ := url.ParseQuery(strings.ReplaceAll(form, ";", "%3B"))
	for name := range values {
		f.Set(name, values.Get(name))
	}
}

func (f Fields) readParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		if err != nil {
			return err
		}
		if part.FileName() != "" {
			return errUpload
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		f.Set(part.FormName(), string(value))
	}
}

// Get returns a string as it is, any other value as JSON, and "" for none.
func (f Fields) Get(name string) string {
	var text string
	if json.Unmarshal(f[name], &text) != nil {
		return string(f[name])
	}
	return text
}

// Object returns the fields of an object, which a form holds as text. They are
// empty for any other value.
func (f Fields) Object(name string) Fields {
	var inner Fields
	if json.Unmarshal([]byte(f.Get(name)), &inner) != nil || inner == nil {
		return Fields{}
	}
	return inner
}

// Set takes a value made of strings, numbers and valid JSON.
func (f Fields) Set(name string, value any) { f[name], _ = json.Marshal(value) }

// Words returns the strings in the named fields, and in fields of those names
// at any depth within them, a line each.
func (f Fields) Words(names ...string) string {
	var lines []string
	var collect func(node any)
	collect = func(node any) {
		switch node := node.(type) {
		case string:
			lines = append(lines, node)
		case []any:
			for _, child := range node {
				collect(child)
			}
		case map[string]any:
			for _, name := range names {
				collect(node[name])
			}
		}
	}
	for _, name := range names {
		var node any
		_ = json.Unmarshal(f[name], &node) // it may be absent
		collect(node)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// Replace makes f the call's only parameters, as a JSON body.
func (f Fields) Replace(r *http.Request) {
	body, _ := json.Marshal(f)
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	r.Header.Set("Content-Type", "application/json")
	r.URL.RawQuery = ""
}

// Peek returns up to limit bytes of a body, and leaves it whole.
func Peek(body *io.ReadCloser, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(*body, limit))
	*body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(data), *body), *body}
	return data, err
}
