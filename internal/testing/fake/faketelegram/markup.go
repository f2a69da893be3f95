package faketelegram

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
)

// maxEntities is how many entities Telegram keeps. It ignores the rest.
const maxEntities = 100

var (
	entityOfTag = map[string]string{
		"b": "bold", "strong": "bold", "i": "italic", "em": "italic", "u": "underline", "ins": "underline",
		"s": "strikethrough", "strike": "strikethrough", "del": "strikethrough", "tg-spoiler": "spoiler",
		"span": "spoiler", "a": "text_link", "code": "code", "pre": "pre", "blockquote": "blockquote",
	}
	// linkable wants a dot in the host of a web address.
	linkable = regexp.MustCompile(`^(tg:|(https?://)?[^/\s]+\.[^/\s])`)
	href     = regexp.MustCompile(`href="([^"]*)"`)
)

func parseHTML(source string) (text string, entities []Entity, err error) {
	var open []Entity
	for {
		before, rest, more := strings.Cut(source, "<")
		text += html.UnescapeString(before)
		if !more {
			break
		}
		tag, rest, closed := strings.Cut(rest, ">")
		name, _, _ := strings.Cut(strings.TrimPrefix(tag, "/"), " ")
		kind := entityOfTag[name]
		switch last := len(open) - 1; {
		case !closed || kind == "":
			return "", nil, fmt.Errorf("unsupported start tag %q", name)
		case tag[0] != '/':
			e := Entity{Type: kind, Offset: units(text)}
			if link := href.FindStringSubmatch(tag); link != nil {
				e.URL = html.UnescapeString(link[1])
			}
			open = append(open, e)
		case last < 0 || open[last].Type != kind:
			return "", nil, fmt.Errorf("unmatched end tag %q", name)
		default:
			open[last].Length = units(text) - open[last].Offset
			entities, open = append(entities, open[last]), open[:last]
		}
		source = rest
	}
	if len(open) > 0 {
		return "", nil, errors.New("can't find end tag")
	}
	return text, entities, nil
}

func parseEntities(markup, text string) ([]Entity, error) {
	var entities []Entity
	if err := json.Unmarshal([]byte(markup), &entities); err != nil {
		return nil, err
	}
	length := units(text)
	for _, e := range entities {
		if e.Offset < 0 || e.Length <= 0 || e.Offset+e.Length > length {
			return nil, fmt.Errorf("entity beginning at UTF-16 offset %d is outside the text", e.Offset)
		}
		if e.Type == "text_link" && !linkable.MatchString(e.URL) {
			return nil, fmt.Errorf("entity URL '%s' is invalid: Wrong HTTP URL", e.URL)
		}
	}
	return entities, nil
}

// withDetected adds the tags and commands that no code or link covers.
func withDetected(text string, given []Entity) []Entity {
	all := given[:min(len(given), maxEntities)]
	for _, found := range detect(text) {
		if !slices.ContainsFunc(all, func(e Entity) bool {
			covers := e.Offset < found.Offset+found.Length && found.Offset < e.Offset+e.Length
			return covers && (e.Type == "code" || e.Type == "pre" || e.Type == "text_link")
		}) {
			all = append(all, found)
		}
	}
	return all
}
