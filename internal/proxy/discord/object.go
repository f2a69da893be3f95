package discord

import (
	"bytes"
	"encoding/json"
)

// An object is a JSON object whose fields survive whether we know them or not.
type object map[string]json.RawMessage

// parseObject returns an empty object for anything that is not one.
func parseObject(data []byte) object {
	var o object
	if json.Unmarshal(data, &o) != nil || o == nil {
		return object{}
	}
	return o
}

// text returns the string at a path of fields, or "".
func (o object) text(path ...string) string {
	if len(path) > 1 {
		return parseObject(o[path[0]]).text(path[1:]...)
	}
	var s string
	_ = json.Unmarshal(o[path[0]], &s)
	return s
}

func (o object) list(field string) []json.RawMessage {
	var items []json.RawMessage
	_ = json.Unmarshal(o[field], &items)
	return items
}

// has reports whether the field is there, and not null.
func (o object) has(field string) bool { return o[field] != nil && string(o[field]) != "null" }

func (o object) is(field string) bool { return string(o[field]) == "true" }

var emptyList = json.RawMessage("[]")

// marshal is for values made of strings, numbers and valid JSON, which cannot fail.
func marshal(v any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v)
	return bytes.TrimSpace(out.Bytes())
}
